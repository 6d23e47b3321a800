package org.braidmpi.osc.remote;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.FragmentHandler;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.reduce.Reduction;
import org.jspecify.annotations.Nullable;

/** Memory of this rank that peers may name: stretches of any storage, each at an address of its own. */
public final class ExposedMemory {
    /** Above every address and size, and far enough below an overflow. */
    public static final long ADDRESS_LIMIT = 1L << 60;

    private final int id;
    private final List<Stretch> stretches = new ArrayList<>();
    private final List<Rdma.Exposure> exposures = new ArrayList<>();
    private @Nullable FragmentHandler owner;
    private long size;

    /** A run of an array, a buffer or a region. As a condition, it is met when no transfer is using it. */
    public static final class Stretch implements Condition {
        private final Object storage;
        private final long offset;
        private final long address;
        private final long size;
        int users;

        /** The {@code size} bytes from {@code offset} of the storage have the addresses from {@code address}. */
        public Stretch(Object storage, long offset, long address, long size) {
            this.storage = storage;
            this.offset = offset;
            this.address = address;
            this.size = size;
        }

        public Object storage() {
            return storage;
        }

        public boolean isAmbiguousFor(Reduction reduction) {
            return BufferCheck.isInOtherOrder(storage) && reduction.dependsOnByteOrder();
        }

        public long address() {
            return address;
        }

        /** Where an address lies in the storage. */
        public long offsetOf(long at) {
            return offset + at - address;
        }

        @Override
        public boolean isDone() {
            return users == 0;
        }
    }

    ExposedMemory(int id) {
        this.id = id;
    }

    /** What peers call it. */
    public int id() {
        return id;
    }

    public List<Stretch> stretches() {
        return stretches;
    }

    /** The bytes of all stretches. */
    public long size() {
        return size;
    }

    /** Who takes the fragments that another protocol addresses to this area. */
    public @Nullable FragmentHandler owner() {
        return owner;
    }

    public void setOwner(FragmentHandler receiver) {
        owner = receiver;
    }

    /** The stretch must lie above all earlier ones. */
    public void add(Stretch stretch) {
        stretches.add(stretch);
        size += stretch.size;
    }

    /** No new access finds the stretch. Wait for it, as a condition, to be sure that no old one still runs. */
    public void remove(Stretch stretch) {
        stretches.remove(floor(stretch.address));
        size -= stretch.size;
    }

    /** The stretch that holds all the addresses from {@code low} to just below {@code high}, or null. */
    public @Nullable Stretch find(long low, long high) {
        int index = floor(low);
        if (index < 0) {
            return null;
        }
        Stretch stretch = stretches.get(index);
        return high <= stretch.address + stretch.size ? stretch : null;
    }

    private int floor(long address) {
        int low = 0;
        int high = stretches.size() - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            if (stretches.get(middle).address <= address) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return high;
    }

    /** The error for an access that no stretch of a rank's area holds. */
    public static MpiError notAttached(int rank, long low, long high, long size) {
        return new MpiError(
                ErrorClass.RMA_RANGE,
                "addresses " + low + " to " + (high - 1) + " at rank " + rank + " are not inside one attached buffer;"
                        + " its window has " + size + " bytes attached. Use an address from getAddress, and detach"
                        + " only after the last access is complete");
    }

    /** The error for arithmetic on a stretch that is a ByteBuffer in the other byte order. */
    public static MpiError ambiguousOrder(int rank) {
        return BufferCheck.ambiguousOrder("the window's memory at rank " + rank, "an accumulate");
    }

    void keep(Rdma.Exposure exposure) {
        exposures.add(exposure);
    }

    void closeExposures() {
        for (Rdma.Exposure exposure : exposures) {
            exposure.close();
        }
        exposures.clear();
    }
}
