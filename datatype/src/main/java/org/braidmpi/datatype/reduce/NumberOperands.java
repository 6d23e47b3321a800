package org.braidmpi.datatype.reduce;

import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Cursor;

/** Arrays of one primitive type, for the loops that C2 vectorises. */
final class NumberOperands implements OperandStack {
    private final int kind;
    private final Region scratch;
    private final Cursor[] slots = new Cursor[SLOTS];

    NumberOperands(int kind, Region scratch) {
        this.kind = kind;
        this.scratch = scratch;
    }

    @Override
    public long pieceBytes(Reduction reduction) {
        return Reducer.PIECE_BYTES;
    }

    @Override
    public void load(Reduction reduction, int slot, Operand from, long at, int bytes) {
        if (slots[slot] == null) {
            slots[slot] = new Cursor().bindBytes(newArray(), 0, Reducer.PIECE_BYTES);
        }
        slots[slot].seek(0);
        from.read(at, slots[slot], bytes, scratch);
    }

    @Override
    public void merge(Reduction reduction, int slot, int bytes) {
        // The operands change sides, which is sound because all these operations commute exactly.
        reduction.applyToLanes(slots[slot + 1].storage(), slots[slot].storage(), 0, bytes >> Storage.shift(kind));
    }

    @Override
    public void store(Operand to, long at, int bytes) {
        slots[0].seek(0);
        to.write(at, slots[0], bytes, scratch);
    }

    private Object newArray() {
        int length = Reducer.PIECE_BYTES >> Storage.shift(kind);
        return switch (kind) {
            case Storage.DOUBLES -> new double[length];
            case Storage.FLOATS -> new float[length];
            case Storage.LONGS -> new long[length];
            case Storage.INTS -> new int[length];
            case Storage.SHORTS -> new short[length];
            case Storage.CHARS -> new char[length];
            default -> new byte[length];
        };
    }
}
