package org.braidmpi.btl.sm;

import java.util.ArrayList;
import java.util.List;

/**
 * The large buffers of a sender, shared by all its rings, so that memory need not grow with the square of the ranks.
 */
public final class ChunkPool {
    static final int NONE = -1;

    private final List<RingWriter> borrowers = new ArrayList<>();
    private final int[] free;
    private int first;
    private int count;

    public ChunkPool(RingLayout geometry) {
        free = new int[geometry.chunks()];
        for (int chunk = 0; chunk < free.length; chunk++) {
            give(geometry.chunkOffset(chunk));
        }
    }

    void addBorrower(RingWriter writer) {
        borrowers.add(writer);
    }

    /** The offset of a free chunk, or {@link #NONE}. */
    int take() {
        for (int i = 0; count == 0 && i < borrowers.size(); i++) {
            borrowers.get(i).returnChunks();
        }
        if (count == 0) {
            return NONE;
        }
        int offset = free[first];
        first = first + 1 == free.length ? 0 : first + 1;
        count--;
        return offset;
    }

    void give(int offset) {
        int last = first + count++;
        free[last < free.length ? last : last - free.length] = offset;
    }
}
