package org.braidmpi.osc;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.osc.remote.ExposedMemory;
import org.braidmpi.osc.remote.MemoryAccess;
import org.braidmpi.osc.remote.PeerMemory;
import org.jspecify.annotations.Nullable;

/** One member's part of a window, as this rank sees it: its shape, the ways to it, and this rank's epochs with it. */
final class Target {
    final int rank;
    final int peer;
    final int area;
    final long size;
    final long unit;

    private final long context;
    private final boolean dynamic;
    private final boolean inOtherOrder;
    private final long largestDisplacement;

    /** The part as this rank can load and store it, or null. */
    @Nullable
    Region mapped;

    int mappedOffset;

    /** The way for puts and gets. Null until its first use, if it is {@link #remote}. */
    @Nullable
    MemoryAccess copies;

    /** The way for accumulates, likewise. */
    @Nullable
    MemoryAccess atomics;

    @Nullable
    PeerMemory remote;

    Hold hold = Hold.NONE;
    boolean granted;
    boolean started;

    /** Its calls of post that named this rank, and that no start here has yet used. */
    int posts;

    final Condition posted = new Condition() {
        @Override
        public boolean isDone() {
            return posts > 0;
        }

        @Override
        public void tellNeeds(Needs needs) {
            needs.communicator(context);
            needs.peer(peer);
        }

        @Override
        public String awaited() {
            return Target.this + " to call post with this rank in its group";
        }
    };

    /** This rank's claim on the part's lock. */
    enum Hold {
        NONE,
        /** A thread is inside lock or unlock. */
        CHANGING,
        SHARED,
        EXCLUSIVE,
        /** Locked with MODE_NOCHECK, so there is nothing to give back. */
        UNCHECKED
    }

    Target(int rank, int peer, long context, PartDescription offer) {
        this.context = context;
        this.rank = rank;
        this.peer = peer;
        area = offer.area();
        size = offer.size();
        unit = offer.unit();
        inOtherOrder = offer.inOtherOrder();
        dynamic = offer.flavor() == Flavor.DYNAMIC;
        largestDisplacement = ExposedMemory.ADDRESS_LIMIT / unit;
    }

    /** For a deadlock report, which numbers ranks as in the world. */
    @Override
    public String toString() {
        return "rank " + peer + (peer == rank ? "" : " (rank " + rank + " of the window)");
    }

    /** As {@link Reduction#checkOrder}, for this part and an access's buffers. */
    void checkOrder(Reduction reduction, @Nullable Object origin, @Nullable Object result) {
        reduction.checkOrder("origin", origin);
        reduction.checkOrder("result", result);
        if (inOtherOrder && reduction.dependsOnByteOrder()) {
            throw ExposedMemory.ambiguousOrder(rank);
        }
    }

    long fixedSize() {
        return dynamic ? PeerMemory.CHANGING : size;
    }

    /** The address of some items, which hold at least one byte. Only its owner can check a dynamic part. */
    long locate(long displacement, int count, Type type) {
        long address = displacement * unit;
        if (displacement < 0
                || displacement > largestDisplacement
                || count > type.maxCount()
                || (!dynamic && (address + type.lowestByte(count) < 0 || address + type.highestByte(count) > size))) {
            throw outside(displacement, count, type);
        }
        return address;
    }

    private MpiError outside(long displacement, int count, Type type) {
        String window = "the window at rank " + rank + (dynamic ? "" : " has " + size + " bytes");
        if (displacement < 0) {
            return new MpiError(
                    ErrorClass.DISP, "targetDisp is " + displacement + ", but must not be negative; " + window);
        }
        String range = "bytes beyond any address";
        if (displacement <= largestDisplacement && count <= type.maxCount()) {
            long address = displacement * unit;
            range = "bytes " + (address + type.lowestByte(count)) + " to " + (address + type.highestByte(count) - 1);
        }
        return new MpiError(
                ErrorClass.RMA_RANGE,
                count + " " + type + " at targetDisp " + displacement + " are " + range + ", but " + window
                        + (dynamic ? " ends below them" : ", in units of " + unit));
    }
}
