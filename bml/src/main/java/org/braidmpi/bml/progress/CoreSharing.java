package org.braidmpi.bml.progress;

import java.util.concurrent.locks.LockSupport;

/**
 * Knows whether a rank shares its core, in which case spinning only delays the other. Even with a core for each rank,
 * the scheduler may put two on one; and it is slow to part two that yield to each other, but it wakes a sleeper on an
 * idle core. So a rank that keeps handing over takes a nap, and does so ever more rarely if that does not help.
 */
final class CoreSharing {
    /** A yield between these times ran another rank: alone it is quicker, and a busy thread keeps the core. */
    private static final long SHORTEST_HAND_OVER_NANOS = 1_500;

    private static final long LONGEST_HAND_OVER_NANOS = 200_000;
    private static final int FEWEST_HAND_OVERS_TO_NAP = 16;
    private static final int MOST_HAND_OVERS_TO_NAP = 4096;

    private final boolean oversubscribed;
    private boolean shared;
    private int handOvers;
    private int handOversToNap = FEWEST_HAND_OVERS_TO_NAP;

    CoreSharing(boolean oversubscribed) {
        this.oversubscribed = oversubscribed;
        shared = oversubscribed;
    }

    boolean isOversubscribed() {
        return oversubscribed;
    }

    boolean isShared() {
        return shared;
    }

    /**
     * Gives the core up for a moment, outside the rank's lock. If {@code crowded}, it goes to the program's own
     * threads, and no nap would find an idle one.
     */
    void giveUp(RankLock lock, boolean crowded) {
        boolean measures = !oversubscribed && !crowded;
        boolean naps = measures && handOvers >= handOversToNap;
        long before = measures ? System.nanoTime() : 0;
        int held = lock.release();
        if (naps) {
            LockSupport.parkNanos(1);
        } else {
            Thread.yield();
        }
        lock.resume(held);
        if (naps) {
            handOvers = 0;
            handOversToNap = Math.min(2 * handOversToNap, MOST_HAND_OVERS_TO_NAP);
        } else if (measures) {
            noteAbsence(System.nanoTime() - before);
        }
    }

    private void noteAbsence(long nanos) {
        shared = nanos > SHORTEST_HAND_OVER_NANOS && nanos < LONGEST_HAND_OVER_NANOS;
        if (shared) {
            handOvers++;
        } else if (nanos <= SHORTEST_HAND_OVER_NANOS) {
            handOvers = 0;
            handOversToNap = FEWEST_HAND_OVERS_TO_NAP;
        }
    }
}
