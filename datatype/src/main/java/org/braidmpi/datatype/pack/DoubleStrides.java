package org.braidmpi.datatype.pack;

/**
 * Copies between evenly spaced blocks of up to four doubles and packed ones. Each length has a loop of its own: with a
 * constant step on the packed side the compiler unrolls it and drops that side's checks, which halves the time.
 */
final class DoubleStrides {
    private DoubleStrides() {}

    static void gather(double[] from, int at, int stride, double[] packed, int slot, int block, int count) {
        int end = slot + block * count;
        switch (block) {
            case 1 -> {
                for (int p = slot, s = at; p < end; p++, s += stride) {
                    packed[p] = from[s];
                }
            }
            case 2 -> {
                for (int p = slot, s = at; p < end; p += 2, s += stride) {
                    packed[p] = from[s];
                    packed[p + 1] = from[s + 1];
                }
            }
            case 3 -> {
                for (int p = slot, s = at; p < end; p += 3, s += stride) {
                    packed[p] = from[s];
                    packed[p + 1] = from[s + 1];
                    packed[p + 2] = from[s + 2];
                }
            }
            default -> {
                for (int p = slot, s = at; p < end; p += 4, s += stride) {
                    packed[p] = from[s];
                    packed[p + 1] = from[s + 1];
                    packed[p + 2] = from[s + 2];
                    packed[p + 3] = from[s + 3];
                }
            }
        }
    }

    static void scatter(double[] packed, int slot, double[] to, int at, int stride, int block, int count) {
        int end = slot + block * count;
        switch (block) {
            case 1 -> {
                for (int p = slot, s = at; p < end; p++, s += stride) {
                    to[s] = packed[p];
                }
            }
            case 2 -> {
                for (int p = slot, s = at; p < end; p += 2, s += stride) {
                    to[s] = packed[p];
                    to[s + 1] = packed[p + 1];
                }
            }
            case 3 -> {
                for (int p = slot, s = at; p < end; p += 3, s += stride) {
                    to[s] = packed[p];
                    to[s + 1] = packed[p + 1];
                    to[s + 2] = packed[p + 2];
                }
            }
            default -> {
                for (int p = slot, s = at; p < end; p += 4, s += stride) {
                    to[s] = packed[p];
                    to[s + 1] = packed[p + 1];
                    to[s + 2] = packed[p + 2];
                    to[s + 3] = packed[p + 3];
                }
            }
        }
    }
}
