package org.braidmpi.runtime.comm;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.braidmpi.datatype.type.Primitive;

/** Copies between a buffer, from index 0 to its limit, and an array of a primitive type, for users' reductions. */
public final class BaseArrays {
    private BaseArrays() {}

    public static Object read(ByteBuffer from, Primitive base) {
        ByteBuffer bytes = whole(from);
        int length = bytes.limit() / base.width();
        return switch (base) {
            case BYTE -> ByteBuffer.allocate(length).put(bytes).array();
            case CHAR -> CharBuffer.allocate(length).put(bytes.asCharBuffer()).array();
            case SHORT ->
                ShortBuffer.allocate(length).put(bytes.asShortBuffer()).array();
            case INT -> IntBuffer.allocate(length).put(bytes.asIntBuffer()).array();
            case LONG -> LongBuffer.allocate(length).put(bytes.asLongBuffer()).array();
            case FLOAT ->
                FloatBuffer.allocate(length).put(bytes.asFloatBuffer()).array();
            case DOUBLE ->
                DoubleBuffer.allocate(length).put(bytes.asDoubleBuffer()).array();
            case BOOLEAN -> {
                boolean[] flags = new boolean[length];
                for (int i = 0; i < length; i++) {
                    flags[i] = bytes.get(i) != 0;
                }
                yield flags;
            }
        };
    }

    public static void write(Object array, ByteBuffer to, Primitive base) {
        ByteBuffer bytes = whole(to);
        switch (base) {
            case BYTE -> bytes.put((byte[]) array);
            case CHAR -> bytes.asCharBuffer().put((char[]) array);
            case SHORT -> bytes.asShortBuffer().put((short[]) array);
            case INT -> bytes.asIntBuffer().put((int[]) array);
            case LONG -> bytes.asLongBuffer().put((long[]) array);
            case FLOAT -> bytes.asFloatBuffer().put((float[]) array);
            case DOUBLE -> bytes.asDoubleBuffer().put((double[]) array);
            case BOOLEAN -> {
                for (boolean flag : (boolean[]) array) {
                    bytes.put((byte) (flag ? 1 : 0));
                }
            }
        }
    }

    private static ByteBuffer whole(ByteBuffer buffer) {
        return buffer.slice(0, buffer.limit()).order(ByteOrder.nativeOrder());
    }
}
