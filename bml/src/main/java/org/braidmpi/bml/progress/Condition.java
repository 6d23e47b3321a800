package org.braidmpi.bml.progress;

import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.route.Route;
import org.jspecify.annotations.Nullable;

/** What a thread waits for. It is asked with the rank's {@link RankLock} held, perhaps by another thread. */
public interface Condition {
    boolean isDone();

    /** The one route on which the news is expected, if there is one; it is then polled most often. */
    default @Nullable Route awaitedRoute() {
        return null;
    }

    /** Says on which peers and which communicator the wait depends. */
    default void tellNeeds(Needs needs) {
        needs.unknown();
    }

    /** Something that it needs has failed. A plain wait throws the cause; an {@link Operation} ends with it. */
    default void abort(MpiError cause) {
        throw cause;
    }

    /** It waits for any sender, and one that could have sent has died. */
    default void onWildcardFailure(MpiError cause) {
        abort(cause);
    }

    /** For a report, after "waits for": "the lock of rank 2's window". Empty if {@link #tellNeeds} says enough. */
    default String awaited() {
        return "";
    }

    /** For a deadlock report: a sentence about a likely cause, or nothing. */
    default String advice() {
        return "";
    }
}
