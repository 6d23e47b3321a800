package mpi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.lang.reflect.Array;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A kind of array, filled from small numbers so that one test serves all. A zero leaves the element as it is new. */
record Element(Datatype type, Class<?> component, IntFunction<Object> value) {
    static final List<Element> ALL = List.of(
            new Element(MPI.BYTE, byte.class, i -> (byte) i),
            new Element(MPI.CHAR, char.class, i -> (char) i),
            new Element(MPI.SHORT, short.class, i -> (short) i),
            new Element(MPI.BOOLEAN, boolean.class, i -> i % 3 != 0),
            new Element(MPI.INT, int.class, i -> i),
            new Element(MPI.LONG, long.class, i -> (long) i << 33),
            new Element(MPI.FLOAT, float.class, i -> i + 0.5f),
            new Element(MPI.DOUBLE, double.class, i -> i + 0.25),
            new Element(MPI.OBJECT, String.class, i -> "text " + i),
            new Element(
                    MPI.OBJECT,
                    double[].class,
                    i -> IntStream.range(i, i + (i % 4 == 1 ? 3000 : i % 4))
                            .asDoubleStream()
                            .toArray()));

    Object of(int... numbers) {
        Object array = blank(numbers.length);
        for (int i = 0; i < numbers.length; i++) {
            if (numbers[i] != 0) {
                Array.set(array, i, value.apply(numbers[i]));
            }
        }
        return array;
    }

    Object blank(int length) {
        return Array.newInstance(component, length);
    }

    void assertHolds(Object array, int... numbers) {
        assertArrayEquals(new Object[] {of(numbers)}, new Object[] {array}, component::getSimpleName);
    }
}
