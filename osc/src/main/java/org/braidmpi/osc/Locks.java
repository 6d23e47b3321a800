package org.braidmpi.osc;

/**
 * The passive-target locks of a window's parts. A reader lets waiting writers go first, so that readers who poll cannot
 * starve a writer; but only for a while, because the readers that the writer waits for may be waiting for this one.
 */
interface Locks {
    /** How long a reader defers to waiting writers. */
    long COURTESY_NANOS = 20_000_000;

    /** For a deadlock report. */
    static String describe(Target target, boolean exclusive) {
        return (exclusive ? "an exclusive" : "a shared") + " lock on " + target + ", which another rank holds";
    }

    /** Returns with the lock held. */
    void acquire(Target target, boolean exclusive);

    void release(Target target, boolean exclusive);

    /** Whether locks and atomics need the progress of the rank whose part it is. */
    boolean needsTarget();

    /** Takes one of the lock {@link SyncMessages}. Returns false if it makes no sense now. */
    boolean onSignal(int type, Target from);
}
