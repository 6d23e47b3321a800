package org.braidmpi.core.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.braidmpi.core.datatype.Runs;

/**
 * Copies between packed bytes and the runs of a type that is not contiguous. A bulk copy costs about as much as five
 * scalar moves before it moves anything, so short, evenly spaced runs are taken as columns: the first scalar of every
 * run, then the second.
 */
final class Columns {
    static final VarHandle ARRAY_LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    static final VarHandle ARRAY_INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    static final VarHandle BUFFER_LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    static final VarHandle BUFFER_INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

    private static final int MOST_COLUMNS = 4;
    private static final int FEWEST_RECORDS = 4;
    /** So few that the lines which one column brought in are still cached for the next. */
    private static final int RUNS_A_PASS = 128;

    private Columns() {}

    /** Copies the next {@code bytes} of the walk to the region if {@code packing}, and otherwise from it. */
    static void copy(boolean packing, int kind, Object storage, Runs runs, Region region, int offset, int bytes) {
        int end = offset + bytes;
        for (int slot = offset; slot < end; ) {
            int room = end - slot;
            if (runs.length() > room) {
                row(packing, kind, storage, runs.offset(), region, slot, room);
                runs.advance(room);
                return;
            }
            if (runs.listed() == 0) {
                int length = (int) runs.length();
                int count = (int) Math.min(runs.repeats(), room / length);
                strided(packing, kind, storage, runs.offset(), runs.stride(), region, slot, length, length, count);
                runs.skip(count);
                slot += count * length;
            } else if (runs.listRepeats() >= FEWEST_RECORDS && runs.listSize() <= room / FEWEST_RECORDS) {
                slot += records(packing, kind, storage, runs, region, slot, room);
            } else {
                slot += listed(packing, kind, storage, runs, region, slot, room);
            }
        }
    }

    /** Copies as many runs of a list as fit, and returns their bytes. */
    private static int listed(boolean packing, int kind, Object storage, Runs runs, Region region, int slot, int room) {
        int listed = runs.listed();
        int done = 0;
        int run = 0;
        for (; run < listed && runs.listedLength(run) <= room - done; run++) {
            int length = (int) runs.listedLength(run);
            row(packing, kind, storage, runs.listedOffset(run), region, slot + done, length);
            done += length;
        }
        runs.skipListed(run);
        return done;
    }

    /** Copies some repetitions of a list, such as the items of a struct, field by field. Returns their bytes. */
    private static int records(
            boolean packing, int kind, Object storage, Runs runs, Region region, int slot, int room) {
        int size = (int) runs.listSize();
        int count = (int) Math.min(runs.listRepeats(), Math.min(RUNS_A_PASS, room / size));
        for (int field = 0, within = 0; within < size; field++) {
            int length = (int) runs.listedLength(field);
            strided(
                    packing,
                    kind,
                    storage,
                    runs.listedOffset(field),
                    runs.listStride(),
                    region,
                    slot + within,
                    size,
                    length,
                    count);
            within += length;
        }
        runs.skipLists(count);
        return count * size;
    }

    /** Copies {@code count} runs that are {@code stride} apart in the storage and {@code step} apart in the region. */
    private static void strided(
            boolean packing,
            int kind,
            Object storage,
            long at,
            long stride,
            Region region,
            int slot,
            int step,
            int length,
            int count) {
        int shift = Storage.shift(kind);
        boolean aligned = ((at | stride | length) & ((1 << shift) - 1)) == 0;
        if (count == 1 || !aligned || length > MOST_COLUMNS << (shift == 0 ? 3 : shift) || !hasLoops(kind, storage)) {
            for (int i = 0; i < count; i++) {
                row(packing, kind, storage, at + i * stride, region, slot + i * step, length);
            }
            return;
        }
        int elements = (int) (stride >> shift);
        if (storage instanceof double[] doubles
                && step == Double.BYTES
                && (slot & 7) == 0
                && count >= LongColumn.FEWEST_ELEMENTS) {
            LongColumn.copy(packing, doubles, (int) (at >> shift), elements, region.doubles(), slot >> shift, count);
            return;
        }
        int pass = length == 1 << shift ? count : RUNS_A_PASS;
        for (int done = 0; done < count; done += pass) {
            int runs = Math.min(pass, count - done);
            for (int column = 0; column < length; ) {
                int width = shift == 0 ? widestScalar(length - column) : 1 << shift;
                int first = (int) ((at + column) >> shift) + done * elements;
                int offset = slot + done * step + column;
                if (packing) {
                    gather(kind, width, storage, first, elements, region.bytes(), offset, step, runs);
                } else {
                    scatter(kind, width, storage, first, elements, region.bytes(), offset, step, runs);
                }
                column += width;
            }
        }
    }

    private static void row(boolean packing, int kind, Object storage, long at, Region region, int slot, int length) {
        if (length <= Long.BYTES && scalar(packing, storage, at, region.bytes(), slot, length)) {
            return;
        }
        if (packing) {
            Storage.read(kind, storage, at, region, slot, length);
        } else {
            Storage.write(kind, storage, at, region, slot, length);
        }
    }

    /** Copies a run that is one element of the commonest arrays, as in an index list, and says whether it was one. */
    private static boolean scalar(boolean packing, Object storage, long at, ByteBuffer packed, int slot, int length) {
        if (storage instanceof double[] doubles && length == Double.BYTES && (at & 7) == 0) {
            if (packing) {
                packed.putDouble(slot, doubles[(int) (at >> 3)]);
            } else {
                doubles[(int) (at >> 3)] = packed.getDouble(slot);
            }
        } else if (storage instanceof int[] ints && length == Integer.BYTES && (at & 3) == 0) {
            if (packing) {
                packed.putInt(slot, ints[(int) (at >> 2)]);
            } else {
                ints[(int) (at >> 2)] = packed.getInt(slot);
            }
        } else {
            return false;
        }
        return true;
    }

    private static boolean hasLoops(int kind, Object storage) {
        return kind != Storage.BOOLEANS
                && kind != Storage.CHAR_BUFFER
                && kind != Storage.SHORT_BUFFER
                && Storage.order(kind, storage) == ByteOrder.nativeOrder();
    }

    private static int widestScalar(int bytes) {
        if (bytes >= Long.BYTES) {
            return Long.BYTES;
        }
        return bytes >= Integer.BYTES ? Integer.BYTES : 1;
    }

    private static void gather(
            int kind, int width, Object from, int index, int stride, ByteBuffer to, int offset, int step, int count) {
        switch (kind) {
            case Storage.BYTES -> Gather.bytes(width, (byte[]) from, index, stride, to, offset, step, count);
            case Storage.BYTE_BUFFER -> Gather.bytes(width, (ByteBuffer) from, index, stride, to, offset, step, count);
            default -> Gather.elements(kind, from, index, stride, to, offset, step, count);
        }
    }

    private static void scatter(
            int kind, int width, Object to, int index, int stride, ByteBuffer from, int offset, int step, int count) {
        switch (kind) {
            case Storage.BYTES -> Scatter.bytes(width, (byte[]) to, index, stride, from, offset, step, count);
            case Storage.BYTE_BUFFER -> Scatter.bytes(width, (ByteBuffer) to, index, stride, from, offset, step, count);
            default -> Scatter.elements(kind, to, index, stride, from, offset, step, count);
        }
    }
}
