package org.braidmpi.btl.sm;

import java.util.ArrayDeque;
import java.util.Arrays;
import org.braidmpi.bml.Rdma;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.memory.Region;
import org.braidmpi.core.shm.SharedHeap;
import org.braidmpi.core.shm.SharedSegments;
import org.jspecify.annotations.Nullable;

/** Get and put as plain copies, for buffers of the {@link SharedHeap}. A key is the number of the owner's segment. */
final class SingleCopy implements Rdma {
    private final SharedSegments segments;
    private final String neighboursSegment;
    private final ArrayDeque<Shown> idle = new ArrayDeque<>();
    private @Nullable Region[] mapped = new Region[8];

    SingleCopy(SharedSegments segments, String neighboursSegment) {
        this.segments = segments;
        this.neighboursSegment = neighboursSegment;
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
        SharedHeap.Place place = data.isContiguous() ? segments.heap().locate(data.storage()) : null;
        if (place == null) {
            return null;
        }
        Shown shown = idle.isEmpty() ? new Shown() : idle.pop();
        shown.storage = data.storage();
        shown.address = place.offset() + data.origin();
        shown.key = place.segment().number();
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
            region = segment(key);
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

    /** The neighbour never removes a heap segment, so the mapping is good for the rest of the job. */
    private Region segment(long number) throws Unavailable {
        Region region = number >= 0 && number < mapped.length ? mapped[(int) number] : null;
        if (region == null) {
            region = segments.attachForGood(SharedSegments.sibling(neighboursSegment, number));
            if (number >= mapped.length) {
                mapped = Arrays.copyOf(mapped, 2 * (int) number);
            }
            mapped[(int) number] = region;
        }
        return region;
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
