package org.braidmpi.datatype.memory;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * Copies elements by value between a {@link Region} and any primitive array or NIO buffer. The sort of storage is
 * resolved once to a kind code and then switched on, because an interface with sixteen implementations would stop
 * inlining.
 *
 * <p>Offsets are in bytes from element 0. A buffer's limit must not hide the bytes; {@link Cursor} sees to that.
 */
public final class Storage {
    public static final int NONE = 0;
    public static final int BYTES = 1;
    public static final int BOOLEANS = 2;
    public static final int CHARS = 3;
    public static final int SHORTS = 4;
    public static final int INTS = 5;
    public static final int LONGS = 6;
    public static final int FLOATS = 7;
    public static final int DOUBLES = 8;
    public static final int BYTE_BUFFER = 9;
    public static final int CHAR_BUFFER = 10;
    public static final int SHORT_BUFFER = 11;
    public static final int INT_BUFFER = 12;
    public static final int LONG_BUFFER = 13;
    public static final int FLOAT_BUFFER = 14;
    public static final int DOUBLE_BUFFER = 15;

    /** Two bits for each kind, so that a constant kind folds to a constant shift. */
    private static final int SHIFTS = 0b11_10_11_10_01_01_00_11_10_11_10_01_01_00_00_00;

    private Storage() {}

    public static int kindOf(@Nullable Object storage) {
        if (storage instanceof byte[]) {
            return BYTES;
        } else if (storage instanceof double[]) {
            return DOUBLES;
        } else if (storage instanceof int[]) {
            return INTS;
        } else if (storage instanceof long[]) {
            return LONGS;
        } else if (storage instanceof float[]) {
            return FLOATS;
        } else if (storage instanceof Buffer buffer) {
            return kindOfBuffer(buffer);
        } else if (storage instanceof char[]) {
            return CHARS;
        } else if (storage instanceof short[]) {
            return SHORTS;
        }
        return storage instanceof boolean[] ? BOOLEANS : NONE;
    }

    private static int kindOfBuffer(Buffer buffer) {
        if (buffer instanceof ByteBuffer) {
            return BYTE_BUFFER;
        } else if (buffer instanceof DoubleBuffer) {
            return DOUBLE_BUFFER;
        } else if (buffer instanceof IntBuffer) {
            return INT_BUFFER;
        } else if (buffer instanceof LongBuffer) {
            return LONG_BUFFER;
        } else if (buffer instanceof FloatBuffer) {
            return FLOAT_BUFFER;
        }
        return buffer instanceof CharBuffer ? CHAR_BUFFER : SHORT_BUFFER;
    }

    public static boolean isArray(int kind) {
        return kind != NONE && kind < BYTE_BUFFER;
    }

    /** The base-2 logarithm of an element's width. */
    public static int shift(int kind) {
        return (SHIFTS >>> (2 * kind)) & 3;
    }

    /** The number of elements. */
    public static int capacity(int kind, Object storage) {
        return kind < BYTE_BUFFER ? java.lang.reflect.Array.getLength(storage) : ((Buffer) storage).capacity();
    }

    /** Copies out of the storage. */
    public static void read(int kind, Object from, long at, Region to, int offset, int length) {
        int shift = shift(kind);
        if (((at | offset | length) & ((1 << shift) - 1)) != 0) {
            SplitElements.read(kind, from, at, to, offset, length);
            return;
        }
        int index = (int) (at >> shift);
        int slot = offset >> shift;
        int count = length >> shift;
        if (count == 1 && readOne(kind, from, index, to, offset)) {
            return;
        }
        switch (kind) {
            case BYTES -> to.bytes().put(slot, (byte[]) from, index, count);
            case DOUBLES -> to.doubles().put(slot, (double[]) from, index, count);
            case INTS -> to.ints().put(slot, (int[]) from, index, count);
            case LONGS -> to.longs().put(slot, (long[]) from, index, count);
            case FLOATS -> to.floats().put(slot, (float[]) from, index, count);
            case BYTE_BUFFER -> to.bytes().put(slot, (ByteBuffer) from, index, count);
            default -> readOther(kind, from, index, to, slot, count);
        }
    }

    /** Copies into the storage. */
    public static void write(int kind, Object to, long at, Region from, int offset, int length) {
        int shift = shift(kind);
        if (((at | offset | length) & ((1 << shift) - 1)) != 0) {
            SplitElements.write(kind, to, at, from, offset, length);
            return;
        }
        int index = (int) (at >> shift);
        int slot = offset >> shift;
        int count = length >> shift;
        if (count == 1 && writeOne(kind, to, index, from, offset)) {
            return;
        }
        switch (kind) {
            case BYTES -> from.bytes().get(slot, (byte[]) to, index, count);
            case DOUBLES -> from.doubles().get(slot, (double[]) to, index, count);
            case INTS -> from.ints().get(slot, (int[]) to, index, count);
            case LONGS -> from.longs().get(slot, (long[]) to, index, count);
            case FLOATS -> from.floats().get(slot, (float[]) to, index, count);
            case BYTE_BUFFER -> ((ByteBuffer) to).put(index, from.bytes(), slot, count);
            default -> writeOther(kind, to, index, from, slot, count);
        }
    }

