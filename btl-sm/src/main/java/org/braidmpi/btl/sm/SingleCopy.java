package org.braidmpi.btl.sm;

import java.util.ArrayDeque;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Views;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.datatype.shm.SharedHeap;
import org.jspecify.annotations.Nullable;

/** Get and put as plain copies, for buffers of the {@link SharedHeap}. A key is the number of the owner's segment. */
final class SingleCopy implements Rdma {
    private final SharedHeap heap;
    private final SegmentPool.Neighbour neighbour;
    private final ArrayDeque<Shown> idle = new ArrayDeque<>();

    SingleCopy(SegmentPool segments, String neighboursSegment) {
        heap = segments.heap();
        neighbour = segments.neighbour(neighboursSegment);
    }

    @Override
    public long threshold() {
        return SharedHeap.SMALLEST_BYTES;
    }

    @Override
    public boolean usesProcessor() {
        return true;
    }

    @Override
    public @Nullable Exposure expose(Cursor data, boolean writable) {
        Views.View place = data.isContiguous() ? heap.locate(data.storage()) : null;
        if (place == null) {
            return null;
        }
        Shown shown = idle.isEmpty() ? new Shown() : idle.pop();
        shown.storage = data.storage();
        shown.address = place.offset() + data.origin();
        shown.key = SharedHeap.segmentOf(place).number();
        return shown;
    }

    @Override
    public boolean get(long address, long key, Cursor into, long length, Listener listener) {
        listener.onTransferred(copy(address, key, into, length, true));
        return true;
    }

    @Override
    public boolean put(long address, long key, Cursor from, long length, Listener listener) {
        listener.onTransferred(copy(address, key, from, length, false));
        return true;
    }

    private @Nullable MpiError copy(long address, long key, Cursor local, long length, boolean inwards) {
        Region region;
        try {
            region = neighbour.segment(key, false);
        } catch (Unavailable e) {
            return new MpiError(ErrorClass.OTHER, e.reason(), e);
        }
        if (address < 0 || length > region.size() - address) {
            return new MpiError(
                    ErrorClass.RMA_RANGE,
                    length + " bytes at " + address + " lie outside a shared segment of " + region.size());
        }
        if (inwards) {
            local.write(region, (int) address, (int) length);
        } else {
            local.read(region, (int) address, (int) length);
        }
        return null;
    }

    private final class Shown implements Exposure {
        /** Keeps the segment from being given to another buffer. */
        @Nullable
        Object storage;

        long address;
        long key;

        @Override
        public long address() {
            return address;
        }

        @Override
        public long key() {
            return key;
        }

        @Override
        public void close() {
            if (storage != null) {
                storage = null;
                idle.push(this);
            }
        }
    }
}
