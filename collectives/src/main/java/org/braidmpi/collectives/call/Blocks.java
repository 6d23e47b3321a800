package org.braidmpi.collectives.call;

import java.util.Arrays;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.pack.Overlap;
import org.braidmpi.datatype.pack.PackedCopy;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * One of a call's two buffers, as a block for each rank. Regular blocks follow one another, so a run of bytes may cross
 * from one to the next; irregular ones lie anywhere. It is filled again for each call and copies the user's arrays.
 */
public final class Blocks {
    private static final long[] NO_NUMBERS = {};
    private static final Type[] NO_TYPES = {};

    private final long area;
    private @Nullable Object buffer;
    private long offset;
    private Type type = Type.BYTE;
    private long items;
    private long blockBytes;
    private int blocks;
    private boolean regular = true;

    private long[] starts = NO_NUMBERS;
    private long[] offsets = NO_NUMBERS;
    private long[] counts = NO_NUMBERS;
    private Type[] types = NO_TYPES;

    /** If set, the bytes of all blocks in a row, which are sent in place of the buffer's. */
    private @Nullable PackedCopy copy;

    /** If set, the one block is a part of these, at the place {@link #offset}. */
    private @Nullable Blocks whole;

    Blocks(long area) {
        this.area = area;
    }

    /** {@code blocks} blocks of {@code count} items each, the first {@code offset} bytes from element 0. */
    public void setRegular(@Nullable Object buffer, long offset, long count, Type type, int blocks) {
        this.buffer = buffer;
        this.offset = offset;
        this.type = type;
        this.items = count * blocks;
        this.blockBytes = count * type.size();
        this.blocks = blocks;
        this.regular = true;
    }

    /** One block, which is some bytes of another call's buffer, until {@link #clear}. */
    public void setPart(Blocks of, long place, long bytes) {
        setRegular(null, place, bytes, Type.BYTE, 1);
        whole = of;
    }

    /** Blocks that are then given in order with {@link #setBlock}. */
    public void setIrregular(@Nullable Object buffer, int blocks) {
        this.buffer = buffer;
        this.blocks = blocks;
        this.regular = false;
        if (starts.length <= blocks) {
            starts = new long[blocks + 1];
            offsets = new long[blocks];
            counts = new long[blocks];
            types = new Type[blocks];
        }
    }

    public void setBlock(int block, long offset, long count, Type type) {
        offsets[block] = offset;
        counts[block] = count;
        types[block] = type;
        starts[block + 1] = starts[block] + count * type.size();
    }

    /** Lets go of the user's buffer. */
    public void clear() {
        whole = null;
        buffer = null;
        items = 0;
        blockBytes = 0;
        regular = true;
    }

    /** The type of all the data, or null if there is none or the blocks differ. */
    public @Nullable Type commonType() {
        if (totalBytes() == 0) {
            return null;
        }
        return regular ? type : Arrays.stream(types, 0, blocks).distinct().count() == 1 ? types[0] : null;
    }

    public @Nullable Object buffer() {
        return buffer;
    }

    /** Of regular blocks: where the first lies, in bytes from element 0. */
    public long offset() {
        return offset;
    }

    /** Of regular blocks. */
    public Type type() {
        return type;
    }

    public boolean isRegular() {
        return regular;
    }

    public long place(int block) {
        return regular ? area + block * blockBytes : Place.ofBlock(area, block);
    }

    public long bytes(int block) {
        return regular ? blockBytes : starts[block + 1] - starts[block];
    }

    /** The packed bytes of all blocks before this one. */
    public long start(int block) {
        return regular ? block * blockBytes : starts[block];
    }

    public long totalBytes() {
        return start(blocks);
    }

    boolean overlaps(Blocks other) {
        return Overlap.mayShareMemory(buffer, other.buffer)
                && Overlap.isPossible(
                        buffer, bound(false), bound(true), other.buffer, other.bound(false), other.bound(true));
    }

    /** Takes the data from a copy of what the buffer holds now, until {@link #dropCopy}. */
    void moveTo(PackedCopy fresh, Cursor cursor) {
        fresh.reserve(totalBytes());
        for (int block = 0; block < (regular ? 1 : blocks); block++) {
            fresh.fill(start(block), regular ? bind(cursor) : bind(cursor, place(block), bytes(block)));
        }
        cursor.release();
        copy = fresh;
    }

    void dropCopy() {
        if (copy != null) {
            copy.release();
            copy = null;
        }
    }

    /** One past the highest byte of the buffer that is used, or the lowest. */
    private long bound(boolean upper) {
        long bound = upper ? Long.MIN_VALUE : Long.MAX_VALUE;
        for (int block = 0; block < (regular ? 1 : blocks); block++) {
            Type used = regular ? type : types[block];
            long bytes = regular ? totalBytes() : bytes(block);
            if (bytes > 0) {
                long at = regular ? offset : offsets[block];
                long count = bytes / used.size();
                bound = upper
                        ? Math.max(bound, at + used.highestByte(count))
                        : Math.min(bound, at + used.lowestByte(count));
            }
        }
        return bound;
    }

    /** Points the cursor at all of regular blocks. */
    public Cursor bind(Cursor cursor) {
        if (copy != null) {
            return copy.bind(cursor);
        } else if (whole != null) {
            return whole.bind(cursor, offset, blockBytes);
        }
        return cursor.bindArray(buffer, offset, items, type) ? cursor : cursor.bind(buffer, offset, items, type);
    }

    /** Points the cursor at some bytes of this buffer. */
    public Cursor bind(Cursor cursor, long place, long bytes) {
        if (regular) {
            bind(cursor);
        } else if (copy != null) {
            int block = Place.block(place);
            copy.bind(cursor).narrow(starts[block], bytes(block));
        } else {
            int block = Place.block(place);
            if (!cursor.bindArray(buffer, offsets[block], counts[block], types[block])) {
                cursor.bind(buffer, offsets[block], counts[block], types[block]);
            }
        }
        return bytes == cursor.length() ? cursor : cursor.narrow(Place.offset(place), bytes);
    }
}
