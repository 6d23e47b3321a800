package org.braidmpi.osc.remote;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.TypeCodec;
import org.jspecify.annotations.Nullable;

/**
 * This rank as the origin of accesses to one peer. Transfers in flight lie in a ring, in the order of their start, and
 * a caller that finds it full waits. That bounds the memory at both ends, and answering never needs a slot.
 *
 * <p>A write has no answer of its own. The target counts them, and sends the count when asked.
 */
final class OriginState {
    final RemoteMemory memory;
    final Route route;

    private final Progress progress;
    private final @Nullable OriginSlot[] ring;
    private final @Nullable Type[] layouts = new Type[RmaHeaders.LAYOUTS];
    private final ArrayDeque<Ticket> tickets = new ArrayDeque<>();
    private final List<RangeFault> faults = new ArrayList<>();
    private int nextLayout;
    private int oldestSlot;
    private int inFlight;
    private long retired;
    private long writes;
    private long writesAsked;
    private long writesConfirmed;
    private long redone;

    OriginState(RemoteMemory memory, Route route, int depth) {
        this.memory = memory;
        this.route = route;
        progress = memory.bml.progress();
        ring = new OriginSlot[depth];
    }

    /** Waits until two transfers can start: a request, and the definition of its layout. */
    void awaitRoom() {
        awaitFewerThan(ring.length - 1);
    }

    void awaitFewerThan(int most) {
        int bound = Math.min(most, ring.length - 1);
        while (inFlight >= bound) {
            await(retired + inFlight - bound + 1, 0);
        }
    }

    /** The caller has waited for room, and has not left the lock since. */
    OriginSlot newTransfer(@Nullable AccessRequest completion) {
        int slot = oldestSlot + inFlight++;
        slot -= slot >= ring.length ? ring.length : 0;
        OriginSlot transfer = ring[slot];
        if (transfer == null) {
            transfer = new OriginSlot(this, slot);
            ring[slot] = transfer;
        }
        return transfer.open(completion);
    }

    void retireFinished() {
        while (inFlight > 0 && !Objects.requireNonNull(ring[oldestSlot]).isOpen()) {
            retired++;
            inFlight--;
            // An empty ring starts again at 0, so that a program with little in flight touches few slots.
            oldestSlot = inFlight == 0 || oldestSlot + 1 == ring.length ? 0 : oldestSlot + 1;
        }
    }

    /**
     * Counts a write that is about to be queued, and returns its flags. A lone write asks for the count at once, so
     * that a put and its flush are one message each way; a stream asks at most once a round trip.
     */
    long countWrite() {
        if (writes++ != writesConfirmed) {
            return 0;
        }
        writesAsked = writes;
        return RmaHeaders.ACKNOWLEDGE;
    }

    /** The control bits that name a derived type at the target, which is sent there if it is not among the latest. */
    @SuppressWarnings("ReferenceEquality")
    long layoutBits(Type layout) {
        for (int i = 0; i < layouts.length; i++) {
            if (layouts[i] == layout) {
                return RmaHeaders.withLayout(i + 1);
            }
        }
        byte[] form = TypeCodec.encode(layout);
        long bits = RmaHeaders.withLayout(nextLayout + 1);
        layouts[nextLayout] = layout;
        nextLayout = (nextLayout + 1) % layouts.length;
        OriginSlot definition = newTransfer(null);
        definition.outgoing.bindBytes(form, 0, form.length);
        definition.send(RmaHeaders.DEFINE, 0, form.length, bits);
        return bits;
    }

    void askForCount() {
        if (writesAsked < writes) {
            awaitRoom();
            writesAsked = writes;
            newTransfer(null).send(RmaHeaders.FLUSH, 0, 0, 0);
        }
    }

    /** Waits for what has been started so far; other threads may start more meanwhile. */
    void flush(boolean atTarget) {
        long redoneBefore;
        do {
            redoneBefore = redone;
            if (atTarget) {
                askForCount();
            }
            long needed = atTarget ? writes : 0;
            if (inFlight > 0 || writesConfirmed < needed) {
                await(retired + inFlight, needed);
            }
        } while (atTarget && redone != redoneBefore);
    }

    /** Why no answer will come, or null. */
    @Nullable
    MpiError death() {
        return progress.failures().ofPeer(route.peer());
    }

    void onGone() {
        for (OriginSlot slot : ring) {
            if (slot != null) {
                slot.failIfUnanswerable();
            }
        }
    }

    /** A put by RDMA has become a write, which a flush under way has not counted. */
    void onRedone() {
        redone++;
    }

    private void await(long transfers, long confirmed) {
        Ticket idle = tickets.poll();
        Ticket ticket = idle != null ? idle : new Ticket();
        ticket.transfers = transfers;
        ticket.confirmed = confirmed;
        progress.await(ticket);
        tickets.push(ticket);
    }

    /** The first refused write to an area since the last call, or null. */
    @Nullable
    RangeFault takeFault(int area) {
        for (int i = 0; i < faults.size(); i++) {
            if (faults.get(i).area() == area) {
                return faults.remove(i);
            }
        }
        return null;
    }

    void onAnswer(int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        switch (Protocol.type(kind)) {
            case RmaHeaders.DATA -> asking(h0).onData(h1, data, offset, length);
            case RmaHeaders.ACK -> {
                if (h0 < writesConfirmed || h0 > writes) {
                    throw broken("an acknowledgement of " + h0 + " writes, of " + writes + " made");
                }
                writesConfirmed = h0;
                writesAsked = Math.max(writesAsked, h0);
            }
            case RmaHeaders.LEASED -> asking(h0).onLeased(Protocol.spare(kind) != 0, h1, h2);
            case RmaHeaders.FAULT -> onFault(Protocol.spare(kind), h0, data, offset, length);
            default -> throw broken("a one-sided answer of the unknown kind " + kind);
        }
    }

    private void onFault(int area, long slot, Region data, int offset, int length) {
        if (length != RmaHeaders.FAULT_BYTES) {
            throw broken("a refusal of " + length + " bytes");
        }
        RangeFault fault = new RangeFault(
                area, data.getLong(offset), data.getLong(offset + Long.BYTES), data.getLong(offset + 2 * Long.BYTES));
        if (slot != RmaHeaders.NO_SLOT) {
            asking(slot).onFault(fault);
        } else {
            RangeFault earlier = takeFault(area);
            faults.add(earlier != null ? earlier : fault);
        }
    }

    private OriginSlot asking(long slot) {
        OriginSlot transfer = slot >= 0 && slot < ring.length ? ring[(int) slot] : null;
        if (transfer == null || !transfer.awaitsAnswer()) {
            throw broken("an answer to the one-sided request " + slot + ", which expects none");
        }
        return transfer;
    }

    JobFailed broken(String what) {
        return memory.bml.brokenProtocol(route.peer(), what);
    }

    private final class Ticket implements Condition {
        long transfers;
        long confirmed;

        @Override
        public boolean isDone() {
            return retired >= transfers && (writesConfirmed >= confirmed || death() != null);
        }

        /** A dead peer's transfers end by themselves, and then the window raises the error. */
        @Override
        public void abort(MpiError cause) {}

        /** The card may be at work, with no fragment to show for it. */
        @Override
        public void tellNeeds(Needs needs) {
            needs.peer(route.peer());
            needs.unknown();
        }

        @Override
        public Route awaitedRoute() {
            return route;
        }
    }
}
