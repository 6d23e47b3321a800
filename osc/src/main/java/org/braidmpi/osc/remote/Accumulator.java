package org.braidmpi.osc.remote;

import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reducer;
import org.braidmpi.datatype.reduce.Reduction;

/** Applies accumulates to memory of this host. Whoever calls it keeps other writers away meanwhile. */
public final class Accumulator {
    /** Accumulates are cut into pieces of this size, a multiple of the size of every predefined type. */
    public static final int PIECE_BYTES = 24 << 10;

    private final Reducer reducer = new Reducer();
    private final Region word = Region.allocate(Long.BYTES);

    /** Combines the values in the region into the cursor's next bytes, and moves it on. */
    public void apply(Reduction reduction, Region values, int offset, Cursor target, int bytes) {
        if (reduction.operator() == Operator.NO_OP) {
            target.seek(target.position() + bytes);
        } else if (reduction.operator() == Operator.REPLACE) {
            target.write(values, offset, bytes);
        } else if (bytes == reduction.itemBytes() && reduction.isScalar()) {
            long old = peek(target, bytes);
            write(target, bytes, reduction.combineBits(RawValue.get(values, offset, bytes), old));
        } else {
            reducer.combine(reduction, values, offset, target, bytes);
        }
    }

    /** Returns the old bits. */
    public long compareAndSwap(Cursor target, int width, long expected, long value) {
        long old = peek(target, width);
        if (old == expected) {
            write(target, width, value);
        }
        return old;
    }

    /** The cursor's next value. The cursor stays where it is. */
    public long peek(Cursor from, int width) {
        from.read(word, 0, width);
        from.seek(from.position() - width);
        return RawValue.get(word, 0, width);
    }

    public void write(Cursor to, int width, long bits) {
        RawValue.put(word, 0, width, bits);
        to.write(word, 0, width);
    }
}
