package org.braidmpi.osc.remote;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * An area of another rank, as its origin sees it. Puts and gets of one run go by RDMA where the route has it and the
 * target can expose the memory. All else is a message, and so is every atomic: the target's processor applies them all.
 */
public final class PeerMemory implements MemoryAccess {
    /** The size of an area whose stretches come and go. */
    public static final long CHANGING = -1;

    /** The target holds a copy of each fetched piece until it has gone, so few long ones may be in flight. */
    private static final int LONG_FETCHES = 16;

    private static final int LONG_FETCH_BYTES = 1 << 10;

    private final OriginState requester;
    private final Route route;
    private final int rank;
    private final int id;
    private final long fixedSize;
    private boolean keyAsked;
    private boolean keyKnown;
    private long exposedAddress;
    private long key;
    private @Nullable MpiError failure;

    PeerMemory(OriginState requester, int rank, int id, long fixedSize) {
        this.requester = requester;
        this.route = requester.route;
        this.rank = rank;
        this.id = id;
        this.fixedSize = fixedSize;
    }

    @Override
    public void put(
            Object origin, Type type, long address, Type layout, long bytes, @Nullable AccessRequest completion) {
        copy(true, origin, type, address, layout, bytes, completion);
    }

    @Override
    public void get(
            Object origin, Type type, long address, Type layout, long bytes, @Nullable AccessRequest completion) {
        copy(false, origin, type, address, layout, bytes, completion);
    }

    private void copy(
            boolean writing,
            Object origin,
            Type type,
            long address,
            Type layout,
            long bytes,
            @Nullable AccessRequest completion) {
        boolean oneRun = isOneRun(layout, bytes);
        long start = oneRun ? address + layout.trueLb() : address;
        Rdma rdma = oneRun ? route.rdma() : null;
        if (rdma != null && fixedSize != CHANGING && !keyAsked) {
            askForKey();
        }
        requester.awaitRoom();
        long bits = oneRun ? 0 : requester.layoutBits(layout);
        OriginSlot transfer = requester.newTransfer(completion);
        // The key of memory that may be detached is good for one transfer, which only a long one repays.
        boolean leased = rdma != null
                && fixedSize == CHANGING
                && bytes >= rdma.threshold()
                && transfer.lease(this, RmaHeaders.kind(RmaHeaders.LEASE, id), start, bytes, false);
        MemoryAccess.bind(writing ? transfer.outgoing : transfer.incoming, origin, 0, type, bytes);
        if (leased) {
            transfer.startRdma(this, writing, start, transfer.leasedAddress(), transfer.leasedKey());
        } else if (rdma != null && keyKnown) {
            transfer.startRdma(this, writing, start, exposedAddress + start, key);
        } else {
            sendCopy(transfer, writing, start, bytes, bits);
        }
    }

    /** A put or a get as a message. */
    void sendCopy(OriginSlot transfer, boolean writing, long start, long bytes, long bits) {
        if (writing) {
            transfer.send(RmaHeaders.kind(RmaHeaders.PUT, id), start, bytes, bits | requester.countWrite());
        } else {
            transfer.ask(this, RmaHeaders.kind(RmaHeaders.GET, id), start, bytes, bits);
        }
    }

    private void askForKey() {
        keyAsked = true;
        requester.awaitRoom();
        OriginSlot transfer = requester.newTransfer(null);
        keyKnown = transfer.lease(this, RmaHeaders.kind(RmaHeaders.LEASE, id), 0, fixedSize, true);
        exposedAddress = transfer.leasedAddress();
        key = transfer.leasedKey();
        transfer.close();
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
        boolean oneRun = isOneRun(layout, bytes);
        long start = oneRun ? address + layout.trueLb() : address;
        int kind = RmaHeaders.kind(RmaHeaders.ACCUMULATE, id);
        for (long piece = 0, from = 0; from < bytes; piece++, from += Accumulator.PIECE_BYTES) {
            long length = Math.min(bytes - from, Accumulator.PIECE_BYTES);
            if (result != null && length > LONG_FETCH_BYTES) {
                requester.awaitFewerThan(LONG_FETCHES);
            } else {
                requester.awaitRoom();
            }
            long bits = RmaHeaders.withReduction(reduction) | RmaHeaders.withPiece(piece);
            bits |= oneRun ? 0 : requester.layoutBits(layout);
            OriginSlot transfer = requester.newTransfer(completion);
            if (origin != null) {
                MemoryAccess.bind(transfer.outgoing, origin, 0, type, bytes).narrow(from, length);
            }
            if (result == null) {
                transfer.send(kind, start, bytes, bits | requester.countWrite());
            } else {
                MemoryAccess.bind(transfer.incoming, result, 0, resultType, bytes)
                        .narrow(from, length);
                transfer.ask(this, kind, start, bytes, bits | RmaHeaders.FETCH);
            }
        }
    }

    @Override
    public void compareAndSwap(long expected, long value, Object result, long address, int width) {
        requester.awaitRoom();
        OriginSlot transfer = requester.newTransfer(null);
        transfer.carry(expected, value);
        transfer.incoming.bindBytes(result, 0, width);
        transfer.ask(this, RmaHeaders.kind(RmaHeaders.SWAP, id), address, width, 0);
    }

    private static boolean isOneRun(Type layout, long bytes) {
        return layout.isContiguous() || layout.isOneRun(MemoryAccess.items(bytes, layout));
    }

    /** Starts a flush, so that flushes of several peers overlap. */
    public void beginFlush() {
        requester.askForCount();
    }

    /** Waits until all accesses so far are complete here, and with {@code atTarget} also there. */
    public void flush(boolean atTarget) {
        requester.flush(atTarget);
    }

    /** The first error that no request has reported, or null. It is given once. */
    public @Nullable MpiError takeFailure() {
        RangeFault fault = requester.takeFault(id);
        if (fault != null) {
            noteFailure(explain(fault));
        }
        MpiError first = failure;
        failure = null;
        return first;
    }

    /** Whether puts and gets go by RDMA. It is known after the first of them. */
    public boolean usesRdma() {
        return keyKnown;
    }

    void noteFailure(MpiError cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    MpiError explain(RangeFault fault) {
        if (fault.size() == RangeFault.FREED) {
            boolean afterDeath = requester.memory.bml.deaths().areTolerated();
            return new MpiError(
                    afterDeath ? ErrorClass.PROC_FAILED : ErrorClass.RMA_RANGE,
                    "rank " + rank + " has freed the window");
        }
        return fault.size() == RangeFault.AMBIGUOUS_ORDER
                ? ExposedMemory.ambiguousOrder(rank)
                : ExposedMemory.notAttached(rank, fault.low(), fault.high(), fault.size());
    }
}
