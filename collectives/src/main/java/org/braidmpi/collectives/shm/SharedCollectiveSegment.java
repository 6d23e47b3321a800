package org.braidmpi.collectives.shm;

import org.braidmpi.base.CallNames;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.ScheduleRunner;
import org.braidmpi.datatype.memory.Region;

/**
 * One rank's view of a communicator's shared memory. In each call a rank posts numbered records, which any other may
 * read, and says how far it has read itself. Space is used again once all have read past it, so a writer can run ahead.
 *
 * <p>Two orderings carry it: a record's id is stored with release after its payload, and "done" is stored with release
 * after the reads. Both are loaded with acquire.
 */
public final class SharedCollectiveSegment {
    /**
     * A shared segment ends when the call's number reaches a multiple of this, and the communicator sets a new one up.
     * Ids therefore never wrap, nor can a word that has long stood unchanged be taken for news.
     */
    public static final long CALLS_IN_A_LIFE = 1L << 32;

    private static final long LAST_INDEX = (1L << SegmentLayout.INDEX_BITS) - 1;
    /** The most records of one {@linkplain #beginStage stage}. It is odd, so that stages start in different cells. */
    static final int STAGE_RECORDS = (1 << 13) + 7;

    /** The most stages of one call. */
    public static final int MOST_STAGES = (int) (LAST_INDEX / STAGE_RECORDS);

    private static final int CACHE_LINE = 64;
    private static final int MOST_OWNED_AHEAD = 4 << 10;
    /** Looks at the awaited word before the slower wait that also polls the transports. */
    private static final int QUICK_LOOKS = 500;

    private static final int LOOKS_PER_HISTORY_CHECK = 64;

    private final Region memory;
    private final Team team;
    private final int rank;
    private final int ranks;
    private final int ringBytes;
    private final Waiting waiting;
    private final CallHistory history;

    private final long[] cellIds = new long[SegmentLayout.CELLS];
    /** The records in the ring, the oldest first: their ids, and where they start in an endless ring. */
    private final long[] ringIds = new long[SegmentLayout.CELLS];

    private final long[] ringStarts = new long[SegmentLayout.CELLS];
    private long oldestInRing;
    private long nextInRing;
    private long ringEnd;
    /** All others are known to have read up to this id. */
    private long readByAll;

    private long callsFirstId;

    /** The ids of the call, or of its present stage. */
    private long firstId;

    private long lastId;

    /** The communicator, and the collectives in lanes that outlive it. */
    private int users = 1;

    private long digest;

    private int awaitedRank;
    private int awaitedWord;
    private long awaitedId;
    private int looks;

    String describe(long tag) {
        return history.describe(tag);
    }

    /** How a rank waits, and wakes others. */
    public interface Waiting {
        /** Whether it has a core to spin on, and holds no lock that another thread may want. */
        boolean maySpin();

        /** Returns once {@link SharedCollectiveSegment#hasNews} does. */
        void await();

        /** Wakes the ranks that sleep. */
        void wakeOthers();
    }

    /**
     * The control parts of the memory must be zero before the first rank comes. The team is the whole communicator, or
     * its ranks on this host; "rank" below means a number in the team.
     */
    public SharedCollectiveSegment(Region memory, Team team, int ringBytes, Waiting waiting, CallNames names) {
        this.memory = memory;
        this.team = team;
        this.rank = team.rank();
        this.ranks = team.size();
        this.ringBytes = ringBytes;
        this.waiting = waiting;
        this.history = new CallHistory(memory, team, names);
    }

    public Region memory() {
        return memory;
    }

    int rank() {
        return rank;
    }

    int ranks() {
        return ranks;
    }

    /** A rank's number in the communicator. */
    int member(int other) {
        return team.member(other);
    }

    void wakeOthers() {
        waiting.wakeOthers();
    }

    long firstId() {
        return firstId;
    }

    /** The longest payload. Three such records fit the ring wherever it wraps. */
    int longestPayload() {
        return ringBytes / 4;
    }

