package org.braidmpi.bml.progress;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/**
 * The peers and communicators that have failed while this rank goes on. A wait or a test that needs one of them is
 * {@linkplain Condition#abort aborted}, and every other goes on. Use it inside the rank's lock.
 */
public final class KnownFailures {
    private final Map<Integer, MpiError> peers = new HashMap<>();
    private final Map<Long, MpiError> contexts = new HashMap<>();
    private final Runnable onChange;

    KnownFailures(Runnable onChange) {
        this.onChange = onChange;
    }

    /** The peer will never act again. */
    public void addPeer(int peer, MpiError cause) {
        peers.putIfAbsent(peer, cause);
        onChange.run();
    }

    /** Nothing more will succeed in this context. */
    public void addContext(long context, MpiError cause) {
        contexts.put(context, cause);
        onChange.run();
    }

    /** Aborts the condition if it needs something that has failed. */
    public void check(Condition condition) {
        if (!condition.isDone()) {
            Search search = new Search();
            condition.tellNeeds(search);
            if (search.cause != null) {
                condition.abort(search.cause);
            }
        }
    }

    /** The failure of a communicator counts before that of a peer. */
    private final class Search implements Needs {
        private @Nullable MpiError cause;

        @Override
        public void communicator(long context) {
            cause = contexts.getOrDefault(context, cause);
        }

        @Override
        public void peer(int peer) {
            cause = cause != null ? cause : peers.get(peer);
        }

        @Override
        public void anyOf(List<? extends Condition> choices) {
            choices.forEach(KnownFailures.this::check);
        }

        @Override
        public void anySender(long context) {}

        @Override
        public void anyRank() {}

        @Override
        public void unknown() {}
    }
}
