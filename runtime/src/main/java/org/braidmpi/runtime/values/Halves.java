package org.braidmpi.runtime.values;

/**
 * The two 16-bit formats of real numbers, which Java 17 cannot convert. Rounding is to the nearest, and ties to even.
 */
final class Halves {
    private static final int SIGN = 0x8000;
    private static final int INFINITY = 0x7c00;

    /** Between the exponents of a float and a float16. */
    private static final int BIAS = 127 - 15;

    private Halves() {}

    static float ofFloat16(short bits) {
        int rest = bits & ~SIGN & 0xffff;
        float size = rest >= INFINITY
                ? Float.intBitsToFloat(0x7f80_0000 | rest << 13)
                : rest < 0x400 ? rest * 0x1p-24f : Float.intBitsToFloat((rest << 13) + (BIAS << 23));
        return bits < 0 ? -size : size;
    }

    static short toFloat16(float value) {
        int sign = Float.floatToRawIntBits(value) >>> 16 & SIGN;
        float size = Math.abs(value);
        if (Float.isNaN(size)) {
            return 0x7e00;
        } else if (size >= 65520f) {
            return (short) (sign | INFINITY);
        } else if (size < 0x1p-14f) {
            return (short) (sign | (int) Math.rint(size * 0x1p24f));
        }
        return (short) (sign | rounded(Float.floatToRawIntBits(size) - (BIAS << 23), 13));
    }

    static float ofBfloat16(short bits) {
        return Float.intBitsToFloat(bits << 16);
    }

    static short toBfloat16(float value) {
        return Float.isNaN(value) ? 0x7fc0 : (short) rounded(Float.floatToRawIntBits(value), 16);
    }

    private static int rounded(int bits, int dropped) {
        return (bits + (1 << (dropped - 1)) - 1 + (bits >>> dropped & 1)) >>> dropped;
    }
}
