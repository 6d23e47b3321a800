package org.braidmpi.collectives.shm;

import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Views;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.shm.Segment;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.datatype.shm.SharedHeap;
import org.jspecify.annotations.Nullable;

/**
 * Brings each rank's input to its readers. Usually it is copied into records. A large buffer that lies in a shared
 * segment that all readers have mapped is instead exposed for the call and read where it is, which saves one of the two
 * copies; its records are then empty. Each writer decides for itself.
 */
final class InputExchange {
    static final int ALL_BLOCKS = -1;

    private final SharedCollectiveSegment sharedSegment;
    private final Region memory;
    private final SharedHeap heap;
    private final ShownSegments shown;
    private final Cursor own = new Cursor();
    private boolean exposed;
    private boolean readsInPlace;

    /** For each writer: where its input lies if that is exposed in this call, or else the shared segment. */
    private final Region[] regions;

    private final int[] origins;

    InputExchange(SharedCollectiveSegment sharedSegment, SegmentPool pool) {
        this.sharedSegment = sharedSegment;
        this.memory = sharedSegment.memory();
        this.heap = pool.heap();
        this.shown = new ShownSegments(sharedSegment, pool);
        this.regions = new Region[sharedSegment.ranks()];
        this.origins = new int[sharedSegment.ranks()];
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
            Segment segment = bindToSegment(own);
            int slot = segment != null && steady ? shown.slotOf(segment) : ShownSegments.NONE;
            if (slot != ShownSegments.NONE) {
                expose(slot);
            }
        }
    }

    /** If the bytes are a run of a segment, points the cursor at that, whose typed views save a copy in a reduction. */
    @Nullable
    Segment bindToSegment(Cursor cursor) {
        Views.View place = cursor.isContiguous() ? heap.locate(cursor.storage()) : null;
        if (place == null) {
            return null;
        }
        Segment segment = SharedHeap.segmentOf(place);
        cursor.bindBytes(segment.region(), place.offset() + cursor.origin(), cursor.length());
        return segment;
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
        int note = SegmentLayout.control(writer) + SegmentLayout.NOTE;
        if (callBytes >= SharedHeap.SMALLEST_BYTES
                && Math.abs(memory.getLongAcquire(note)) == sharedSegment.firstId()) {
            readsInPlace = true;
            regions[writer] = shown.region(writer, memory.getInt(note + SegmentLayout.NOTE_SEGMENT));
            origins[writer] = memory.getInt(note + SegmentLayout.NOTE_ORIGIN);
        } else {
            regions[writer] = memory;
            origins[writer] = -1;
            if (callBytes >= SharedHeap.SMALLEST_BYTES) {
                shown.catchUp(writer);
            }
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

    /** After the last read: throws unless every exposed input was still its writer's to keep unchanged. */
    void verify() {
        if (readsInPlace) {
            readsInPlace = false;
            VarHandle.fullFence();
            for (int writer = 0; writer < regions.length; writer++) {
                if (memory.getLongAcquire(SegmentLayout.control(writer) + SegmentLayout.NOTE)
                        == -sharedSegment.firstId()) {
                    sharedSegment.awaitFailure(writer);
                }
            }
        }
    }

    /** A death or a revocation has ended the call here, so the program may change what others are still reading. */
    void withdraw(MpiError cause) {
        if (exposed && cause.errorClass().isSurvivable()) {
            memory.putLongVolatile(
                    SegmentLayout.control(sharedSegment.rank()) + SegmentLayout.NOTE, -sharedSegment.firstId());
            VarHandle.fullFence();
        }
    }

    /** Ends the call. The user gets an exposed buffer back only when nobody reads it any more. */
    void release(boolean wait) {
        own.release();
        try {
            if (exposed && wait) {
                sharedSegment.awaitEnd();
            }
        } catch (MpiError e) {
            withdraw(e);
            throw e;
        } finally {
            exposed = false;
        }
    }

    private void expose(int slot) {
        int note = SegmentLayout.control(sharedSegment.rank()) + SegmentLayout.NOTE;
        memory.putInt(note + SegmentLayout.NOTE_ORIGIN, (int) own.origin());
        memory.putInt(note + SegmentLayout.NOTE_SEGMENT, slot);
        memory.putLongRelease(note, sharedSegment.firstId());
        exposed = true;
    }
}
