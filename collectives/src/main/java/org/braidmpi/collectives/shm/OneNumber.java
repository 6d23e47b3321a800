package org.braidmpi.collectives.shm;

import java.util.Objects;
import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.reduce.Reduction;

/**
 * The commonest reduction, of one double, long, int or float in an array: no cursor and no loop. Its record is like
 * any other, so each rank decides for itself whether to come this way.
 */
final class OneNumber {
    private final SharedCollectiveSegment segment;
    private final Region memory;
    private final long[] values;

    OneNumber(SharedCollectiveSegment segment) {
        this.segment = segment;
        this.memory = segment.memory();
        this.values = new long[segment.ranks()];
    }

    static boolean suits(Call call, long bytes, boolean keeps) {
        Reduction reduction = call.reduction();
        return bytes == reduction.itemBytes()
                && reduction.isScalar()
                && holdsNumber(call.input(), bytes)
                && (!keeps || holdsNumber(call.receive(), bytes));
    }

    /** {@code first} and {@code paired} give the order, as in {@link SharedReduction}. */
    void reduce(Call call, int bytes, boolean gives, boolean keeps, int first, int paired) {
        long own = get(call.input());
        if (gives) {
            int payload = segment.claim(0, bytes);
            if (bytes == Long.BYTES) {
                memory.putLong(payload, own);
            } else {
                memory.putInt(payload, (int) own);
            }
            segment.post(0, payload, bytes);
        }
        if (!keeps) {
            return;
        }
        for (int i = 0, other = first; i < values.length; i++, other = other + 1 == values.length ? 0 : other + 1) {
            if (other == segment.rank()) {
                values[i] = own;
            } else {
                int payload = segment.awaitPayload(other, 0, bytes);
                values[i] = bytes == Long.BYTES ? memory.getLong(payload) : memory.getInt(payload);
            }
        }
        segment.allHavePosted();
        set(call.receive(), call.reduction().foldBits(values, paired));
    }

    private static boolean holdsNumber(Blocks blocks, long bytes) {
        Object array = blocks.buffer();
        return blocks.type().isContiguous()
                && (blocks.offset() & (bytes - 1)) == 0
                && (bytes == Long.BYTES
                        ? array instanceof double[] || array instanceof long[]
                        : bytes == Integer.BYTES && (array instanceof int[] || array instanceof float[]));
    }

    private static long get(Blocks blocks) {
        Object array = Objects.requireNonNull(blocks.buffer());
        long at = blocks.offset();
        if (array instanceof double[] doubles) {
            return Double.doubleToRawLongBits(doubles[(int) (at >> 3)]);
        } else if (array instanceof long[] longs) {
            return longs[(int) (at >> 3)];
        } else if (array instanceof int[] ints) {
            return ints[(int) (at >> 2)];
        }
        return Float.floatToRawIntBits(((float[]) array)[(int) (at >> 2)]);
    }

    private static void set(Blocks blocks, long bits) {
        Object array = Objects.requireNonNull(blocks.buffer());
        long at = blocks.offset();
        if (array instanceof double[] doubles) {
            doubles[(int) (at >> 3)] = Double.longBitsToDouble(bits);
        } else if (array instanceof long[] longs) {
            longs[(int) (at >> 3)] = bits;
        } else if (array instanceof int[] ints) {
            ints[(int) (at >> 2)] = (int) bits;
        } else {
            ((float[]) array)[(int) (at >> 2)] = Float.intBitsToFloat((int) bits);
        }
    }
}
