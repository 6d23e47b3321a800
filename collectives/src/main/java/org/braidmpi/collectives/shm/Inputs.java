package org.braidmpi.collectives.shm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.core.error.JobFailed;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.memory.Region;
import org.braidmpi.core.shm.SharedHeap;
import org.braidmpi.core.shm.SharedSegments;
import org.jspecify.annotations.Nullable;

/**
 * Brings each rank's input to its readers. Usually it is copied into records. A large buffer that lies in a shared
 * segment is instead exposed for the call and read where it is, which saves one of the two copies; its records are then
 * empty. Each writer decides for itself.
 */
final class Inputs {
    static final int ALL_BLOCKS = -1;

    private final Board board;
    private final Region memory;
    private final SharedHeap heap;
    private final BoardPool pool;
    private final Cursor own = new Cursor();
    private boolean exposed;

    /** This rank's segments by their numbers in its notes, and each other rank's. */
    private final List<SharedSegments.Segment> numbered = new ArrayList<>();

    private final @Nullable Region[][] mapped;
    /** For each writer: where its input lies if that is exposed in this call, or else the board. */
    private final Region[] regions;

    private final int[] origins;

    Inputs(Board board, SharedHeap heap, BoardPool pool) {
        this.board = board;
        this.memory = board.memory();
        this.heap = heap;
        this.pool = pool;
        this.mapped = new Region[board.ranks()][0];
        this.regions = new Region[board.ranks()];
        this.origins = new int[board.ranks()];
        Arrays.fill(regions, memory);
    }

    /** This rank's input. */
    Cursor own() {
        return own;
    }

    /** {@code steady} says that others will read the input, and that the call will not change what they read. */
    void bind(Blocks input, int block, long callBytes, boolean steady) {
        input.bind(own);
        if (block != ALL_BLOCKS) {
            own.narrow(input.start(block), callBytes);
        }
        if (callBytes >= SharedHeap.SMALLEST_BYTES) {
            SharedHeap.Place place = bindToSegment(own);
            if (place != null && steady) {
                expose(place.segment());
            }
        }
    }

    /** If the bytes are a run of a segment, points the cursor at that, whose typed views save a copy in a reduction. */
    SharedHeap.@Nullable Place bindToSegment(Cursor cursor) {
        SharedHeap.Place place = cursor.isContiguous() ? heap.locate(cursor.storage()) : null;
        if (place != null) {
            cursor.bindBytes(place.segment().region(), place.offset() + cursor.origin(), cursor.length());
        }
        return place;
    }

    /** The room that so many bytes of input take in a record. */
    int room(int bytes) {
        return exposed ? 0 : bytes;
    }

    /** Makes some input available to readers of the record that is being written. */
    void give(long at, int payload, int bytes) {
        if (!exposed) {
            own.seek(at);
            own.read(memory, payload, bytes);
        }
    }

    /** Finds out where a writer's input lies. Call it when its first record has come. */
    void locate(int writer, long callBytes) {
        int note = BoardLayout.control(writer) + BoardLayout.NOTE;
        if (callBytes >= SharedHeap.SMALLEST_BYTES && memory.getLongAcquire(note) == board.firstId()) {
            regions[writer] = segment(writer, note);
            origins[writer] = memory.getInt(note + BoardLayout.NOTE_ORIGIN);
        } else {
            regions[writer] = memory;
            origins[writer] = -1;
        }
    }

    Region region(int writer) {
        return regions[writer];
    }

    /**
     * Where in {@link #region} the writer's input from {@code at} on lies, if a record would hold it at {@code
     * payload}.
     */
    int offset(int writer, long at, int payload) {
        return origins[writer] < 0 ? payload : origins[writer] + (int) at;
    }

    /** Ends the call. The user gets an exposed buffer back only when nobody reads it any more. */
    void release(boolean wait) {
        own.release();
        if (exposed) {
            exposed = false;
            if (wait) {
                board.awaitEnd();
            }
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void expose(SharedSegments.Segment segment) {
        String name = segment.name();
        if (name.length() > BoardLayout.LONGEST_NAME) {
            return;
        }
        int number = 0;
        while (number < numbered.size() && numbered.get(number) != segment) {
            number++;
        }
        if (number == numbered.size()) {
            numbered.add(segment);
        }
        int note = BoardLayout.control(board.rank()) + BoardLayout.NOTE;
        memory.putInt(note + BoardLayout.NOTE_ORIGIN, (int) own.origin());
        memory.putInt(note + BoardLayout.NOTE_SEGMENT, number);
        memory.putInt(note + BoardLayout.NOTE_NAME_LENGTH, name.length());
        for (int i = 0; i < name.length(); i++) {
            memory.bytes().putChar(note + BoardLayout.NOTE_NAME + Character.BYTES * i, name.charAt(i));
        }
        memory.putLongRelease(note, board.firstId());
        exposed = true;
    }

    private Region segment(int writer, int note) {
        int number = memory.getInt(note + BoardLayout.NOTE_SEGMENT);
        if (number >= mapped[writer].length) {
            mapped[writer] = Arrays.copyOf(mapped[writer], 2 * number + 1);
        }
        Region segment = mapped[writer][number];
        if (segment == null) {
            char[] name = new char[memory.getInt(note + BoardLayout.NOTE_NAME_LENGTH)];
            memory.chars().get((note + BoardLayout.NOTE_NAME) / Character.BYTES, name);
            segment = pool.attach(new String(name));
            if (segment == null) {
                throw new JobFailed(
                        "cannot map " + new String(name) + ", the shared segment with a buffer of rank " + writer);
            }
            mapped[writer][number] = segment;
        }
        return segment;
    }
}
