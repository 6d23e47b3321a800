package org.braidmpi;

import java.util.Arrays;
import org.braidmpi.runtime.values.Part;
import org.jspecify.annotations.Nullable;

/**
 * A part of an array, a list, a buffer or a segment, which is not copied. It can be sent, and given to any call whose
 * name ends in {@code Into}. It arrives as an array of the elements. Bounds are checked in the call that uses it.
 */
public final class Slice extends Part {
    private static final long[] NO_BOUNDS = {};

    Slice(@Nullable Object whole, long[] from, long[] to, @Nullable Class<?> element, boolean flat) {
        super(whole, from, to, element, flat);
    }

    /** The elements, or of a nested array the rows, from {@code from} to just before {@code to}. */
    public static Slice of(Object memory, long from, long to) {
        return new Slice(memory, new long[] {from}, new long[] {to}, null, false);
    }

    /**
     * A {@code MemorySegment} as numbers of a primitive type, such as {@code double.class}. Without this it is bytes.
     */
    public static Slice of(Object segment, Class<?> element) {
        return new Slice(segment, NO_BOUNDS, NO_BOUNDS, element, false);
    }

    /** One row of a nested array of primitives. It arrives as a flat array. */
    public static Slice row(Object[] matrix, int row) {
        return new Slice(matrix, new long[] {row}, new long[] {row + 1L}, null, true);
    }

    /** One column of a nested array of primitives. It arrives as a flat array. */
    public static Slice column(Object[] matrix, int column) {
        return new Slice(matrix, new long[] {0, column}, new long[] {TO_THE_END, column + 1L}, null, true);
    }

    /** A box of a nested array of primitives, from one corner to just before the other in each dimension. */
    public static Slice box(Object array, int[] from, int[] to) {
        return new Slice(
                array,
                Arrays.stream(from).asLongStream().toArray(),
                Arrays.stream(to).asLongStream().toArray(),
                null,
                false);
    }

    Slice in(@Nullable Object array) {
        setWhole(array);
        return this;
    }
}
