package mpi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.stream.IntStream;

/** The kinds of storage in which a test passes ints. */
enum IntData {
    ARRAY,
    HEAP_SLICE,
    DIRECT,
    DIRECT_BYTES;

    Object of(int... values) {
        Object data = switch (this) {
            case ARRAY -> new int[values.length];
            case HEAP_SLICE -> MPI.slice(new int[values.length + 3], 3);
            case DIRECT -> MPI.newIntBuffer(values.length);
            case DIRECT_BYTES -> MPI.newByteBuffer(Integer.BYTES * values.length);
        };
        view(data).put(values);
        return data;
    }

    Object blank(int length) {
        return of(ints(length, i -> -1));
    }

    static int[] ints(int length, java.util.function.IntUnaryOperator value) {
        return IntStream.range(0, length).map(value).toArray();
    }

    /** Asserts that the storage starts with these values. */
    static void assertHolds(int[] expected, Object data) {
        int[] found = new int[expected.length];
        view(data).get(found);
        assertArrayEquals(expected, found);
    }

    private static IntBuffer view(Object data) {
        return data instanceof int[] array
                ? IntBuffer.wrap(array)
                : data instanceof ByteBuffer bytes
                        ? bytes.clear().asIntBuffer()
                        : ((IntBuffer) data).duplicate().clear();
    }
}
