package org.braidmpi.datatype.reduce;

/** The loops for real and complex numbers. Both arrays take the same index, because C2 vectorises nothing else. */
final class FloatingKernels {
    private FloatingKernels() {}

    static void apply(Operator op, double[] in, double[] inOut, int from, int to) {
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
            default -> {
                for (int i = from; i < to; i++) {
                    inOut[i] *= in[i];
                }
            }
        }
    }

    static double apply(Operator op, double a, double b) {
        return switch (op) {
            case SUM -> a + b;
            case MAX -> Math.max(a, b);
            case MIN -> Math.min(a, b);
            default -> a * b;
        };
    }

    static void multiplyComplex(double[] in, double[] inOut, int from, int to) {
        for (int i = from; i < to; i += 2) {
            double real = in[i] * inOut[i] - in[i + 1] * inOut[i + 1];
            inOut[i + 1] = in[i] * inOut[i + 1] + in[i + 1] * inOut[i];
            inOut[i] = real;
        }
    }

    static void apply(Operator op, float[] in, float[] inOut, int from, int to) {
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
            default -> {
                for (int i = from; i < to; i++) {
                    inOut[i] *= in[i];
                }
            }
        }
    }

    static float apply(Operator op, float a, float b) {
        return switch (op) {
            case SUM -> a + b;
            case MAX -> Math.max(a, b);
            case MIN -> Math.min(a, b);
            default -> a * b;
        };
    }

    static void multiplyComplex(float[] in, float[] inOut, int from, int to) {
        for (int i = from; i < to; i += 2) {
            float real = in[i] * inOut[i] - in[i + 1] * inOut[i + 1];
            inOut[i + 1] = in[i] * inOut[i + 1] + in[i + 1] * inOut[i];
            inOut[i] = real;
        }
    }
}