    /** Starts a call. Every collective of the communicator does, even one that sends messages. */
    public void begin(long call, long tag) {
        firstId = ((call & (CALLS_IN_A_LIFE - 1)) + 1) << SegmentLayout.INDEX_BITS;
        callsFirstId = firstId;
        lastId = firstId + LAST_INDEX;
        digest = history.add(call, tag);
    }

    /** Within a call that also has other steps: starts a part whose records are numbered from 0 again. */
    void beginStage(int stage) {
        firstId = callsFirstId + (long) stage * STAGE_RECORDS;
        lastId = firstId + STAGE_RECORDS - 1;
    }

    /** Ends a call that has had stages, however many. */
    public void endStages() {
        lastId = callsFirstId + LAST_INDEX;
        end();
    }

    /** Waits for room for a record, and returns where its payload goes. */
    public int claim(int index, int bytes) {
        long id = firstId + index;
        int cell = SegmentLayout.cellIndex(id);
        awaitReaders(cellIds[cell]);
        cellIds[cell] = id;
        return bytes <= SegmentLayout.INLINE_BYTES
                ? SegmentLayout.cell(rank, id) + SegmentLayout.INLINE
                : claimRing(id, bytes);
    }

    private int claimRing(long id, int bytes) {
        int length = (bytes + CACHE_LINE - 1) & -CACHE_LINE;
        long start = (ringEnd & (ringBytes - 1)) + length > ringBytes ? (ringEnd | (ringBytes - 1)) + 1 : ringEnd;
        ringEnd = start + length;
        for (; oldestInRing < nextInRing; oldestInRing++) {
            int oldest = (int) oldestInRing & (SegmentLayout.CELLS - 1);
            if (ringEnd - ringStarts[oldest] <= ringBytes && nextInRing - oldestInRing < SegmentLayout.CELLS) {
                break;
            }
            awaitReaders(ringIds[oldest]);
        }
        int newest = (int) nextInRing++ & (SegmentLayout.CELLS - 1);
        ringIds[newest] = id;
        ringStarts[newest] = start;
        return SegmentLayout.ring(rank, ranks, ringBytes) + (int) (start & (ringBytes - 1));
    }

    /** Posts a claimed record. {@code callBytes} lets readers see that they disagree about the size. */
    public void post(int index, int payload, long callBytes) {
        int cell = SegmentLayout.cell(rank, firstId + index);
        memory.putLong(cell + SegmentLayout.DIGEST, digest);
        memory.putLong(cell + SegmentLayout.CALL_BYTES, callBytes);
        memory.putLong(cell + SegmentLayout.PAYLOAD_AT, payload);
        memory.putLongRelease(cell + SegmentLayout.ID, firstId + index);
        waiting.wakeOthers();
        if (index == 0) {
            ownAhead(callBytes);
        }
    }

    /**
     * The readers' caches still hold the room that the next call will write to. Touching it now, if it is free, takes
     * it from them while this record travels, and not while the next one is awaited.
     */
    private void ownAhead(long bytes) {
        long next = lastId + 1;
        if (readByAll - cellIds[SegmentLayout.cellIndex(next)] >= 0) {
            memory.putLong(SegmentLayout.cell(rank, next) + SegmentLayout.PAYLOAD_AT, 0);
        }
        if (bytes > SegmentLayout.INLINE_BYTES && bytes <= MOST_OWNED_AHEAD) {
            int start = (int) (ringEnd & (ringBytes - 1));
            long oldest = ringStarts[(int) oldestInRing & (SegmentLayout.CELLS - 1)];
            if (Math.max(start, ringEnd - oldest) + bytes <= ringBytes) {
                for (int at = 0; at < bytes; at += CACHE_LINE) {
                    memory.putLong(SegmentLayout.ring(rank, ranks, ringBytes) + start + at, 0);
                }
            }
        }
    }

