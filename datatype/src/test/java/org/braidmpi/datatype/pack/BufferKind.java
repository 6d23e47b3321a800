package org.braidmpi.datatype.pack;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.braidmpi.datatype.type.Type;

/** Every sort of storage that a user can pass, made from given bytes and read back without the code under test. */
record BufferKind(Type element, Holder holder) {
    enum Holder {
        ARRAY,
        HEAP_SLICE,
        READ_ONLY_HEAP,
        DIRECT,
        DIRECT_SWAPPED,
        VIEW_OF_HEAP,
        SWAPPED_VIEW_OF_HEAP,
        READ_ONLY_DIRECT
    }

    /** A user's storage, and how to see its bytes now. */
    record Made(Object storage, Supplier<byte[]> bytes) {}

    static List<BufferKind> all() {
        List<BufferKind> all = new ArrayList<>(List.of(new BufferKind(Type.BOOLEAN, Holder.ARRAY)));
        for (Type type : List.of(Type.BYTE, Type.CHAR, Type.SHORT, Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE)) {
            for (Holder holder : Holder.values()) {
                all.add(new BufferKind(type, holder));
            }
        }
        return all;
    }

    boolean isWritable() {
        return holder != Holder.READ_ONLY_HEAP && holder != Holder.READ_ONLY_DIRECT;
    }

    byte[] randomBytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        for (int i = 0; element == Type.BOOLEAN && i < length; i++) {
            bytes[i] &= 1;
        }
        return bytes;
    }

    /** The length must be a multiple of 8. */
    Made holding(byte[] bytes) {
        int lead = holder == Holder.ARRAY ? 0 : 8;
        int width = (int) element.size();
        if (holder == Holder.ARRAY || holder == Holder.HEAP_SLICE || holder == Holder.READ_ONLY_HEAP) {
            Object array = toArray(ByteBuffer.allocate(lead + bytes.length)
                    .order(ByteOrder.nativeOrder())
                    .put(lead, bytes));
            Object storage = lead == 0 ? array : guard(wrap(array).slice(lead / width, bytes.length / width));
            return new Made(
                    storage, () -> Arrays.copyOfRange(toBytes(array, lead + bytes.length), lead, lead + bytes.length));
        }
        boolean heap = holder == Holder.VIEW_OF_HEAP || holder == Holder.SWAPPED_VIEW_OF_HEAP;
        boolean swapped = holder == Holder.DIRECT_SWAPPED || holder == Holder.SWAPPED_VIEW_OF_HEAP;
        ByteBuffer memory = (heap ? ByteBuffer.allocate(bytes.length) : ByteBuffer.allocateDirect(bytes.length))
                .put(0, swapped ? reversed(bytes, width) : bytes);
        boolean big = swapped == (ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN);
        return new Made(
                guard(view(memory.duplicate().order(big ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN))), () -> {
                    byte[] now = new byte[bytes.length];
                    memory.get(0, now);
                    return swapped ? reversed(now, width) : now;
                });
    }

    /** The same values in the other byte order. */
    private static byte[] reversed(byte[] bytes, int width) {
        byte[] other = new byte[bytes.length];
        IntStream.range(0, bytes.length).forEach(i -> other[i] = bytes[i ^ (width - 1)]);
        return other;
    }

    private Buffer guard(Buffer buffer) {
        if (isWritable()) {
            return buffer;
        }
        return switch (element.base()) {
            case CHAR -> ((CharBuffer) buffer).asReadOnlyBuffer();
            case SHORT -> ((ShortBuffer) buffer).asReadOnlyBuffer();
            case INT -> ((IntBuffer) buffer).asReadOnlyBuffer();
            case LONG -> ((LongBuffer) buffer).asReadOnlyBuffer();
            case FLOAT -> ((FloatBuffer) buffer).asReadOnlyBuffer();
            case DOUBLE -> ((DoubleBuffer) buffer).asReadOnlyBuffer();
            default -> ((ByteBuffer) buffer).asReadOnlyBuffer();
        };
    }

    private Buffer view(ByteBuffer bytes) {
        return switch (element.base()) {
            case CHAR -> bytes.asCharBuffer();
            case SHORT -> bytes.asShortBuffer();
            case INT -> bytes.asIntBuffer();
            case LONG -> bytes.asLongBuffer();
            case FLOAT -> bytes.asFloatBuffer();
            case DOUBLE -> bytes.asDoubleBuffer();
            default -> bytes;
        };
    }

    private Buffer wrap(Object array) {
        return switch (element.base()) {
            case CHAR -> CharBuffer.wrap((char[]) array);
            case SHORT -> ShortBuffer.wrap((short[]) array);
            case INT -> IntBuffer.wrap((int[]) array);
            case LONG -> LongBuffer.wrap((long[]) array);
            case FLOAT -> FloatBuffer.wrap((float[]) array);
            case DOUBLE -> DoubleBuffer.wrap((double[]) array);
            default -> ByteBuffer.wrap((byte[]) array);
        };
    }

    private Object toArray(ByteBuffer bytes) {
        int count = bytes.capacity() / (int) element.size();
        return switch (element.base()) {
            case BYTE -> bytes.array();
            case CHAR -> CharBuffer.allocate(count).put(bytes.asCharBuffer()).array();
            case SHORT -> ShortBuffer.allocate(count).put(bytes.asShortBuffer()).array();
            case INT -> IntBuffer.allocate(count).put(bytes.asIntBuffer()).array();
            case LONG -> LongBuffer.allocate(count).put(bytes.asLongBuffer()).array();
            case FLOAT -> FloatBuffer.allocate(count).put(bytes.asFloatBuffer()).array();
            case DOUBLE ->
                DoubleBuffer.allocate(count).put(bytes.asDoubleBuffer()).array();
            case BOOLEAN -> {
                boolean[] flags = new boolean[count];
                IntStream.range(0, count).forEach(i -> flags[i] = bytes.get(i) != 0);
                yield flags;
            }
        };
    }

    private byte[] toBytes(Object array, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length).order(ByteOrder.nativeOrder());
        switch (element.base()) {
            case BYTE -> bytes.put((byte[]) array);
            case CHAR -> bytes.asCharBuffer().put((char[]) array);
            case SHORT -> bytes.asShortBuffer().put((short[]) array);
            case INT -> bytes.asIntBuffer().put((int[]) array);
            case LONG -> bytes.asLongBuffer().put((long[]) array);
            case FLOAT -> bytes.asFloatBuffer().put((float[]) array);
            case DOUBLE -> bytes.asDoubleBuffer().put((double[]) array);
            case BOOLEAN -> IntStream.range(0, length).forEach(i -> bytes.put((byte) (((boolean[]) array)[i] ? 1 : 0)));
        }
        return bytes.array();
    }
}
