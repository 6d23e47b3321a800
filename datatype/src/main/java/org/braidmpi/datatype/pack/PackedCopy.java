package org.braidmpi.datatype.pack;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.Pieces;
import org.braidmpi.datatype.memory.Region;

/**
 * Packed bytes of any length in the rank's scratch memory, for a transfer that must not use the program's buffer. It
 * is filled again and again, so that nothing is allocated. It takes none of the heap, which the original may fill.
 */
public final class PackedCopy extends Pieces {
    private static final int PAGE_SHIFT = 20;
    private static final int PAGE_BYTES = 1 << PAGE_SHIFT;

    private final BlockPool pool;
    private final List<BlockPool.Block> pages = new ArrayList<>();
    private long length;

    public PackedCopy(BlockPool pool) {
        this.pool = pool;
    }

    /** Makes room for so many bytes, with any content. */
    public PackedCopy reserve(long bytes) {
        release();
        try {
            for (long left = bytes; left > 0; left -= PAGE_BYTES) {
                pages.add(pool.take((int) Math.min(left, PAGE_BYTES)));
            }
        } catch (OutOfMemoryError e) {
            release();
            throw new MpiError(
                    ErrorClass.NO_MEM,
                    "the call needs a copy of " + bytes
                            + " bytes, for which there is no room; raise -XX:MaxDirectMemorySize",
                    e);
        }
        length = bytes;
        return this;
    }

    @Override
    public long length() {
        return length;
    }

    /** Copies the rest of the cursor's bytes to here, starting at {@code at}. */
    public void fill(long at, Cursor from) {
        move(at, from, true);
    }

    /** Copies the bytes at the cursor's position and after it to the cursor. */
    public void drain(Cursor to) {
        move(to.position(), to, false);
    }

    private void move(long start, Cursor other, boolean inwards) {
        long end = Math.min(length, start + other.remaining());
        for (long at = start; at < end; ) {
            BlockPool.Block page = pages.get((int) (at >> PAGE_SHIFT));
            int within = (int) at & (PAGE_BYTES - 1);
            int step = (int) Math.min(end - at, PAGE_BYTES - within);
            if (inwards) {
                other.read(page.region(), page.offset() + within, step);
            } else {
                other.write(page.region(), page.offset() + within, step);
            }
            at += step;
        }
    }

    /** Points the cursor at all the bytes. */
    public Cursor bind(Cursor cursor) {
        return pages.size() == 1
                ? cursor.bindBytes(pages.get(0).region(), pages.get(0).offset(), length)
                : cursor.bindBytes(this, 0, length);
    }

    @Override
    public void copy(boolean packing, long start, Region region, int offset, int bytes) {
        for (int done = 0; done < bytes; ) {
            BlockPool.Block page = pages.get((int) ((start + done) >> PAGE_SHIFT));
            int within = (int) (start + done) & (PAGE_BYTES - 1);
            int step = Math.min(bytes - done, PAGE_BYTES - within);
            if (packing) {
                page.region().copyTo(page.offset() + within, region, offset + done, step);
            } else {
                region.copyTo(offset + done, page.region(), page.offset() + within, step);
            }
            done += step;
        }
    }

    public void release() {
        while (!pages.isEmpty()) {
            pool.give(pages.remove(pages.size() - 1));
        }
        length = 0;
    }
}
