package org.braidmpi.collectives.call;

/**
 * Where some packed bytes lie, as one {@code long} to which a number of bytes may be added. Algorithms see only packed
 * bytes, which is why ranks may lay their data out differently.
 *
 * <pre>
 * bit 63  62 61      42 41        0
 *    | area |  block   |  offset  |
 * </pre>
 */
public final class Place {
    public static final long SEND = 0;
    public static final long RECEIVE = 1L << 62;
    public static final long TEMPORARY = 2L << 62;
    /** For a result that this rank does not keep. */
    public static final long NOWHERE = 3L << 62;

    private static final int BLOCK_SHIFT = 42;

    private Place() {}

    public static long area(long place) {
        return place & NOWHERE;
    }

    public static long offset(long place) {
        return place & ((1L << BLOCK_SHIFT) - 1);
    }

    static long ofBlock(long area, int block) {
        return area | (long) block << BLOCK_SHIFT;
    }

    static int block(long place) {
        return (int) ((place & ~NOWHERE) >>> BLOCK_SHIFT);
    }
}
