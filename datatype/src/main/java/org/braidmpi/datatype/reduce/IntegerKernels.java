package org.braidmpi.datatype.reduce;

/**
 * The loops for integers. Both arrays take the same index, because C2 vectorises nothing else. The rarer operations
 * share one scalar loop.
 */
final class IntegerKernels {
    private IntegerKernels() {}

    static void apply(Operator op, int[] in, int[] inOut, int from, int to) {
        switch (op) {
            case SUM -> {
                for (int i = from; i < to; i++) {
                    inOut[i] += in[i];
                }
            }
            case MAX -> {
                for (int i = from; i < to; i++) {
                    inOut[i] = Math.max(in[i], inOut[i]);
                }
            }
            case MIN -> {
                for (int i = from; i < to; i++) {
                    inOut[i] = Math.min(in[i], inOut[i]);
                }
            }
            case BAND -> {
                for (int i = from; i < to; i++) {
                    inOut[i] &= in[i];
                }
            }
            case BOR -> {
                for (int i = from; i < to; i++) {
                    inOut[i] |= in[i];
                }
            }
            case BXOR -> {
                for (int i = from; i < to; i++) {
                    inOut[i] ^= in[i];
                }
            }
            default -> {
                for (int i = from; i < to; i++) {
                    inOut[i] = (int) apply(op, in[i], inOut[i]);
                }
            }
        }
    }

    static void apply(Operator op, long[] in, long[] inOut, int from, int to) {
        switch (op) {
            case SUM -> {
                for (int i = from; i < to; i++) {
                    inOut[i] += in[i];
                }
            }
            case MAX -> {
                for (int i = from; i < to; i++) {
                    inOut[i] = Math.max(in[i], inOut[i]);
                }
            }
            case MIN -> {
                for (int i = from; i < to; i++) {
                    inOut[i] = Math.min(in[i], inOut[i]);
                }
            }
            case BAND -> {
                for (int i = from; i < to; i++) {
                    inOut[i] &= in[i];
                }
            }
            case BOR -> {
                for (int i = from; i < to; i++) {
                    inOut[i] |= in[i];
                }
            }
            case BXOR -> {
                for (int i = from; i < to; i++) {
                    inOut[i] ^= in[i];
                }
            }
            default -> {
                for (int i = from; i < to; i++) {
                    inOut[i] = apply(op, in[i], inOut[i]);
                }
            }
        }
    }

    @SuppressWarnings("NarrowingCompoundAssignment") // sums wrap round, as in C
    static void apply(Operator op, short[] in, short[] inOut, int from, int to) {
        switch (op) {
            case SUM -> {
                for (int i = from; i < to; i++) {
                    inOut[i] += in[i];
                }
            }
            case BAND -> {
                for (int i = from; i < to; i++) {
                    inOut[i] &= in[i];
                }
            }
            case BOR -> {
                for (int i = from; i < to; i++) {
                    inOut[i] |= in[i];
                }
            }
            case BXOR -> {
                for (int i = from; i < to; i++) {
                    inOut[i] ^= in[i];
                }
            }
            default -> {
                for (int i = from; i < to; i++) {
                    inOut[i] = (short) apply(op, in[i], inOut[i]);
                }
            }
        }
    }

    @SuppressWarnings("NarrowingCompoundAssignment") // sums wrap round, as in C
    static void apply(Operator op, char[] in, char[] inOut, int from, int to) {
        switch (op) {
            case SUM -> {
                for (int i = from; i < to; i++) {
                    inOut[i] += in[i];
                }
            }
            default -> {
                for (int i = from; i < to; i++) {
                    inOut[i] = (char) apply(op, in[i], inOut[i]);
                }
            }
        }
    }

    /** {@code mask} is 0xff for unsigned bytes and -1 for signed ones. */
    @SuppressWarnings("NarrowingCompoundAssignment") // sums wrap round, as in C
    static void apply(Operator op, int mask, byte[] in, byte[] inOut, int from, int to) {
        switch (op) {
            case SUM -> {
                for (int i = from; i < to; i++) {
                    inOut[i] += in[i];
                }
            }
            case BAND -> {
                for (int i = from; i < to; i++) {
                    inOut[i] &= in[i];
                }
            }
            case BOR -> {
                for (int i = from; i < to; i++) {
                    inOut[i] |= in[i];
                }
            }
            case BXOR -> {
                for (int i = from; i < to; i++) {
                    inOut[i] ^= in[i];
                }
            }
            case MAX -> {
                for (int i = from; i < to; i++) {
                    inOut[i] = (byte) Math.max(in[i] & mask, inOut[i] & mask);
                }
            }
            case MIN -> {
                for (int i = from; i < to; i++) {
                    inOut[i] = (byte) Math.min(in[i] & mask, inOut[i] & mask);
                }
            }
            default -> {
                for (int i = from; i < to; i++) {
                    inOut[i] = (byte) apply(op, in[i], inOut[i]);
                }
            }
        }
    }

    static long apply(Operator op, long a, long b) {
        return switch (op) {
            case SUM -> a + b;
            case PROD -> a * b;
            case MAX -> Math.max(a, b);
            case MIN -> Math.min(a, b);
            case BAND -> a & b;
            case BOR -> a | b;
            case BXOR -> a ^ b;
            case LAND -> a != 0 && b != 0 ? 1 : 0;
            case LOR -> a != 0 || b != 0 ? 1 : 0;
            case LXOR -> (a != 0) != (b != 0) ? 1 : 0;
            default -> throw new IllegalArgumentException(op + " is no operation on integers");
        };
    }
}
