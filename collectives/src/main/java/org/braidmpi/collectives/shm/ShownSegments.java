package org.braidmpi.collectives.shm;

import java.util.Objects;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.shm.Segment;
import org.braidmpi.datatype.shm.SegmentPool;
import org.jspecify.annotations.Nullable;

/**
 * The segments in which the ranks of a communicator keep large buffers, as far as the other ranks have mapped them. A
 * mapping can fail, if the file has been removed or the process has too many, and a reader cannot then ask for a copy.
 * So a writer first shows a segment in one of its slots, and relies on it only once every reader has signed for it.
 *
 * <p>A slot is two words: a ticket with the count of signatures in its low bits, and the segment's number.
 */
final class ShownSegments {
    static final int NONE = -1;

    private static final int COUNT_BITS = 16;
    private static final long COUNT_MASK = (1L << COUNT_BITS) - 1;

    private final SharedCollectiveSegment sharedSegment;
    private final Region memory;
    private final SegmentPool pool;
    private final @Nullable Segment[] shown = new Segment[SegmentLayout.SHOWN_SEGMENTS];

    /** For each writer and slot: the ticket last seen, and the mapping if that succeeded. */
    private final long[][] seenTickets;

    private final @Nullable Region[][] mapped;
    private long tickets;

    ShownSegments(SharedCollectiveSegment sharedSegment, SegmentPool pool) {
        this.sharedSegment = sharedSegment;
        this.pool = pool;
        memory = sharedSegment.memory();
        seenTickets = new long[sharedSegment.ranks()][SegmentLayout.SHOWN_SEGMENTS];
        mapped = new Region[sharedSegment.ranks()][SegmentLayout.SHOWN_SEGMENTS];
    }

    /** The slot of one of this rank's segments if all readers have mapped it; otherwise {@link #NONE}. */
    @SuppressWarnings("ReferenceEquality")
    int slotOf(Segment segment) {
        for (int slot = 0; slot < shown.length; slot++) {
            if (shown[slot] == segment) {
                return (memory.getLongAcquire(word(sharedSegment.rank(), slot)) & COUNT_MASK)
                                == sharedSegment.ranks() - 1
                        ? slot
                        : NONE;
            }
        }
        if (segment.name().length() <= SegmentLayout.LONGEST_NAME) {
            show(segment);
        }
        return NONE;
    }

    private void show(Segment segment) {
        if (tickets == 0) {
            // One name tells them all, which differ only in their numbers.
            int note = SegmentLayout.control(sharedSegment.rank()) + SegmentLayout.NOTE;
            memory.putInt(note + SegmentLayout.NOTE_NAME_LENGTH, segment.name().length());
            memory.chars()
                    .put(
                            (note + SegmentLayout.NOTE_NAME) / Character.BYTES,
                            segment.name().toCharArray());
        }
        int slot = (int) (tickets++ % shown.length);
        int word = word(sharedSegment.rank(), slot);
        shown[slot] = segment;
        // No reader can sign the old ticket after it has read the new number.
        memory.putLongVolatile(word, 0);
        memory.putLongVolatile(word + Long.BYTES, segment.number());
        memory.putLongRelease(word, tickets << COUNT_BITS);
    }

    /** Maps what the writer has newly shown, and signs for it. */
    void catchUp(int writer) {
        for (int slot = 0; slot < shown.length; slot++) {
            int word = word(writer, slot);
            long ticket = memory.getLongAcquire(word) >>> COUNT_BITS;
            if (ticket != seenTickets[writer][slot] && ticket != 0) {
                seenTickets[writer][slot] = ticket;
                mapped[writer][slot] = map(writer, memory.getLongVolatile(word + Long.BYTES));
                for (long seen;
                        mapped[writer][slot] != null
                                && (seen = memory.getLongVolatile(word)) >>> COUNT_BITS == ticket; ) {
                    if (memory.compareAndSetLong(word, seen, seen + 1)) {
                        break;
                    }
                }
            }
        }
    }

    /** The memory of a slot that its writer relies on. */
    Region region(int writer, int slot) {
        return Objects.requireNonNull(mapped[writer][slot]);
    }

    private @Nullable Region map(int writer, long number) {
        int note = SegmentLayout.control(writer) + SegmentLayout.NOTE;
        char[] name = new char[memory.getInt(note + SegmentLayout.NOTE_NAME_LENGTH)];
        memory.chars().get((note + SegmentLayout.NOTE_NAME) / Character.BYTES, name);
        try {
            return pool.neighbour(new String(name)).segment(number, false);
        } catch (Unavailable e) {
            return null;
        }
    }

    private static int word(int rank, int slot) {
        return SegmentLayout.control(rank) + SegmentLayout.SHOWN + 2 * Long.BYTES * slot;
    }
}
