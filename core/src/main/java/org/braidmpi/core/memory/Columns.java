package org.braidmpi.core.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.braidmpi.core.datatype.Runs;

/**
 * Copies between packed bytes and the runs of a type that is not contiguous. A bulk copy costs about as much as ten
 * scalar moves before it moves anything, so short, evenly spaced runs are taken as columns: the first scalar of every
 * run, then the second.
 */
final class Columns {
    static final VarHandle ARRAY_LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    static final VarHandle ARRAY_INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    static final VarHandle BUFFER_LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    static final VarHandle BUFFER_INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

    private static final int MOST_COLUMNS = 4;
    /** So few that the lines which one column brought in are still cached for the next. */
    private static final int RUNS_A_PASS = 128;

    private Columns() {}

    /** Copies the next {@code bytes} of the walk to the region if {@code packing}, and otherwise from it. */
    static void copy(boolean packing, int kind, Object storage, Runs runs, Region region, int offset, int bytes) {
        int shift = Storage.shift(kind);
        boolean hasLoops = kind != Storage.BOOLEANS
                && kind != Storage.CHAR_BUFFER
                && kind != Storage.SHORT_BUFFER
                && Storage.order(kind, storage) == ByteOrder.nativeOrder();
        int longest = hasLoops ? MOST_COLUMNS << (shift == 0 ? 3 : shift) : 0;
        int end = offset + bytes;
        for (int slot = offset; slot < end; ) {
            int length = (int) Math.min(runs.length(), end - slot);
            long at = runs.offset();
            long stride = runs.stride();
            boolean whole = length == runs.length();
            int count = whole && runs.repeats() > 1 ? (int) Math.min(runs.repeats(), (end - slot) / length) : 1;
            boolean aligned = ((at | stride | length) & ((1 << shift) - 1)) == 0;
            if (aligned && length <= longest && (count > 1 || length == 1 << shift)) {
                columns(
                        packing,
                        kind,
                        storage,
                        (int) (at >> shift),
                        (int) (stride >> shift),
                        region,
                        slot,
                        length,
                        count);
            } else {
                rows(packing, kind, storage, at, stride, region, slot, length, count);
            }
            if (whole) {
                runs.skip(count);
            } else {
                runs.advance(length);
            }
            slot += count * length;
        }
    }

    private static void rows(
            boolean packing,
            int kind,
            Object storage,
            long at,
            long stride,
            Region region,
            int slot,
            int length,
            int count) {
        for (int i = 0; i < count; i++) {
            if (packing) {
                Storage.read(kind, storage, at + i * stride, region, slot + i * length, length);
            } else {
                Storage.write(kind, storage, at + i * stride, region, slot + i * length, length);
            }
        }
    }

    private static void columns(
            boolean packing,
            int kind,
            Object storage,
            int index,
            int stride,
            Region region,
            int slot,
            int length,
            int count) {
        int shift = Storage.shift(kind);
        int pass = length == 1 << shift ? count : RUNS_A_PASS;
        for (int done = 0; done < count; done += pass) {
            int runs = Math.min(pass, count - done);
            for (int column = 0; column < length; ) {
                int width = shift == 0 ? widestScalar(length - column) : 1 << shift;
                int first = index + done * stride + (column >> shift);
                int offset = slot + done * length + column;
                if (packing) {
                    gather(kind, width, storage, first, stride, region.bytes(), offset, length, runs);
                } else {
                    scatter(kind, width, storage, first, stride, region.bytes(), offset, length, runs);
                }
                column += width;
            }
        }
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
