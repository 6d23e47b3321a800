package org.braidmpi.core.datatype;

import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;

/** Arithmetic on sizes and displacements. The limit leaves room to add a few of them without a further check. */
final class Limit {
    static final long MOST = 1L << 60;

    private Limit() {}

    static long sum(long a, long b) {
        return check(check(a) + check(b));
    }

    static long product(long a, long b) {
        long low = a * b;
        if (Math.multiplyHigh(a, b) != low >> 63) {
            throw tooLarge(a + " * " + b);
        }
        return check(low);
    }

    static long check(long bytes) {
        if (bytes > MOST || bytes < -MOST) {
            throw tooLarge(String.valueOf(bytes));
        }
        return bytes;
    }

    private static MpiError tooLarge(String bytes) {
        return new MpiError(
                ErrorClass.ARG,
                "the datatype needs a size or displacement of " + bytes + " bytes, but the limit is 2^60");
    }
}