    /** Waits for another rank's record, and returns its cell. */
    public int awaitRecord(int writer, int index) {
        long id = firstId + index;
        int cell = SegmentLayout.cell(writer, id);
        if (memory.getLongAcquire(cell) != id) {
            await(writer, cell, id);
        }
        if (memory.getLong(cell + SegmentLayout.DIGEST) != digest) {
            throw history.mismatchWith(writer);
        }
        return cell;
    }

    /** Waits for the record of a rank that must have given the same size, and returns where its payload lies. */
    int awaitPayload(int writer, int index, long callBytes) {
        int cell = awaitRecord(writer, index);
        if (callBytes(cell) != callBytes) {
            throw ScheduleRunner.sizesDiffer(member(writer), callBytes, callBytes(cell));
        }
        return payload(cell);
    }

    public int payload(int cell) {
        return (int) memory.getLong(cell + SegmentLayout.PAYLOAD_AT);
    }

    long callBytes(int cell) {
        return memory.getLong(cell + SegmentLayout.CALL_BYTES);
    }

    /** Every rank has posted in this call, so all have read the earlier ones; that saves looking. */
    void allHavePosted() {
        if (readByAll - firstId < 0) {
            readByAll = firstId - 1;
        }
    }

    /** This rank needs no record up to this one any more, and the call goes on. */
    void doneWith(int index) {
        memory.putLongRelease(SegmentLayout.control(rank) + SegmentLayout.DONE, firstId + index);
        waiting.wakeOthers();
    }

    /** Ends the call or the stage, however far it got. */
    public void end() {
        doneWith((int) (lastId - firstId));
    }

    /** Waits until all others have ended this call. */
    void awaitEnd() {
        awaitReaders(lastId);
    }

    /** Another rank has given the call up, for a death or a revocation. This throws that once it is known here too. */
    void awaitFailure(int other) {
        await(other, SegmentLayout.control(rank) + SegmentLayout.DONE, lastId + 1);
    }

    /**
     * This rank will begin no more calls. Throws if one that left earlier made other calls, unless either was not
     * {@code inStep} because the communicator had failed.
     */
    public void leave(boolean inStep) {
        try {
            history.leave(inStep);
        } finally {
            removeUser();
        }
    }

    void addUser() {
        users++;
    }

    void removeUser() {
        if (--users == 0) {
            history.letGo();
        }
    }

    /** From any thread: whether the rank has {@linkplain #leave left} the shared segment in this memory. */
    public static boolean hasLeft(Region memory, int rank) {
        return CallHistory.hasGone(memory, rank);
    }

    /** For {@link Waiting#await}: whether the awaited word has come, or never will. */
    public boolean hasNews() {
        return hasCome()
                || (++looks % LOOKS_PER_HISTORY_CHECK == 0
                        ? history.conflictsWith(awaitedRank)
                        : history.hasConflict());
    }

    /** As a number in the communicator. */
    public int awaitedRank() {
        return member(awaitedRank);
    }

    private void awaitReaders(long id) {
        if (readByAll - id < 0) {
            askReaders(id);
        }
    }

    private void askReaders(long id) {
        long least = lastId;
        for (int reader = 0; reader < ranks; reader++) {
            int word = SegmentLayout.control(reader) + SegmentLayout.DONE;
            if (reader != rank) {
                if (memory.getLongAcquire(word) - id < 0) {
                    await(reader, word, id);
                }
                long done = memory.getLongAcquire(word);
                least = done - least < 0 ? done : least;
            }
        }
        readByAll = least;
    }

    private boolean hasCome() {
        return memory.getLongAcquire(awaitedWord) - awaitedId >= 0;
    }

    private void await(int other, int word, long id) {
        awaitedWord = word;
        awaitedId = id;
        for (int i = waiting.maySpin() ? QUICK_LOOKS : 0; i > 0; i--) {
            if (hasCome()) {
                return;
            }
        }

        awaitedRank = other;
        waiting.await();
        if (!hasCome()) {
            throw history.mismatchWith(other);
        }
    }
}
