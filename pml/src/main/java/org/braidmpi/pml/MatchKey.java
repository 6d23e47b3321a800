package org.braidmpi.pml;

/** A source rank (24 bits) and a tag (40 bits) in one word. A wildcard is all ones in its field. */
public final class MatchKey {
    public static final int ANY = -1;
    public static final int TAG_BITS = 40;

    static final int ANY_TAG_BIT = 1;
    static final int ANY_SOURCE_BIT = 2;
    static final int PATTERNS = 4;

    private static final long TAG_MASK = (1L << TAG_BITS) - 1;

    private MatchKey() {}

    /** Either may be {@link #ANY} in a receive or a probe. */
    public static long of(int source, long tag) {
        return (long) source << TAG_BITS | (tag & TAG_MASK);
    }

    /**
     * A program's tags leave eight bits free, in which a message to a communicator's own context says what it holds.
     * Matching never sees this label. 0 says nothing.
     */
    public static long labelled(long key, int label) {
        return key | (long) label << Integer.SIZE;
    }

    static int label(long context, long labelledKey) {
        return (context & 3) == 0 ? (int) (labelledKey >>> Integer.SIZE) & 0xff : 0;
    }

    static long unlabelled(long labelledKey, int label) {
        return labelledKey ^ (long) label << Integer.SIZE;
    }

    public static int source(long key) {
        return key < 0 && (key | TAG_MASK) == -1 ? ANY : (int) (key >>> TAG_BITS);
    }

    public static long tag(long key) {
        return (key & TAG_MASK) == TAG_MASK ? ANY : key & TAG_MASK;
    }

    /** Which fields are wildcards, from 0 to 3. */
    static int pattern(long key) {
        return ((key & TAG_MASK) == TAG_MASK ? ANY_TAG_BIT : 0) | ((key | TAG_MASK) == -1 ? ANY_SOURCE_BIT : 0);
    }

    /** The key with which a receive of this pattern would ask for the message. */
    static long widen(long key, int pattern) {
        return key | ((pattern & ANY_TAG_BIT) != 0 ? TAG_MASK : 0) | ((pattern & ANY_SOURCE_BIT) != 0 ? ~TAG_MASK : 0);
    }

    static boolean matches(long wanted, long key) {
        return wanted == key || wanted == widen(key, pattern(wanted));
    }
}
