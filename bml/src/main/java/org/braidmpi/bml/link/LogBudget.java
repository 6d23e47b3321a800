package org.braidmpi.bml.link;

/** The memory that all a rank's {@link SendLog}s may hold. */
final class LogBudget {
    /** More than the sockets of one pair buffer, so that the log does not slow a stream. */
    private static final long MOST_FOR_A_PEER = 8 << 20;

    /** Above this, pages would leave the cache before they are used again. */
    private static final long MOST_UNACKNOWLEDGED = 512 << 10;

    private static final long SMALLEST_SHARE = 16 << 10;

    private final long limit;
    private final long share;
    private long held;

    LogBudget(long limit, int peers) {
        this.limit = limit;
        share = Math.min(MOST_FOR_A_PEER, Math.max(SMALLEST_SHARE, limit / Math.max(1, peers)));
    }

    /** Each peer may always have its share, so that it never waits for another. */
    boolean hasRoom(long heldForPeer) {
        return heldForPeer < share || (heldForPeer < MOST_FOR_A_PEER && held < limit);
    }

    void count(long bytes) {
        held += bytes;
    }

    /** A receiver acknowledges unasked after so many bytes. */
    long acknowledgeAfter() {
        return Math.min(MOST_UNACKNOWLEDGED, share / 2);
    }
}
