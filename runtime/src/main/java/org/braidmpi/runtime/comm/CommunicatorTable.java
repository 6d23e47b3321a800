package org.braidmpi.runtime.comm;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rank's communicators by context, so that a report can name one from a message's envelope. Use it inside the rank's
 * lock.
 */
public final class CommunicatorTable {
    private final Map<Long, Communicator> live = new HashMap<>();

    void add(Communicator comm) {
        live.put(comm.context(), comm);
    }

    /** Another communicator that has taken over its context stays. */
    void remove(Communicator comm) {
        live.remove(comm.context(), comm);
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
