package org.braidmpi.bml.remote;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.braidmpi.bml.Condition;
import org.braidmpi.bml.Needs;
import org.braidmpi.bml.Progress;
import org.braidmpi.bml.Protocol;
import org.braidmpi.bml.Route;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.datatype.TypeCodec;
import org.braidmpi.core.error.JobFailed;
import org.braidmpi.core.memory.Region;
import org.jspecify.annotations.Nullable;

/**
 * This rank as the origin of accesses to one peer. Transfers in flight lie in a ring, in the order of their start, and
 * a caller that finds it full waits. That bounds the memory at both ends, and answering never needs a slot.
 *
 * <p>A write has no answer of its own. The target counts them, and sends the count when asked.
 */
final class Requester {
    final RemoteMemory memory;
    final Route route;

    private final Progress progress;
    private final @Nullable Transfer[] ring;
    private final @Nullable Type[] layouts = new Type[Wire.LAYOUTS];
    private final ArrayDeque<Ticket> tickets = new ArrayDeque<>();
    private final List<Fault> faults = new ArrayList<>();
    private int nextLayout;
    private int oldestSlot;
    private int inFlight;
    private long retired;
    private long writes;
    private long writesAsked;
    private long writesConfirmed;

    Requester(RemoteMemory memory, Route route, int depth) {
        this.memory = memory;
        this.route = route;
        progress = memory.bml.progress();
        ring = new Transfer[depth];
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

    /** The caller has waited for room, and has not left the gate since. */
    Transfer newTransfer(@Nullable Completion completion) {
        int slot = oldestSlot + inFlight++;
        slot -= slot >= ring.length ? ring.length : 0;
        Transfer transfer = ring[slot];
        if (transfer == null) {
            transfer = new Transfer(this, slot);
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
        return Wire.ACKNOWLEDGE;
    }

    /** The control bits that name a derived type at the target, which is sent there if it is not among the latest. */
    @SuppressWarnings("ReferenceEquality")
    long layoutBits(Type layout) {
        for (int i = 0; i < layouts.length; i++) {
            if (layouts[i] == layout) {
                return Wire.withLayout(i + 1);
            }
        }
        byte[] form = TypeCodec.encode(layout);
        long bits = Wire.withLayout(nextLayout + 1);
        layouts[nextLayout] = layout;
        nextLayout = (nextLayout + 1) % layouts.length;
        Transfer definition = newTransfer(null);
        definition.outgoing.bindBytes(form, 0, form.length);
        definition.send(Wire.DEFINE, 0, form.length, bits);
        return bits;
    }

    void askForCount() {
        if (writesAsked < writes) {
            awaitRoom();
            writesAsked = writes;
            newTransfer(null).send(Wire.FLUSH, 0, 0, 0);
        }
    }

    /** Waits for what has been started so far; other threads may start more meanwhile. */
    void flush(boolean atTarget) {
        if (atTarget) {
            askForCount();
        }
        long needed = atTarget ? writes : 0;
        if (inFlight > 0 || writesConfirmed < needed) {
            await(retired + inFlight, needed);
        }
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
    Fault takeFault(int area) {
        for (int i = 0; i < faults.size(); i++) {
            if (faults.get(i).area() == area) {
                return faults.remove(i);
            }
        }
        return null;
    }

    void onAnswer(int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        switch (Protocol.type(kind)) {
            case Wire.DATA -> asking(h0).onData(h1, data, offset, length);
            case Wire.ACK -> {
                if (h0 < writesConfirmed || h0 > writes) {
                    throw broken("an acknowledgement of " + h0 + " writes, of " + writes + " made");
                }
                writesConfirmed = h0;
                writesAsked = Math.max(writesAsked, h0);
            }
            case Wire.LEASED -> asking(h0).onLeased(Protocol.spare(kind) != 0, h1, h2);
            case Wire.FAULT -> onFault(Protocol.spare(kind), h0, data, offset, length);
            default -> throw broken("a one-sided answer of the unknown kind " + kind);
        }
    }

    private void onFault(int area, long slot, Region data, int offset, int length) {
        if (length != Wire.FAULT_BYTES) {
            throw broken("a refusal of " + length + " bytes");
        }
        Fault fault = new Fault(
                area, data.getLong(offset), data.getLong(offset + Long.BYTES), data.getLong(offset + 2 * Long.BYTES));
        if (slot != Wire.NO_SLOT) {
            asking(slot).onFault(fault);
        } else {
            Fault earlier = takeFault(area);
            faults.add(earlier != null ? earlier : fault);
        }
    }

    private Transfer asking(long slot) {
        Transfer transfer = slot >= 0 && slot < ring.length ? ring[(int) slot] : null;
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
        public boolean isMet() {
            return retired >= transfers && writesConfirmed >= confirmed;
        }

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
