package org.braidmpi.datatype.reduce;

import java.nio.ByteBuffer;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.type.Primitive;

/** MINLOC and MAXLOC on packed pairs. Equal values take the lower index, and a NaN wins, as it does in MIN and MAX. */
final class PairOperands implements OperandStack {
    private static final int SLOT_BYTES = 1 << 10;

    private final Region slots = Region.allocate(SLOTS * SLOT_BYTES);

    @Override
    public long pieceBytes(Reduction reduction) {
        return SLOT_BYTES - SLOT_BYTES % reduction.itemBytes();
    }

    @Override
    public void load(Reduction reduction, int slot, Operand from, long at, int bytes) {
        from.read(at, slots, slot * SLOT_BYTES, bytes);
    }

    @Override
    public void merge(Reduction reduction, int slot, int bytes) {
        apply(reduction, slots.bytes(), (slot + 1) * SLOT_BYTES, slot * SLOT_BYTES, bytes);
    }

    @Override
    public void store(Operand to, long at, int bytes) {
        to.write(at, slots, 0, bytes);
    }

    private static void apply(Reduction reduction, ByteBuffer memory, int in, int inOut, int bytes) {
        Primitive value = reduction.type().first();
        Primitive index = reduction.type().second();
        int valueBytes = value.width();
        int pairBytes = valueBytes + index.width();
        int sign = reduction.operator() == Operator.MAXLOC ? 1 : -1;
        for (int at = 0; at < bytes; at += pairBytes) {
            int a = in + at;
            int b = inOut + at;
            int lead = lead(value, sign, memory, a, b);
            if (lead == 0) {
                lead = lead(index, -1, memory, a + valueBytes, b + valueBytes);
            }
            if (lead > 0) {
                for (int i = 0; i < pairBytes; i += Short.BYTES) {
                    memory.putShort(b + i, memory.getShort(a + i));
                }
            }
        }
    }

    /** Positive if the number at {@code a} wins, where a sign of 1 favours the greater and -1 the lesser. */
    private static int lead(Primitive type, int sign, ByteBuffer memory, int a, int b) {
        return switch (type) {
            case DOUBLE -> lead(sign, memory.getDouble(a), memory.getDouble(b));
            case FLOAT -> lead(sign, memory.getFloat(a), memory.getFloat(b));
            case LONG -> sign * Long.compare(memory.getLong(a), memory.getLong(b));
            case INT -> sign * Integer.compare(memory.getInt(a), memory.getInt(b));
            default -> sign * Short.compare(memory.getShort(a), memory.getShort(b));
        };
    }

    private static int lead(int sign, double a, double b) {
        if (a == b) {
            return 0;
        }
        return Double.isNaN(a) || Double.isNaN(b) ? Double.compare(a, b) : sign * Double.compare(a, b);
    }
}
