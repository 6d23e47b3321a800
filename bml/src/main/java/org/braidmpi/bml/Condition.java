package org.braidmpi.bml;

import org.jspecify.annotations.Nullable;

/** What a thread waits for. It is asked with the rank's {@link Gate} held, perhaps by another thread. */
public interface Condition {
    boolean isMet();

    /** The one route on which the news is expected, if there is one; it is then polled most often. */
    default @Nullable Route awaitedRoute() {
        return null;
    }

    /** Says on whom the wait depends, so that a deadlock or a rank's exit can be noticed. */
    default void tellNeeds(Needs needs) {
        needs.unknown();
    }

    /** For a report, after "waits for": "the lock of rank 2's window". Empty if the call's name says enough. */
    default String awaited() {
        return "";
    }
}
