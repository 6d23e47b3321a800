package org.braidmpi.datatype.pack;

import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.type.Runs;
import org.jspecify.annotations.Nullable;

/**
 * Copies between packed bytes and the runs of a type that is not contiguous. A long run is one bulk copy. Short runs of
 * an array pass through a small array of the same kind, the stage: a loop between two arrays is twice as fast as one
 * that goes through a buffer's checks, and one bulk copy fetches a transport's memory from another core far better
 * than single moves do. Each thread has one copier.
 */
final class RunCopier {
    /** So few that the lines which one column of a record brought in are still cached for the next. */
    private static final int STAGE_BYTES = 4096;

    private static final int LONGEST_STAGED_RUN = 256;
    private static final int FEWEST_RECORDS = 4;
    private static final ThreadLocal<RunCopier> OF_THREAD = ThreadLocal.withInitial(RunCopier::new);

    private final @Nullable Object[] stages = new Object[Storage.BYTE_BUFFER];
    private boolean packing;
    private int kind;
    private int shift;
    private int longestRun;

    private RunCopier() {}

    /** Copies the next {@code bytes} of the walk to the region if {@code packing}, and otherwise from it. */
    static void copy(boolean packing, int kind, Object storage, Runs runs, Region region, int offset, int bytes) {
        RunCopier copier = OF_THREAD.get();
        copier.packing = packing;
        copier.kind = kind;
        copier.shift = Storage.shift(kind);
        int widestScalar = kind == Storage.BYTE_BUFFER ? Long.BYTES : 1 << copier.shift;
        copier.longestRun = Storage.isArray(kind)
                ? LONGEST_STAGED_RUN
                : Strides.serves(kind) ? Strides.MOST_SCALARS * widestScalar : 0;
        for (int slot = offset, end = offset + bytes; slot < end; ) {
            slot += copier.copySome(storage, runs, region, slot, end - slot);
        }
    }

    private int copySome(Object storage, Runs runs, Region region, int slot, int room) {
        if (!isShort(runs.offset() | slot, runs.length(), room)) {
            int length = (int) Math.min(runs.length(), room);
            if (packing) {
                Storage.read(kind, storage, runs.offset(), region, slot, length);
            } else {
                Storage.write(kind, storage, runs.offset(), region, slot, length);
            }
            runs.advance(length);
            return length;
        }
        int most = Math.min(room, STAGE_BYTES) >> shift << shift;
        if (!Storage.isArray(kind)) {
            return copyShortRuns(storage, runs, region.viewLike(kind), slot, most);
        }
        Object stage = stages[kind];
        if (stage == null) {
            stage = java.lang.reflect.Array.newInstance(storage.getClass().getComponentType(), STAGE_BYTES >> shift);
            stages[kind] = stage;
        }
        if (!packing) {
            Storage.write(kind, stage, 0, region, slot, most);
        }
        int done = copyShortRuns(storage, runs, stage, 0, most);
        if (packing) {
            Storage.read(kind, stage, 0, region, slot, done);
        }
        return done;
    }

    /** Whether a run is short, fits the room and is made of whole elements. */
    private boolean isShort(long at, long length, int room) {
        return length <= Math.min(longestRun, room) && isAligned(at | length);
    }

    private boolean isAligned(long bytes) {
        return (bytes & ((1 << shift) - 1)) == 0;
    }

    /** Goes on until a run is not short, and returns the bytes. {@code packed} is of the storage's kind. */
    private int copyShortRuns(Object storage, Runs runs, Object packed, int slot, int room) {
        int done = 0;
        while (isShort(runs.offset(), runs.length(), room - done)) {
            int length = (int) runs.length();
            if (runs.listed() == 0) {
                int count = isAligned(runs.stride()) ? (int) Math.min(runs.repeats(), (room - done) / length) : 1;
                blocks(storage, runs.offset(), runs.stride(), packed, slot + done, length, length, count);
                runs.skip(count);
                done += count * length;
            } else if (areRecords(runs, room - done)) {
                done += records(storage, runs, packed, slot + done, room - done);
            } else {
                int run = 0;
                for (int listed = runs.listed();
                        run < listed && isShort(runs.listedOffset(run), runs.listedLength(run), room - done);
                        run++) {
                    length = (int) runs.listedLength(run);
                    blocks(storage, runs.listedOffset(run), 0, packed, slot + done, 0, length, 1);
                    done += length;
                }
                runs.skipListed(run);
            }
        }
        return done;
    }

    /** Whether some repetitions of a list of short runs fit, such as the items of a struct. */
    private boolean areRecords(Runs runs, int room) {
        boolean are = runs.listRepeats() >= FEWEST_RECORDS
                && runs.listSize() <= room / FEWEST_RECORDS
                && isAligned(runs.listStride());
        for (int field = 0; are && field < runs.listed(); field++) {
            are = isShort(runs.listedOffset(field), runs.listedLength(field), room);
        }
        return are;
    }

    /** Copies them field by field, and returns their bytes. */
    private int records(Object storage, Runs runs, Object packed, int slot, int room) {
        int size = (int) runs.listSize();
        int count = (int) Math.min(runs.listRepeats(), room / size);
        for (int field = 0, within = 0; within < size; field++) {
            int length = (int) runs.listedLength(field);
            blocks(storage, runs.listedOffset(field), runs.listStride(), packed, slot + within, size, length, count);
            within += length;
        }
        runs.skipLists(count);
        return count * size;
    }

    /** Copies {@code count} runs that are {@code stride} bytes apart in the storage and {@code step} apart packed. */
    private void blocks(
            Object storage, long at, long stride, Object packed, int slot, int step, int length, int count) {
        int index = (int) (at >> shift);
        int elements = (int) (stride >> shift);
        if (packing) {
            Strides.copy(kind, storage, index, elements, packed, slot >> shift, step >> shift, length >> shift, count);
        } else {
            Strides.copy(kind, packed, slot >> shift, step >> shift, storage, index, elements, length >> shift, count);
        }
    }
}
