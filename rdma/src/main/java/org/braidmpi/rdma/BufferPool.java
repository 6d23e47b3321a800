package org.braidmpi.rdma;

/** Lends out the buffers of a slab, the warmest first. */
public final class BufferPool {
    private final Slab slab;
    private final int[] free;
    private int freeCount;

    public BufferPool(Slab slab) {
        this.slab = slab;
        free = new int[slab.count()];
        while (freeCount < free.length) {
            give(free.length - 1 - freeCount);
        }
    }

    public Slab slab() {
        return slab;
    }

    public boolean isEmpty() {
        return freeCount == 0;
    }

    /** Whether half or more are out. */
    public boolean isLow() {
        return 2 * freeCount <= free.length;
    }

    public int take() {
        return free[--freeCount];
    }

    public void give(int buffer) {
        free[freeCount++] = buffer;
    }
}
