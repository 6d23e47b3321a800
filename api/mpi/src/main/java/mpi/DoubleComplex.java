package mpi;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;

/**
 * A live view of one {@link MPI#DOUBLE_COMPLEX}: two doubles, the real part first. Positions and limits are ignored.
 */
public final class DoubleComplex {
    private final DoubleBuffer parts;
    private final int real;

    private DoubleComplex(DoubleBuffer parts, int index) {
        this.parts = parts;
        real = Math.multiplyExact(2, index);
    }

    /** The first number in a buffer. */
    public static DoubleComplex get(DoubleBuffer buffer) {
        return get(buffer, 0);
    }

    /** Number {@code index} of a buffer. */
    public static DoubleComplex get(DoubleBuffer buffer, int index) {
        return new DoubleComplex(buffer.duplicate().clear(), index);
    }

    /** The first number in an array. */
    public static DoubleComplex get(double[] array) {
        return get(array, 0);
    }

    /** Number {@code index} of an array. */
    public static DoubleComplex get(double[] array, int index) {
        return new DoubleComplex(DoubleBuffer.wrap(array), index);
    }

    /** The first number in a buffer of bytes, in the buffer's byte order. */
    public static DoubleComplex get(ByteBuffer buffer) {
        return get(buffer, 0);
    }

    /** Number {@code index} of a buffer of bytes, in the buffer's byte order. */
    public static DoubleComplex get(ByteBuffer buffer, int index) {
        return new DoubleComplex(
                buffer.duplicate().clear().order(buffer.order()).asDoubleBuffer(), index);
    }

    /** Reads the real part. */
    public double getReal() {
        return parts.get(real);
    }

    /** Reads the imaginary part. */
    public double getImag() {
        return parts.get(real + 1);
    }

    /** Writes the real part. */
    public void putReal(double value) {
        parts.put(real, value);
    }

    /** Writes the imaginary part. */
    public void putImag(double value) {
        parts.put(real + 1, value);
    }

    /** The same memory as a buffer that starts at this number. */
    public DoubleBuffer getBuffer() {
        return parts.slice(real, parts.capacity() - real);
    }
}
