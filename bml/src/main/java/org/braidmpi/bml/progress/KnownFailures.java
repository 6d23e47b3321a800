package org.braidmpi.bml.progress;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/**
 * The peers and communicators that have failed while this rank goes on. A wait or a test that needs one of them is
 * {@linkplain Condition#abort aborted}, and every other goes on. Use it inside the rank's lock.
 */
public final class KnownFailures {
    private final Map<Integer, MpiError> peers = new HashMap<>();
    private final Map<Long, MpiError> contexts = new HashMap<>();
    private final Map<Long, MpiError> wildcards = new HashMap<>();
    private final Runnable onChange;
    private boolean any;

    KnownFailures(Runnable onChange) {
        this.onChange = onChange;
    }

    /** The peer will never act again. */
    public void addPeer(int peer, MpiError cause) {
        peers.putIfAbsent(peer, cause);
        noteChange();
    }

    private void noteChange() {
        any = true;
        onChange.run();
    }

    /** Whether anything has ever failed. It is cheap, and until then nothing else need be asked. */
    public boolean any() {
        return any;
    }

    public @Nullable MpiError ofPeer(int peer) {
        return any ? peers.get(peer) : null;
    }

    public @Nullable MpiError ofContext(long context) {
        return any ? contexts.get(context) : null;
    }

    /** Sets why a receive from any source cannot wait in this context; or with null, lets it wait again. */
    public void setWildcardFailure(long context, @Nullable MpiError cause) {
        if (cause == null) {
            wildcards.remove(context);
        } else {
            wildcards.put(context, cause);
            noteChange();
        }
    }

    /** Nothing more will succeed in this context. The first cause stays, unless a revocation replaces it. */
    public void addContext(long context, MpiError cause) {
        if (cause.errorClass() == ErrorClass.REVOKED || !contexts.containsKey(context)) {
            contexts.put(context, cause);
        }
        noteChange();
    }

    /** Aborts the condition if it needs something that has failed. */
    public void check(Condition condition) {
        if (!condition.isDone()) {
            Search search = new Search();
            condition.tellNeeds(search);
            if (search.cause != null) {
                condition.abort(search.cause);
            } else if (search.wildcard != null) {
                condition.onWildcardFailure(search.wildcard);
            }
        }
    }

    /** The failure of a communicator counts before that of a peer. */
    private final class Search implements Needs {
        private @Nullable MpiError cause;
        private @Nullable MpiError wildcard;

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
        public void anySender(long context) {
            wildcard = wildcards.get(context);
        }

        @Override
        public void anyRank() {}

        @Override
        public void unknown() {}
    }
}
