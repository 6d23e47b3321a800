package org.braidmpi.system.soak;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.SplittableRandom;
import mpi.Datatype;
import mpi.MPI;

/** The basic types that the soak moves. The model holds a value of any of them as a long. */
enum Element {
    BYTE(MPI.BYTE, byte.class, 1),
    SHORT(MPI.SHORT, short.class, 2),
    INT(MPI.INT, int.class, 4),
    LONG(MPI.LONG, long.class, 8),
    DOUBLE(MPI.DOUBLE, double.class, 8);

    final Datatype type;
    final int bytes;
    private final Class<?> component;

    Element(Datatype type, Class<?> component, int bytes) {
        this.type = type;
        this.component = component;
        this.bytes = bytes;
    }

    static Element any(SplittableRandom random) {
        return values()[random.nextInt(values().length)];
    }

    static Element anyNumber(SplittableRandom random) {
        return values()[random.nextInt(1, values().length)];
    }

    /** Value {@code index} of a stream. Doubles are whole numbers whose sums are exact in any order. */
    long value(long stream, long index) {
        long bits = (stream + index) * 0x9e37_79b9_7f4a_7c15L;
        bits = (bits ^ bits >>> 32) * 0xd6e8_feb8_6659_fd93L;
        return this == DOUBLE ? bits >> 20 : narrow(bits ^ bits >>> 32);
    }

    long narrow(long value) {
        int unused = Long.SIZE - Byte.SIZE * bytes;
        return value << unused >> unused;
    }

    /** The bits that memory holds for a value. */
    long bits(long value) {
        return this == DOUBLE ? Double.doubleToRawLongBits(value) : narrow(value);
    }

    Object newArray(int length) {
        return Array.newInstance(component, length);
    }

    Buffer wrap(Object array) {
        return switch (this) {
            case BYTE -> ByteBuffer.wrap((byte[]) array);
            case SHORT -> ShortBuffer.wrap((short[]) array);
            case INT -> IntBuffer.wrap((int[]) array);
            case LONG -> LongBuffer.wrap((long[]) array);
            case DOUBLE -> DoubleBuffer.wrap((double[]) array);
        };
    }

    Buffer view(ByteBuffer memory) {
        return switch (this) {
            case BYTE -> memory;
            case SHORT -> memory.asShortBuffer();
            case INT -> memory.asIntBuffer();
            case LONG -> memory.asLongBuffer();
            case DOUBLE -> memory.asDoubleBuffer();
        };
    }

    long load(Object array, int index) {
        return switch (this) {
            case BYTE -> ((byte[]) array)[index];
            case SHORT -> ((short[]) array)[index];
            case INT -> ((int[]) array)[index];
            case LONG -> ((long[]) array)[index];
            case DOUBLE -> Double.doubleToRawLongBits(((double[]) array)[index]);
        };
    }

    long load(ByteBuffer buffer, int index) {
        return switch (this) {
            case BYTE -> buffer.get(index);
            case SHORT -> buffer.getShort(bytes * index);
            case INT -> buffer.getInt(bytes * index);
            case LONG, DOUBLE -> buffer.getLong(bytes * index);
        };
    }

    void store(Object array, int index, long bits) {
        switch (this) {
            case BYTE -> ((byte[]) array)[index] = (byte) bits;
            case SHORT -> ((short[]) array)[index] = (short) bits;
            case INT -> ((int[]) array)[index] = (int) bits;
            case LONG -> ((long[]) array)[index] = bits;
            case DOUBLE -> ((double[]) array)[index] = Double.longBitsToDouble(bits);
        }
    }

    void store(ByteBuffer buffer, int index, long bits) {
        switch (this) {
            case BYTE -> buffer.put(index, (byte) bits);
            case SHORT -> buffer.putShort(bytes * index, (short) bits);
            case INT -> buffer.putInt(bytes * index, (int) bits);
            case LONG, DOUBLE -> buffer.putLong(bytes * index, bits);
        }
    }
}
