package org.braidmpi.datatype.type;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;

/** Arithmetic on sizes and displacements. The limit leaves room to add a few of them without a further check. */
final class SizeArithmetic {
    static final long MOST = 1L << 60;

    private SizeArithmetic() {}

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
