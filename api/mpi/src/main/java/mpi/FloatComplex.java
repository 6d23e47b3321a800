package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A live view of one {@link MPI#FLOAT_COMPLEX}: two floats, the real part first. Positions and limits are ignored. */
public final class FloatComplex {
    private final FloatBuffer parts;
    private final int real;

    private FloatComplex(FloatBuffer parts, int index) {
        this.parts = parts;
        real = Math.multiplyExact(2, index);
    }

    /** The first number in a buffer. */
    public static FloatComplex get(FloatBuffer buffer) {
        return get(buffer, 0);
    }

    /** Number {@code index} of a buffer. */
    public static FloatComplex get(FloatBuffer buffer, int index) {
        return new FloatComplex(buffer.duplicate().clear(), index);
    }

    /** The first number in an array. */
    public static FloatComplex get(float[] array) {
        return get(array, 0);
    }

    /** Number {@code index} of an array. */
    public static FloatComplex get(float[] array, int index) {
        return new FloatComplex(FloatBuffer.wrap(array), index);
    }

    /** The first number in a buffer of bytes, in the buffer's byte order. */
    public static FloatComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** Number {@code index} of a buffer of bytes, in the buffer's byte order. */
    public static FloatComplex get(ByteBuffer buffer, int index) {
        return new FloatComplex(buffer.duplicate().clear().order(buffer.order()).asFloatBuffer(), index);
    }

    /** Reads the real part. */
    public float getReal() {
        return parts.get(real);
    }

    /** Reads the imaginary part. */
    public float getImag() {
        return parts.get(real + 1);
    }

    /** Writes the real part. */
    public void putReal(float value) {
        parts.put(real, value);
    }

    /** Writes the imaginary part. */
    public void putImag(float value) {
        parts.put(real + 1, value);
    }

    /** The same memory as a buffer that starts at this number. */
    public FloatBuffer getBuffer() {
        return parts.slice(real, parts.capacity() - real);
    }
}
