package org.braidmpi.osc;

import java.nio.Buffer;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.osc.remote.AccessRequest;
import org.braidmpi.osc.remote.MemoryAccess;
import org.braidmpi.osc.remote.RawValue;
import org.jspecify.annotations.Nullable;

/** Access to a part that lies in a region: plain loads and stores. Runs and single values skip the cursors. */
final class MappedAccess extends NearAccess {
    /** Longer copies are left to a cursor, which cuts them up so that a collection never waits long. */
    private static final int LONGEST_RUN = 64 << 10;

    private final Region region;
    private final int start;

    MappedAccess(Windows windows, Region region, int start, @Nullable AtomicsLock lock) {
        super(windows, lock);
        this.region = region;
        this.start = start;
    }

    @Override
    Cursor bind(Cursor cursor, long address, Type layout, long bytes) {
        return MemoryAccess.bind(cursor, region, start + address, layout, bytes);
    }

    @Override
    public void put(
            Object origin, Type type, long address, Type layout, long bytes, @Nullable AccessRequest completion) {
        int kind = Storage.kindOf(origin);
        if (!isShortRun(origin, type, layout, bytes)) {
            super.put(origin, type, address, layout, bytes, completion);
        } else if (FirstElement.fits(kind, origin, bytes)) {
            RawValue.put(region, start + (int) address, (int) bytes, FirstElement.load(kind, origin, (int) bytes));
        } else {
            Storage.read(kind, origin, 0, region, start + (int) address, (int) bytes);
        }
    }

    @Override
    public void get(
            Object origin, Type type, long address, Type layout, long bytes, @Nullable AccessRequest completion) {
        int kind = Storage.kindOf(origin);
        if (!isShortRun(origin, type, layout, bytes)) {
            super.get(origin, type, address, layout, bytes, completion);
        } else if (FirstElement.fits(kind, origin, bytes)) {
            FirstElement.store(kind, origin, (int) bytes, RawValue.get(region, start + (int) address, (int) bytes));
        } else {
            Storage.write(kind, origin, 0, region, start + (int) address, (int) bytes);
        }
    }

    private static boolean isShortRun(Object origin, Type type, Type layout, long bytes) {
        return bytes <= LONGEST_RUN
                && type.isContiguous()
                && layout.isContiguous()
                && !(origin instanceof Buffer buffer && buffer.limit() != buffer.capacity());
    }

    @Override
    public void accumulate(
            Reduction reduction,
            @Nullable Object origin,
            Type type,
            @Nullable Object result,
            Type resultType,
            long address,
            Type layout,
            long bytes,
            @Nullable AccessRequest completion) {
        if (bytes != reduction.itemBytes()
                || !reduction.isScalar()
                || !(type.isContiguous() && resultType.isContiguous() && layout.isContiguous())) {
            super.accumulate(reduction, origin, type, result, resultType, address, layout, bytes, completion);
            return;
        }
        int width = (int) bytes;
        int at = start + (int) address;
        long value = origin == null ? 0 : windows.load(origin, width);
        acquire();
        long old = RawValue.get(region, at, width);
        if (origin != null) {
            RawValue.put(region, at, width, reduction.combineBits(value, old));
        }
        release();
        if (result != null) {
            windows.store(result, width, old);
        }
    }

    @Override
    public void compareAndSwap(long expected, long value, Object result, long address, int width) {
        int at = start + (int) address;
        acquire();
        long old = RawValue.get(region, at, width);
        if (old == expected) {
            RawValue.put(region, at, width, value);
        }
        release();
        windows.store(result, width, old);
    }
}
