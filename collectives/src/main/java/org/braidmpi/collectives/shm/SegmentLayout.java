package org.braidmpi.collectives.shm;

/**
 * Where things lie in a communicator's segment. Each rank has an outbox that only it writes, so no record needs an
 * atomic operation. The control parts of all ranks come first, then their rings.
 *
 * <pre>
 * control part                          cell
 *    0  done: the last record read         0  id, stored last
 *  128  left: it has freed the segment     8  digest of all calls so far
 *  136  its digest when it left           16  the call's size in bytes
 *  256  history: its last 64 tags         24  where the payload lies
 *  768  note of an exposed input          32  a short payload
 * 1024  its segments that readers may map
 * 1280  64 cells
 *       then two cells for each lane; see {@link Lane}
 * </pre>
 */
public final class SegmentLayout {
    /** Two cache lines, because processors fetch them in pairs. */
    static final int LINE = 128;

    static final int DONE = 0;
    static final int LEFT = LINE;
    static final int LAST_DIGEST = LINE + 8;
    static final int HISTORY = 2 * LINE;
    static final int HISTORY_LENGTH = 64;
    static final int NOTE = HISTORY + HISTORY_LENGTH * Long.BYTES;
    static final int SHOWN = NOTE + 2 * LINE;
    static final int SHOWN_SEGMENTS = 16;
    static final int FIRST_CELL = SHOWN + 2 * Long.BYTES * SHOWN_SEGMENTS;
    static final int CELLS = 64;
    static final int FIRST_LANE = FIRST_CELL + CELLS * LINE;
    static final int LANES = 12;
    static final int CONTROL_BYTES = FIRST_LANE + 2 * LANES * LINE;

    static final int ID = 0;
    static final int DIGEST = 8;
    static final int CALL_BYTES = 16;
    static final int PAYLOAD_AT = 24;
    static final int INLINE = 32;
    static final int INLINE_BYTES = LINE - INLINE;

    /** A note starts with the id of its call. */
    static final int NOTE_ORIGIN = 8;

    static final int NOTE_SEGMENT = 12;
    static final int NOTE_NAME_LENGTH = 16;
    static final int NOTE_NAME = 20;
    static final int LONGEST_NAME = (SHOWN - NOTE - NOTE_NAME) / Character.BYTES;

    static final int SMALLEST_RING = 16 << 10;

    /** A record's id is the number of its call, and in the low bits its number within the call. */
    static final int INDEX_BITS = 24;

    /** What the rings of one shared segment share, down to {@link #MODEST_RING} each. */
    private static final int ALL_RINGS = 4 << 20;

    private static final int MODEST_RING = 256 << 10;

    private SegmentLayout() {}

    /**
     * The largest ring that each rank can have in a segment of so many bytes, or 0. A line is quicker to write again
     * once it has left its reader's second-level cache, so few ranks get long rings.
     */
    public static int ringFor(long bytes, int ranks, long largest) {
        long ring =
                Math.min(Math.min(largest, Math.max(MODEST_RING, ALL_RINGS / ranks)), bytes / ranks - CONTROL_BYTES);
        return ring < SMALLEST_RING ? 0 : Integer.highestOneBit((int) ring);
    }

    /** The start of the segment, which must be zero before the first rank comes. */
    public static int controlBytes(int ranks) {
        return ranks * CONTROL_BYTES;
    }

    public static int segmentBytes(int ranks, int ringBytes) {
        return ranks * (CONTROL_BYTES + ringBytes);
    }

    static int control(int rank) {
        return rank * CONTROL_BYTES;
    }

    static int ring(int rank, int ranks, int ringBytes) {
        return ranks * CONTROL_BYTES + rank * ringBytes;
    }

    /** The odd factor takes successive calls through all cells, and keeps them clear of each other's first records. */
    static int cellIndex(long id) {
        return (int) ((id >>> INDEX_BITS) * 13 + id) & (CELLS - 1);
    }

    static int cell(int rank, long id) {
        return control(rank) + FIRST_CELL + cellIndex(id) * LINE;
    }

    static int laneCell(int rank, int lane, long run) {
        return control(rank) + FIRST_LANE + (2 * lane + (int) (run & 1)) * LINE;
    }

    static int history(int rank, long call) {
        return control(rank) + HISTORY + (int) (call & (HISTORY_LENGTH - 1)) * Long.BYTES;
    }
}
