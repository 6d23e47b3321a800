package org.braidmpi.runtime.comm;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A rank's communicators by context, so that a report can name one from a message's envelope. Use it inside the rank's
 * lock.
 */
public final class CommunicatorTable {
    private final Map<Long, Communicator> live = new HashMap<>();

    /** Those that are freed, for as long as a request or a collective in flight has them. Null unless asked for. */
    private @Nullable Set<Communicator> freed;

    /** From now on a death can reach what is still under way on a freed communicator. */
    public void rememberFreed() {
        freed = Collections.newSetFromMap(new WeakHashMap<>());
    }

    public List<Communicator> allEvenIfFreed() {
        List<Communicator> all = new ArrayList<>(live.values());
        all.addAll(freed == null ? Set.of() : freed);
        return all;
    }

    public @Nullable Communicator findEvenIfFreed(long context) {
        Communicator comm = live.get(context);
        return comm != null || freed == null
                ? comm
                : freed.stream()
                        .filter(each -> each.context() == context)
                        .findAny()
                        .orElse(null);
    }

    void add(Communicator comm) {
        live.put(comm.context(), comm);
    }

    /** Another communicator that has taken over its context stays. */
    void remove(Communicator comm) {
        if (live.remove(comm.context(), comm) && freed != null) {
            freed.add(comm);
        }
    }

    /** Also by the context of its collectives. Null once it is freed. */
    public @Nullable Communicator find(long context) {
        Communicator comm = live.get(context & -Rank.CONTEXT_STEP);
        return comm != null || (context & (Rank.CONTEXT_STEP - 1)) != 1
                ? comm
                : live.values().stream()
                        .filter(each -> each.hasCollectivesIn(context))
                        .findAny()
                        .orElse(null);
    }

    public String nameOf(long context) {
        Communicator comm = find(context);
        return comm == null
                ? "a freed communicator"
                : comm.name().isEmpty()
                        ? "an unnamed communicator of " + comm.local().size()
                        : comm.name();
    }
}