    /** One number is the commonest short message, and a bulk copy's checks and call would cost ten times its move. */
    private static boolean readOne(int kind, Object from, int index, Region to, int offset) {
        switch (kind) {
            case DOUBLES -> to.putLong(offset, Double.doubleToRawLongBits(((double[]) from)[index]));
            case LONGS -> to.putLong(offset, ((long[]) from)[index]);
            case INTS -> to.putInt(offset, ((int[]) from)[index]);
            default -> {
                return false;
            }
        }
        return true;
    }

    private static boolean writeOne(int kind, Object to, int index, Region from, int offset) {
        switch (kind) {
            case DOUBLES -> ((double[]) to)[index] = Double.longBitsToDouble(from.getLong(offset));
            case LONGS -> ((long[]) to)[index] = from.getLong(offset);
            case INTS -> ((int[]) to)[index] = from.getInt(offset);
            default -> {
                return false;
            }
        }
        return true;
    }

    private static void readOther(int kind, Object from, int index, Region to, int slot, int count) {
        switch (kind) {
            case CHARS -> to.chars().put(slot, (char[]) from, index, count);
            case SHORTS -> to.shorts().put(slot, (short[]) from, index, count);
            case BOOLEANS -> {
                boolean[] flags = (boolean[]) from;
                for (int i = 0; i < count; i++) {
                    to.bytes().put(slot + i, (byte) (flags[index + i] ? 1 : 0));
                }
            }
            case CHAR_BUFFER -> to.chars().put(slot, (CharBuffer) from, index, count);
            case SHORT_BUFFER -> to.shorts().put(slot, (ShortBuffer) from, index, count);
            case INT_BUFFER -> to.ints().put(slot, (IntBuffer) from, index, count);
            case LONG_BUFFER -> to.longs().put(slot, (LongBuffer) from, index, count);
            case FLOAT_BUFFER -> to.floats().put(slot, (FloatBuffer) from, index, count);
            case DOUBLE_BUFFER -> to.doubles().put(slot, (DoubleBuffer) from, index, count);
            default -> requireNothing(count);
        }
    }

    private static void writeOther(int kind, Object to, int index, Region from, int slot, int count) {
        switch (kind) {
            case CHARS -> from.chars().get(slot, (char[]) to, index, count);
            case SHORTS -> from.shorts().get(slot, (short[]) to, index, count);
            case BOOLEANS -> {
                boolean[] flags = (boolean[]) to;
                for (int i = 0; i < count; i++) {
                    flags[index + i] = from.bytes().get(slot + i) != 0;
                }
            }
            case CHAR_BUFFER -> ((CharBuffer) to).put(index, from.chars(), slot, count);
            case SHORT_BUFFER -> ((ShortBuffer) to).put(index, from.shorts(), slot, count);
            case INT_BUFFER -> ((IntBuffer) to).put(index, from.ints(), slot, count);
            case LONG_BUFFER -> ((LongBuffer) to).put(index, from.longs(), slot, count);
            case FLOAT_BUFFER -> ((FloatBuffer) to).put(index, from.floats(), slot, count);
            case DOUBLE_BUFFER -> ((DoubleBuffer) to).put(index, from.doubles(), slot, count);
            default -> requireNothing(count);
        }
    }

    /** The order in which the storage's elements lie in memory. */
    public static ByteOrder order(int kind, Object storage) {
        return switch (kind) {
            case CHAR_BUFFER -> ((CharBuffer) storage).order();
            case SHORT_BUFFER -> ((ShortBuffer) storage).order();
            case INT_BUFFER -> ((IntBuffer) storage).order();
            case LONG_BUFFER -> ((LongBuffer) storage).order();
            case FLOAT_BUFFER -> ((FloatBuffer) storage).order();
            case DOUBLE_BUFFER -> ((DoubleBuffer) storage).order();
            default -> ByteOrder.nativeOrder();
        };
    }

    /** Whether the storage is a typed buffer whose elements do not lie as they travel, in the machine's byte order. */
    public static boolean isSwapped(int kind, Object storage) {
        return kind > BYTE_BUFFER && order(kind, storage) != ByteOrder.nativeOrder();
    }

    private static void requireNothing(int count) {
        if (count != 0) {
            throw new IllegalStateException("cannot copy " + count + " bytes without a buffer");
        }
    }
}
