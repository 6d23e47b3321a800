package org.braidmpi.osc;

import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.osc.remote.AccessRequest;
import org.braidmpi.osc.remote.Accumulator;
import org.braidmpi.osc.remote.MemoryAccess;
import org.jspecify.annotations.Nullable;

/** Access to memory that this process can reach, which is complete when the call returns. */
abstract class NearAccess implements MemoryAccess {
    final Windows windows;

    /** Null where this rank is the only one that applies atomics to the memory, which the lock then guards. */
    final @Nullable AtomicsLock lock;

    NearAccess(Windows windows, @Nullable AtomicsLock lock) {
        this.windows = windows;
        this.lock = lock;
    }

    /** Points the cursor at the target's bytes. */
    abstract Cursor bind(Cursor cursor, long address, Type layout, long bytes);

    /** For memory whose byte order was not known when the window was made. */
    void checkOrder(Reduction reduction, long address, Type layout, long bytes) {}

    @Override
    public void put(
            Object origin, Type type, long address, Type layout, long bytes, @Nullable AccessRequest completion) {
        Cursor target = bind(windows.sink, address, layout, bytes);
        MemoryAccess.bind(windows.source, origin, 0, type, bytes).copyTo(target, bytes, windows.stage);
        letGo();
    }

    @Override
    public void get(
            Object origin, Type type, long address, Type layout, long bytes, @Nullable AccessRequest completion) {
        Cursor target = bind(windows.source, address, layout, bytes);
        target.copyTo(MemoryAccess.bind(windows.sink, origin, 0, type, bytes), bytes, windows.stage);
        letGo();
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
        checkOrder(reduction, address, layout, bytes);
        Cursor target = bind(windows.sink, address, layout, bytes);
        Cursor values = origin == null ? null : MemoryAccess.bind(windows.source, origin, 0, type, bytes);
        Cursor old = result == null ? null : MemoryAccess.bind(windows.fetched, result, 0, resultType, bytes);
        for (long at = 0; at < bytes; at += Accumulator.PIECE_BYTES) {
            int piece = (int) Math.min(bytes - at, Accumulator.PIECE_BYTES);
            if (values != null) {
                values.read(windows.stage, 0, piece);
            }
            acquire();
            try {
                if (old != null) {
                    target.copyTo(old, piece, windows.secondStage);
                    target.seek(at);
                }
                windows.remote.accumulator().apply(reduction, windows.stage, 0, target, piece);
            } finally {
                release();
            }
        }
        windows.fetched.release();
        letGo();
    }

    @Override
    public void compareAndSwap(long expected, long value, Object result, long address, int width) {
        Cursor target = bind(windows.sink, address, Type.BYTE, width);
        long old = windows.remote.accumulator().compareAndSwap(target, width, expected, value);
        letGo();
        windows.store(result, width, old);
    }

    final void acquire() {
        if (lock != null) {
            lock.acquire();
        }
    }

    final void release() {
        if (lock != null) {
            lock.release();
        }
    }

    private void letGo() {
        windows.source.release();
        windows.sink.release();
    }
}
