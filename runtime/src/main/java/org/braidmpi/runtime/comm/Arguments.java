package org.braidmpi.runtime.comm;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/** Checks of plain arguments, with errors that name them. */
public final class Arguments {
    private Arguments() {}

    public static <T> T given(ErrorClass errorClass, String name, @Nullable T value) {
        if (value == null) {
            throw new MpiError(errorClass, name + " is null");
        }
        return value;
    }

    public static <T> T given(String name, @Nullable T value) {
        return given(ErrorClass.ARG, name, value);
    }

    public static void requireLength(String name, int length, int needed) {
        if (length < needed) {
            throw new MpiError(ErrorClass.ARG, name + " has " + length + " entries, but needs " + needed);
        }
    }

    /** An array with at least {@code needed} entries. */
    public static int[] entries(String name, int @Nullable [] array, int needed) {
        int[] entries = given(name, array);
        requireLength(name, entries.length, needed);
        return entries;
    }

    /** The error for a value outside 0 to {@code size - 1}; {@code owner} is, say, "the group has ranks". */
    public static MpiError outOfRange(ErrorClass errorClass, String name, long value, String owner, int size) {
        return new MpiError(
                errorClass,
                name + " is " + value + ", but " + (size == 0 ? "there are none" : owner + " 0 to " + (size - 1)));
    }

    /** The displacements of blocks that follow one another. */
    public static int[] starts(int[] counts) {
        int[] starts = new int[counts.length];
        for (int i = 1; i < counts.length; i++) {
            starts[i] = starts[i - 1] + counts[i - 1];
        }
        return starts;
    }
}
