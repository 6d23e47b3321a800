package org.braidmpi.btl.sm;

/**
 * The layout of one rank's segment, which holds everything that the rank sends.
 *
 * <pre>
 * segment:  sleep flag | one ring for each neighbour | chunks, lent to any ring
 * ring:     slots consumed (the only line that the receiver writes) | slots | data
 * slot:     control word | h0 | h1 | h2 | a short payload, or the offset of a longer one
 * control:  kind (32 bits) | length (30) | lap (2)
 * </pre>
 *
 * A slot is one cache line, so a short message and the news of it arrive together. Payload never lands on a control
 * word, so old bytes cannot pass for a message and nothing has to be cleared.
 *
 * @param slots in each ring, a power of two
 */
public record RingLayout(int rings, int slots, int dataBytes, int chunks, int chunkBytes) {
    /** Two cache lines, because processors fetch them in pairs. */
    static final int PADDING = 128;

    static final int LINE = 64;
    static final int SLEEP_FLAG = 0;
    static final int H0 = 8;
    static final int H1 = 16;
    static final int H2 = 24;
    static final int PAYLOAD = 32;
    static final int INLINE_BYTES = LINE - PAYLOAD;
    static final int LAP_MASK = 3;
    static final int SMALLEST_RING = 2 << 10;

    private static final int LARGEST_RING = 256 << 10;

    /** The best layout within about {@code budget} bytes, but never less than the smallest rings. */
    public static RingLayout within(long budget, int rings, int chunkBytes) {
        int ring = Integer.highestOneBit((int) Math.max(SMALLEST_RING, Math.min(LARGEST_RING, budget / 2 / rings)));
        int slots = ring / 4 / LINE;
        int chunk = chunkBytes & -LINE;
        long spare = budget - PADDING - (long) ring * rings;
        return new RingLayout(rings, slots, ring - PADDING - slots * LINE, (int) Math.max(0, spare / chunk), chunk);
    }

    public int totalBytes() {
        return chunkOffset(chunks);
    }

    int ringOffset(int ring) {
        return PADDING + ring * (PADDING + slots * LINE + dataBytes);
    }

    int slotsOffset(int ring) {
        return ringOffset(ring) + PADDING;
    }

    int dataOffset(int ring) {
        return slotsOffset(ring) + slots * LINE;
    }

    int chunkOffset(int chunk) {
        return ringOffset(rings) + chunk * chunkBytes;
    }

    /**
     * A quarter of the data. The receiver reports after each such amount, so with what it has not reported, the gap at
     * a wrap and the fragment itself, there is always room once it has caught up.
     */
    int largestInRing() {
        return (dataBytes / 4) & -LINE;
    }

    static long control(int kind, int length, int lap) {
        return (long) kind << 32 | (long) length << 2 | lap;
    }

    static int roundToLine(int bytes) {
        return (bytes + LINE - 1) & -LINE;
    }
}
