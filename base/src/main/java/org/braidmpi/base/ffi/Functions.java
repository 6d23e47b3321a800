package org.braidmpi.base.ffi;

import java.util.Arrays;

/** The functions of a C library, by their addresses. A stand-in for a library sees exactly what the real one would. */
public interface Functions {
    /** The address of an exported function, or 0 if there is none. */
    long find(String name);

    /**
     * Calls a function of up to six integers or pointers; it ignores those that it does not take. Cast the result if it
     * is a C int, which leaves the upper half undefined. {@code errno} is lost.
     */
    long call(long function, long a, long b, long c, long d, long e, long f);

    /** For calls that are not in a hurry. */
    default long call(long function, long... arguments) {
        long[] all = Arrays.copyOf(arguments, 6);
        return call(function, all[0], all[1], all[2], all[3], all[4], all[5]);
    }
}
