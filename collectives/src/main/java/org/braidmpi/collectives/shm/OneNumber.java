package org.braidmpi.collectives.shm;

import java.util.Objects;
import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.reduce.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * The commonest reduction, of one double, long, int or float in an array: no cursor and no kernel. Its record is like
 * any other, so each rank decides for itself whether to come this way.
 */
public final class OneNumber {
    private final SharedCollectiveSegment segment;
    private final Region memory;
    private final long wholeLimit;
    private final long[] values;
    private final int pairedInAllReduce;

    /** Above {@code wholeLimit} bytes, the other ranks' records are of another sort. */
    OneNumber(SharedCollectiveSegment segment, long wholeLimit) {
        this.segment = segment;
        this.memory = segment.memory();
        this.wholeLimit = wholeLimit;
        this.values = new long[segment.ranks()];
        this.pairedInAllReduce = values.length - Integer.highestOneBit(values.length);
    }

    /** Whether both buffers hold a number of the reduction's type at these offsets. It may be given anything. */
    public boolean suits(
            @Nullable Object in, long inOffset, @Nullable Object out, long outOffset, Reduction reduction) {
        long bytes = reduction.itemBytes();
        return reduction.isScalar()
                && reduction.commutes()
                && bytes <= wholeLimit
                && holdsNumber(in, inOffset, bytes)
                && holdsNumber(out, outOffset, bytes);
    }

    boolean suits(Call call, long bytes, boolean keeps) {
        Blocks in = call.input();
        Blocks out = keeps ? call.receive() : in;
        return bytes == call.reduction().itemBytes()
                && in.type().isContiguous()
                && out.type().isContiguous()
                && suits(in.buffer(), in.offset(), out.buffer(), out.offset(), call.reduction());
    }

    /** A whole call, which has begun. */
    public void allReduce(
            @Nullable Object in, long inOffset, @Nullable Object out, long outOffset, Reduction reduction) {
        try {
            long own = get(in, inOffset);
            post(own, (int) reduction.itemBytes());
            set(out, outOffset, fold(own, reduction, 0, pairedInAllReduce));
        } finally {
            segment.end();
        }
    }

    /**
     * To a root, which {@code keeps} the result. {@code first} and {@code paired} are as in {@link SharedReduction}.
     */
    void reduce(Call call, boolean keeps, int first, int paired) {
        long own = get(call.input().buffer(), call.input().offset());
        if (keeps) {
            set(call.receive().buffer(), call.receive().offset(), fold(own, call.reduction(), first, paired));
        } else {
            post(own, (int) call.reduction().itemBytes());
        }
    }

    private void post(long own, int bytes) {
        int payload = segment.claim(0, bytes);
        if (bytes == Long.BYTES) {
            memory.putLong(payload, own);
        } else {
            memory.putInt(payload, (int) own);
        }
        segment.post(0, payload, bytes);
    }

    private long fold(long own, Reduction reduction, int first, int paired) {
        for (int i = 0; i < values.length; i++) {
            int other = first + i < values.length ? first + i : first + i - values.length;
            values[i] = other == segment.rank() ? own : read(other, reduction.itemBytes());
        }
        segment.allHavePosted();
        return reduction.foldBits(values, paired);
    }

    private long read(int writer, long bytes) {
        int payload = segment.awaitPayload(writer, 0, bytes);
        return bytes == Long.BYTES ? memory.getLong(payload) : memory.getInt(payload);
    }

    private static boolean holdsNumber(@Nullable Object array, long offset, long bytes) {
        long length;
        if (bytes == Long.BYTES) {
            length = array instanceof double[] doubles
                    ? doubles.length
                    : array instanceof long[] longs ? longs.length : 0;
        } else if (bytes == Integer.BYTES) {
            length = array instanceof int[] ints ? ints.length : array instanceof float[] floats ? floats.length : 0;
        } else {
            return false;
        }
        return offset >= 0 && (offset & (bytes - 1)) == 0 && offset < length * bytes;
    }

    private static long get(@Nullable Object array, long at) {
        if (array instanceof double[] doubles) {
            return Double.doubleToRawLongBits(doubles[(int) (at >> 3)]);
        } else if (array instanceof long[] longs) {
            return longs[(int) (at >> 3)];
        } else if (array instanceof int[] ints) {
            return ints[(int) (at >> 2)];
        }
        return Float.floatToRawIntBits(((float[]) Objects.requireNonNull(array))[(int) (at >> 2)]);
    }

    private static void set(@Nullable Object array, long at, long bits) {
        if (array instanceof double[] doubles) {
            doubles[(int) (at >> 3)] = Double.longBitsToDouble(bits);
        } else if (array instanceof long[] longs) {
            longs[(int) (at >> 3)] = bits;
        } else if (array instanceof int[] ints) {
            ints[(int) (at >> 2)] = (int) bits;
        } else {
            ((float[]) Objects.requireNonNull(array))[(int) (at >> 2)] = Float.intBitsToFloat((int) bits);
        }
    }
}
