package org.braidmpi.datatype.pack;

import java.util.Arrays;
import org.braidmpi.datatype.memory.Confinement;
import org.braidmpi.datatype.memory.Pieces;
import org.braidmpi.datatype.memory.Region;
import org.jspecify.annotations.Nullable;

/** Runs of any storage, one after the other. It is filled again and again, so that nothing is allocated. */
public final class Chain extends Pieces {
    private final Cursor cursor = new Cursor();
    private @Nullable Object[] buffers = new Object[2];
    private long[] offsets = new long[2];

    /** Where each run ends. None is empty, so they rise. */
    private long[] ends = new long[2];

    private int runs;
    private boolean isNew;

    /** For memory that has just been allocated, and so overlaps nothing. */
    public static Chain ofNewMemory() {
        Chain chain = new Chain();
        chain.isNew = true;
        return chain;
    }

    /** Appends the bytes from {@code offset} of a buffer that a {@link Cursor} takes. */
    public Chain add(@Nullable Object buffer, long offset, long bytes) {
        if (bytes == 0) {
            return this;
        }
        if (runs == buffers.length) {
            buffers = Arrays.copyOf(buffers, 2 * runs);
            offsets = Arrays.copyOf(offsets, 2 * runs);
            ends = Arrays.copyOf(ends, 2 * runs);
        }
        buffers[runs] = buffer;
        offsets[runs] = offset;
        ends[runs] = length() + bytes;
        runs++;
        return this;
    }

    public Chain clear() {
        Arrays.fill(buffers, 0, runs, null);
        runs = 0;
        return this;
    }

    @Override
    public long length() {
        return runs == 0 ? 0 : ends[runs - 1];
    }

    @Override
    public void copy(boolean packing, long start, Region region, int offset, int bytes) {
        int run = Math.abs(Arrays.binarySearch(ends, 0, runs, start) + 1);
        for (int done = 0; done < bytes; run++) {
            long at = start + done;
            int step = (int) Math.min(bytes - done, ends[run] - at);
            cursor.bindBytes(buffers[run], offsets[run] + at - (run == 0 ? 0 : ends[run - 1]), step);
            if (packing) {
                cursor.read(region, offset + done, step);
            } else {
                cursor.write(region, offset + done, step);
            }
            done += step;
        }
        cursor.release();
    }

    @Override
    public boolean mayShare(Object storage) {
        for (int run = 0; run < runs && !isNew; run++) {
            long bytes = ends[run] - (run == 0 ? 0 : ends[run - 1]);
            if (Overlap.isPossible(buffers[run], offsets[run], offsets[run] + bytes, storage, 0, Long.MAX_VALUE / 2)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public boolean isConfined() {
        for (int run = 0; run < runs; run++) {
            if (Confinement.isConfined(buffers[run])) {
                return true;
            }
        }
        return false;
    }
}
