package org.braidmpi.datatype.reduce;

import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * Packed bytes that a {@link Reducer} reads or writes: a run of a region, or what lies ahead of a cursor. It is pointed
 * again and again, so that nothing is allocated.
 */
public final class Operand {
    private final Cursor unbound = new Cursor();
    private Cursor cursor = unbound;
    private @Nullable Region region;
    private long start;

    public Operand of(Region memory, int offset) {
        region = memory;
        start = offset;
        return this;
    }

    /** The bytes from the cursor's position on. Using the operand moves that position. */
    public Operand of(Cursor data) {
        return of(data, data.position());
    }

    /** The bytes from the given position on. Using the operand moves the cursor. */
    public Operand of(Cursor data, long position) {
        region = null;
        cursor = data;
        start = position;
        return this;
    }

    /** Copies the bytes at {@code at} to the same place of another operand, from the lowest up. */
    void copyTo(Operand to, long at, long bytes, Region scratch) {
        if (region != null) {
            to.write(at, region, (int) (start + at), (int) bytes);
        } else if (to.region != null) {
            read(at, to.region, (int) (to.start + at), (int) bytes);
        } else {
            cursor.seek(start + at);
            to.cursor.seek(to.start + at);
            cursor.copyTo(to.cursor, bytes, scratch);
        }
    }

    void read(long at, Region to, int offset, int bytes) {
        if (region != null) {
            region.copyTo((int) (start + at), to, offset, bytes);
        } else {
            cursor.seek(start + at);
            cursor.read(to, offset, bytes);
        }
    }

    void write(long at, Region from, int offset, int bytes) {
        if (region != null) {
            from.copyTo(offset, region, (int) (start + at), bytes);
        } else {
            cursor.seek(start + at);
            cursor.write(from, offset, bytes);
        }
    }

    /** Copies to a cursor's position. */
    void read(long at, Cursor to, int bytes, Region scratch) {
        if (region != null) {
            to.write(region, (int) (start + at), bytes);
        } else {
            cursor.seek(start + at);
            cursor.copyTo(to, bytes, scratch);
        }
    }

    /** Copies from a cursor's position. */
    void write(long at, Cursor from, int bytes, Region scratch) {
        if (region != null) {
            from.read(region, (int) (start + at), bytes);
        } else {
            cursor.seek(start + at);
            from.copyTo(cursor, bytes, scratch);
        }
    }

    /** The index of the first element, if the bytes are whole elements of an array of this kind; otherwise -1. */
    int indexIn(int arrayKind) {
        if (region != null || cursor.kind() != arrayKind || !cursor.isContiguous()) {
            return -1;
        }
        long at = cursor.origin() + start;
        int shift = Storage.shift(arrayKind);
        return (at & ((1 << shift) - 1)) == 0 ? (int) (at >> shift) : -1;
    }

    Object array() {
        return cursor.storage();
    }
}
