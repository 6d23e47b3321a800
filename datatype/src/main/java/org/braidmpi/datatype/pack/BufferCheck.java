package org.braidmpi.datatype.pack;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.braidmpi.base.error.ArrayTooShort;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Pieces;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.memory.Views;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/** Checks a user's buffer argument before any byte moves. {@code name} is the argument's name, for the message. */
public final class BufferCheck {
    private BufferCheck() {}

    /** Checks that {@code count} items, the first {@code offset} bytes from element 0, can be read. */
    public static void readable(String name, @Nullable Object buffer, long offset, long count, Type type) {
        if (!isRunInArray(buffer, offset, count, type)) {
            anyReadable(name, buffer, offset, count, type);
        }
    }

    /** Whether the items are one run within an array of numbers. Most arguments are, and need no other check. */
    static boolean isRunInArray(@Nullable Object buffer, long offset, long count, Type type) {
        long capacity;
        if (buffer instanceof double[] doubles) {
            capacity = (long) doubles.length * Double.BYTES;
        } else if (buffer instanceof byte[] bytes) {
            capacity = bytes.length;
        } else if (buffer instanceof int[] ints) {
            capacity = (long) ints.length * Integer.BYTES;
        } else if (buffer instanceof long[] longs) {
            capacity = (long) longs.length * Long.BYTES;
        } else if (buffer instanceof float[] floats) {
            capacity = (long) floats.length * Float.BYTES;
        } else {
            return false;
        }
        return (count | offset) >= 0
                && count <= type.maxCount()
                && count * type.size() <= capacity - offset
                && type.isContiguous();
    }

    private static void anyReadable(String name, @Nullable Object buffer, long offset, long count, Type type) {
        if (count <= 0 || type.size() == 0) {
            if (count < 0) {
                throw new MpiError(
                        ErrorClass.COUNT, "the count of " + name + " is " + count + ", but must not be negative");
            }
            return;
        }
        if (buffer instanceof Pieces pieces && type.isContiguous() && offset + count * type.size() <= pieces.length()) {
            return;
        }
        int kind = Storage.kindOf(buffer);
        if (buffer == null || kind == Storage.NONE) {
            throw notStorage(name, buffer);
        }
        // Any other array is taken as plain memory, as in C. A boolean cannot hold any byte.
        if (kind == Storage.BOOLEANS && !type.fitsArray(kind)) {
            throw wrongArray(name, buffer, type);
        }
        long capacity = (long) Storage.capacity(kind, buffer) << Storage.shift(kind);
        if (count > type.maxCount()
                || (offset + type.lowestByte(count) < 0 && !reachesBack(buffer, offset, count, type))
                || offset + type.highestByte(count) > capacity) {
            throw tooShort(name, buffer, offset, count, type);
        }
    }

    /** As {@link #readable}, and that they can be written. */
    public static void writable(String name, @Nullable Object buffer, long offset, long count, Type type) {
        readable(name, buffer, offset, count, type);
        if (buffer instanceof Buffer nio && nio.isReadOnly() && count > 0) {
            throw new MpiError(ErrorClass.BUFFER, name + " is a read-only buffer, but this call writes to it");
        }
    }

    /** For a dialect that does not take arrays as plain memory: checks that an array is of the type's primitive. */
    public static void matching(String name, @Nullable Object buffer, long count, Type type) {
        int kind = Storage.kindOf(buffer);
        if (buffer != null && Storage.isArray(kind) && !type.fitsArray(kind) && count > 0 && type.size() > 0) {
            throw wrongArray(name, buffer, type);
        }
    }

    public static boolean isInOtherOrder(@Nullable Object buffer) {
        return buffer instanceof ByteBuffer bytes && bytes.order() != ByteOrder.nativeOrder();
    }

    public static MpiError ambiguousOrder(String name, Object arithmetic) {
        return new MpiError(
                ErrorClass.BUFFER,
                name + " is a ByteBuffer that is not in this machine's byte order, so " + arithmetic
                        + " cannot tell which numbers it holds; call order(ByteOrder.nativeOrder()) before filling it");
    }

    /** Whether the bytes below index 0 lie in what the buffer is a slice of. */
    private static boolean reachesBack(Object buffer, long offset, long count, Type type) {
        return !type.isContiguous() && offset + type.lowestByte(count) >= -Views.bytesBefore(buffer);
    }

    private static MpiError notStorage(String name, @Nullable Object buffer) {
        String what =
                buffer == null ? "null" : MpiError.withArticle(buffer.getClass().getSimpleName());
        return new MpiError(
                ErrorClass.BUFFER, name + " is " + what + ", but must be a primitive array or an NIO buffer");
    }

    private static MpiError wrongArray(String name, Object buffer, Type type) {
        return new MpiError(
                ErrorClass.TYPE,
                name + " is " + MpiError.withArticle(buffer.getClass().getSimpleName()) + ", but the type " + type
                        + " needs " + MpiError.withArticle(type.base().javaName() + "[]"));
    }

    private static MpiError tooShort(String name, Object buffer, long offset, long count, Type type) {
        if (count > type.maxCount()) {
            return new MpiError(
                    ErrorClass.COUNT,
                    "the count of " + name + " is " + count + ", but at most " + type.maxCount() + " " + type
                            + " can be addressed");
        }
        int kind = Storage.kindOf(buffer);
        int shift = Storage.shift(kind);
        long first = (offset + type.lowestByte(count)) >> shift;
        long last = (offset + type.highestByte(count) - 1) >> shift;
        String message = name + " has " + Storage.capacity(kind, buffer) + " elements, but a count of " + count + " "
                + type + " needs elements " + first + " to " + last;
        boolean direct = buffer instanceof Buffer nio && nio.isDirect();
        return direct ? new MpiError(ErrorClass.BUFFER, message) : new ArrayTooShort(message);
    }
}
