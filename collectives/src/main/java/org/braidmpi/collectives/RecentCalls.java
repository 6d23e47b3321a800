package org.braidmpi.collectives;

import org.braidmpi.collectives.call.CollectiveTag;

/** The latest collectives of a rank, so that a message that none of them took can be held against the call it met. */
public final class RecentCalls {
    /** This rank has made no call in that place, or made it too long ago. */
    public static final long UNKNOWN = -1;

    /** Nothing can be concluded, as when the call failed its checks here and the others' data is rightly left over. */
    public static final long SKIPPED = -2;

    private static final int CALLS = 1024;

    private final long[] contextsAndTags = new long[2 * CALLS];
    private int next;

    void add(long context, long tag) {
        contextsAndTags[next] = context;
        contextsAndTags[next + 1] = tag;
        next = (next + 2) & (2 * CALLS - 1);
    }

    void markLatestSkipped() {
        contextsAndTags[(next - 1) & (2 * CALLS - 1)] |= Long.MIN_VALUE;
    }

    /** The tag of this rank's call in the same place as the one with {@code otherTag}. */
    public long tagOf(long context, long otherTag) {
        for (int age = 1; age <= CALLS; age++) {
            int at = (next - 2 * age) & (2 * CALLS - 1);
            long tag = contextsAndTags[at + 1];
            if (contextsAndTags[at] == context && CollectiveTag.sequence(tag) == CollectiveTag.sequence(otherTag)) {
                return tag < 0 ? SKIPPED : tag;
            }
        }
        return UNKNOWN;
    }
}
