package org.braidmpi.osc;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import org.braidmpi.datatype.memory.Storage;

/**
 * The first value of a user's array or buffer, for the storage that counters and flags usually have. A bulk copy of
 * one value costs several times as much, which is most of an atomic in shared memory.
 */
final class FirstElement {
    private FirstElement() {}

    /** Whether {@link #load} and {@link #store} take this storage. */
    static boolean fits(int kind, Object storage, long width) {
        return switch (kind) {
            case Storage.LONGS, Storage.DOUBLES -> width == Long.BYTES;
            case Storage.INTS -> width == Integer.BYTES;
            case Storage.BYTE_BUFFER ->
                (width == Long.BYTES || width == Integer.BYTES) && isPlain((ByteBuffer) storage, width);
            case Storage.LONG_BUFFER -> width == Long.BYTES && isPlain((LongBuffer) storage);
            case Storage.INT_BUFFER -> width == Integer.BYTES && isPlain((IntBuffer) storage);
            default -> false;
        };
    }

    private static boolean isPlain(ByteBuffer buffer, long width) {
        return buffer.limit() >= width && buffer.order() == ByteOrder.nativeOrder();
    }

    private static boolean isPlain(LongBuffer buffer) {
        return buffer.limit() > 0 && buffer.order() == ByteOrder.nativeOrder();
    }

    private static boolean isPlain(IntBuffer buffer) {
        return buffer.limit() > 0 && buffer.order() == ByteOrder.nativeOrder();
    }

    static long load(int kind, Object storage, int width) {
        return switch (kind) {
            case Storage.LONGS -> ((long[]) storage)[0];
            case Storage.DOUBLES -> Double.doubleToRawLongBits(((double[]) storage)[0]);
            case Storage.INTS -> ((int[]) storage)[0];
            case Storage.LONG_BUFFER -> ((LongBuffer) storage).get(0);
            case Storage.INT_BUFFER -> ((IntBuffer) storage).get(0);
            default -> width == Long.BYTES ? ((ByteBuffer) storage).getLong(0) : ((ByteBuffer) storage).getInt(0);
        };
    }

    static void store(int kind, Object storage, int width, long bits) {
        switch (kind) {
            case Storage.LONGS -> ((long[]) storage)[0] = bits;
            case Storage.DOUBLES -> ((double[]) storage)[0] = Double.longBitsToDouble(bits);
            case Storage.INTS -> ((int[]) storage)[0] = (int) bits;
            case Storage.LONG_BUFFER -> ((LongBuffer) storage).put(0, bits);
            case Storage.INT_BUFFER -> ((IntBuffer) storage).put(0, (int) bits);
            default -> {
                if (width == Long.BYTES) {
                    ((ByteBuffer) storage).putLong(0, bits);
                } else {
                    ((ByteBuffer) storage).putInt(0, (int) bits);
                }
            }
        }
    }
}
