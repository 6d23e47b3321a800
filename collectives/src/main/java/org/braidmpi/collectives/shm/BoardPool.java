package org.braidmpi.collectives.shm;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.memory.Region;
import org.braidmpi.core.settings.Settings;
import org.braidmpi.core.shm.SharedSegments;
import org.jspecify.annotations.Nullable;

/**
 * The segments of one rank's communicators. Rank 0 of a communicator provides its segment, within a budget, and uses it
 * for another once all ranks have left it. Mapped memory cannot be given back, so the others keep their mappings too.
 */
public final class BoardPool {
    /** Leaves room for other ranks' communicators, for windows and for other jobs. */
    private static final int SHARE_OF_FREE_SPACE = 8;

    /**
     * What the rings of one board share, down to {@link #MODEST_RING} each. A line is quicker to write again once it
     * has left its reader's second-level cache, so few ranks get long rings.
     */
    private static final int ALL_RINGS = 4 << 20;

    private static final int MODEST_RING = 256 << 10;

    private final SharedSegments segments;
    private final int largestRing;
    private final List<Lease> owned = new ArrayList<>();
    private long budget;

    /** A segment, and the communicator that has it. */
    public static final class Lease {
        private final SharedSegments.Segment segment;
        private int ranks;
        private int ringBytes;

        private Lease(SharedSegments.Segment segment) {
            this.segment = segment;
        }

        public String name() {
            return segment.name();
        }

        public int ringBytes() {
            return ringBytes;
        }

        /** The communicator will not use it after all. */
        public void cancel() {
            ranks = 0;
        }
    }

    public BoardPool(SharedSegments segments, Settings settings) {
        this.segments = segments;
        this.largestRing =
                Integer.highestOneBit(settings.get(BoardSettings.RING_BYTES).intValue());
        this.budget = settings.get(BoardSettings.BUDGET);
    }

    /** A segment with cleared control parts, or null if there is no room. */
    public @Nullable Lease lease(int ranks) {
        Lease lease = null;
        for (Lease old : owned) {
            int size = old.segment.region().size();
            if (CallHistory.allHaveGone(old.segment.region(), old.ranks)
                    && ringFor(size, ranks)
                            > (lease == null
                                    ? 0
                                    : ringFor(lease.segment.region().size(), ranks))) {
                lease = old;
            }
        }
        int fresh = lease != null && ringFor(lease.segment.region().size(), ranks) == ringFor(Long.MAX_VALUE, ranks)
                ? 0
                : ringFor(Math.min(budget / 2, segments.usableBytes() / SHARE_OF_FREE_SPACE), ranks);
        if (fresh > (lease == null ? 0 : ringFor(lease.segment.region().size(), ranks))) {
            Lease made = create(BoardLayout.segmentBytes(ranks, fresh));
            lease = made == null ? lease : made;
        }
        if (lease != null) {
            Region memory = lease.segment.region();
            lease.ranks = ranks;
            lease.ringBytes = ringFor(memory.size(), ranks);
            byte[] zeros = new byte[BoardLayout.CONTROL_BYTES];
            for (int rank = 0; rank < ranks; rank++) {
                memory.bytes().put(BoardLayout.control(rank), zeros);
            }
        }
        return lease;
    }

    /** The segment of that name, or null if it cannot be mapped. */
    public @Nullable Region attach(String name) {
        for (Lease lease : owned) {
            if (lease.name().equals(name)) {
                return lease.segment.region();
            }
        }
        try {
            return segments.attachForGood(name);
        } catch (Unavailable e) {
            return null;
        }
    }

    private @Nullable Lease create(int bytes) {
        try {
            Lease lease = new Lease(segments.create(bytes));
            budget -= bytes;
            owned.add(lease);
            return lease;
        } catch (Unavailable e) {
            return null;
        }
    }

    /** The largest ring that each rank can have in so many bytes, or 0. */
    private int ringFor(long bytes, int ranks) {
        long ring = Math.min(
                Math.min(largestRing, Math.max(MODEST_RING, ALL_RINGS / ranks)),
                bytes / ranks - BoardLayout.CONTROL_BYTES);
        return ring < BoardLayout.SMALLEST_RING ? 0 : Integer.highestOneBit((int) ring);
    }
}
