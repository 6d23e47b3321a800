package org.braidmpi.osc;

import org.braidmpi.datatype.memory.Region;

/**
 * The spin lock in shared memory under which every accumulate to one part runs. One lock, rather than a
 * compare-and-swap on each value, lets long accumulates be vectorised and makes pairs and unaligned values atomic too.
 * It is held for one piece at most, and never across a wait.
 */
public final class AtomicsLock {
    private static final int SPINS_BEFORE_YIELD = 200;

    private final Region memory;
    private final int offset;
    private final int spins;
    private final Runnable whileWaiting;

    /**
     * The lock of a rank's part. With {@code yielding}, the holder may need this very core. {@code whileWaiting} throws
     * if the holder may have died.
     */
    public AtomicsLock(Region locks, int rank, boolean yielding, Runnable whileWaiting) {
        this.whileWaiting = whileWaiting;
        memory = locks;
        offset = SharedLocks.atomicsWord(rank);
        spins = yielding ? SPINS_BEFORE_YIELD / 10 : SPINS_BEFORE_YIELD;
    }

    public void acquire() {
        if (!memory.compareAndSetLong(offset, 0, 1)) {
            contend();
        }
    }

    private void contend() {
        for (long tries = 0; memory.getLongAcquire(offset) != 0 || !memory.compareAndSetLong(offset, 0, 1); tries++) {
            if (tries < spins) {
                Thread.onSpinWait();
            } else {
                whileWaiting.run();
                Thread.yield();
            }
        }
    }

    public void release() {
        memory.putLongRelease(offset, 0);
    }
}
