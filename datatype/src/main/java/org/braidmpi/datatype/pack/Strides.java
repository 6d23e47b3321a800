package org.braidmpi.datatype.pack;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import org.braidmpi.datatype.memory.Storage;

/**
 * Copies evenly spaced blocks between two arrays, or two buffers, of one kind. Each kind has loops of its own, so that
 * the compiler sees exact types. All numbers count elements.
 */
final class Strides {
    private static final VarHandle ARRAY_LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final VarHandle ARRAY_INTS =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle BUFFER_LONGS =
            MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final VarHandle BUFFER_INTS =
            MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

    /** A bulk copy costs about as much as five moves of a scalar before it moves anything. */
    static final int MOST_SCALARS = 4;

    private Strides() {}

    /** Whether {@link #copy} takes this kind. */
    static boolean serves(int kind) {
        return kind != Storage.CHAR_BUFFER && kind != Storage.SHORT_BUFFER;
    }

    /**
     * Copies {@code count} blocks, which start {@code stride} apart in {@code from} and {@code step} apart in {@code
     * to}.
     */
    static void copy(int kind, Object from, int at, int stride, Object to, int slot, int step, int block, int count) {
        boolean bytes = kind == Storage.BYTES || kind == Storage.BYTE_BUFFER;
        if (Storage.isArray(kind) && (kind == Storage.BOOLEANS || block > MOST_SCALARS * (bytes ? Long.BYTES : 1))) {
            for (int i = 0; i < count; i++) {
                System.arraycopy(from, at + i * stride, to, slot + i * step, block);
            }
        } else if (kind == Storage.DOUBLES) {
            doubles((double[]) from, at, stride, (double[]) to, slot, step, block, count);
        } else {
            // The first scalar of every block, then the second: one simple loop serves every length.
            for (int column = 0, width; column < block; column += width) {
                int left = block - column;
                width = !bytes || left < Integer.BYTES ? 1 : left < Long.BYTES ? Integer.BYTES : Long.BYTES;
                column(kind, width, from, at + column, stride, to, slot + column, step, count);
            }
        }
    }

    private static void doubles(
            double[] from, int at, int stride, double[] to, int slot, int step, int block, int count) {
        if (step == block) {
            DoubleStrides.gather(from, at, stride, to, slot, block, count);
        } else if (stride == block) {
            DoubleStrides.scatter(from, at, to, slot, step, block, count);
        } else {
            for (int column = 0; column < block; column++) {
                for (int i = 0, s = at + column, d = slot + column; i < count; i++, s += stride, d += step) {
                    to[d] = from[s];
                }
            }
        }
    }

    private static void column(
            int kind, int width, Object from, int at, int stride, Object to, int slot, int step, int count) {
        // The compiler makes a loop of its own for each case that a program uses.
        for (int i = 0, s = at, d = slot; i < count; i++, s += stride, d += step) {
            if (kind == Storage.BYTES) {
                move((byte[]) from, s, (byte[]) to, d, width);
            } else if (kind == Storage.BYTE_BUFFER) {
                move((ByteBuffer) from, s, (ByteBuffer) to, d, width);
            } else if (kind == Storage.INTS) {
                ((int[]) to)[d] = ((int[]) from)[s];
            } else if (kind == Storage.LONGS) {
                ((long[]) to)[d] = ((long[]) from)[s];
            } else if (kind == Storage.FLOATS) {
                ((float[]) to)[d] = ((float[]) from)[s];
            } else if (kind == Storage.SHORTS) {
                ((short[]) to)[d] = ((short[]) from)[s];
            } else if (kind == Storage.CHARS) {
                ((char[]) to)[d] = ((char[]) from)[s];
            } else if (kind == Storage.DOUBLE_BUFFER) {
                ((DoubleBuffer) to).put(d, ((DoubleBuffer) from).get(s));
            } else if (kind == Storage.LONG_BUFFER) {
                ((LongBuffer) to).put(d, ((LongBuffer) from).get(s));
            } else if (kind == Storage.INT_BUFFER) {
                ((IntBuffer) to).put(d, ((IntBuffer) from).get(s));
            } else {
                ((FloatBuffer) to).put(d, ((FloatBuffer) from).get(s));
            }
        }
    }

    private static void move(byte[] from, int at, byte[] to, int slot, int width) {
        if (width == Long.BYTES) {
            ARRAY_LONGS.set(to, slot, (long) ARRAY_LONGS.get(from, at));
        } else if (width == Integer.BYTES) {
            ARRAY_INTS.set(to, slot, (int) ARRAY_INTS.get(from, at));
        } else {
            to[slot] = from[at];
        }
    }

    private static void move(ByteBuffer from, int at, ByteBuffer to, int slot, int width) {
        if (width == Long.BYTES) {
            BUFFER_LONGS.set(to, slot, (long) BUFFER_LONGS.get(from, at));
        } else if (width == Integer.BYTES) {
            BUFFER_INTS.set(to, slot, (int) BUFFER_INTS.get(from, at));
        } else {
            to.put(slot, from.get(at));
        }
    }
}
