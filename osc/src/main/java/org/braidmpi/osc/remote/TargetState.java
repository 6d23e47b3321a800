package org.braidmpi.osc.remote;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.datatype.type.TypeCodec;
import org.jspecify.annotations.Nullable;

/**
 * This rank as the target of one peer. It applies requests in the order of their arrival, inside the rank's lock, which
 * is what makes accumulates atomic and ordered. It checks the whole range of each before it touches a byte.
 */
final class TargetState {
    private static final Operator[] OPERATORS = Operator.values();

    private final RemoteMemory memory;
    private final Route route;
    private final ReplyQueue answers;
    private final BlockPool blocks;
    private final Cursor target = new Cursor();
    private final @Nullable Type[] layouts = new Type[RmaHeaders.LAYOUTS + 1];
    private final List<Lease> leases = new ArrayList<>();
    private final ArrayDeque<Lease> idleLeases = new ArrayDeque<>();

    // The request in hand, whose payload may come in several fragments.
    private int kind;
    private long address;
    private long bytes;
    private long control;
    private long payloadLeft;
    private ExposedMemory.@Nullable Stretch written;
    private BlockPool.@Nullable Block gathered;
    private int gatheredBytes;

    private static final class Lease {
        int slot;
        ExposedMemory.@Nullable Stretch stretch;
        Rdma.@Nullable Exposure exposure;
    }

    TargetState(RemoteMemory memory, Route route) {
        this.memory = memory;
        this.route = route;
        answers = new ReplyQueue(memory, route);
        blocks = memory.bml.blocks();
        layouts[RmaHeaders.RUN] = Type.BYTE;
    }

    void onRequest(int requestKind, long h0, long h1, long h2, Region data, int offset, int length) {
        int type = Protocol.type(requestKind);
        if ((type == RmaHeaders.MORE) != (payloadLeft > 0)) {
            throw broken("a one-sided fragment out of turn");
        }
        if (type == RmaHeaders.MORE) {
            onPayload(data, offset, length);
            return;
        }
        kind = requestKind;
        address = h0;
        bytes = h1;
        control = h2;
        switch (type) {
            case RmaHeaders.PUT -> onPut(data, offset, length);
            case RmaHeaders.GET -> onGet();
            case RmaHeaders.ACCUMULATE ->
                gather(reduction().operator() == Operator.NO_OP ? 0 : piece(), data, offset, length);
            case RmaHeaders.SWAP -> onSwap(data, offset, length);
            case RmaHeaders.DEFINE -> gather(bytes, data, offset, length);
            case RmaHeaders.FLUSH -> answers.acknowledge();
            case RmaHeaders.LEASE -> onLease();
            default -> onRelease();
        }
    }

    /** The origin is dead, so what it was writing or had leased is free. */
    void onGone() {
        if (written != null) {
            written.users--;
            written = null;
            target.release();
        }
        if (gathered != null) {
            blocks.give(gathered);
            gathered = null;
        }
        for (Lease lease : leases) {
            Objects.requireNonNull(lease.exposure).close();
            Objects.requireNonNull(lease.stretch).users--;
        }
        leases.clear();
    }

    private void onPut(Region data, int offset, int length) {
        ExposedMemory.Stretch stretch = bindTarget(false);
        if (stretch != null && length == bytes) {
            target.write(data, offset, length);
            target.release();
            answers.onWriteApplied(control);
            return;
        }
        written = stretch;
        if (stretch != null) {
            stretch.users++;
        }
        payloadLeft = bytes;
        onPayload(data, offset, length);
    }

    private void onGet() {
        ExposedMemory.Stretch stretch = find(true);
        if (stretch != null) {
            Reply answer = answers.next();
            MemoryAccess.bind(answer.data, stretch.storage(), stretch.offsetOf(address), layout(), bytes);
            answer.stream(RmaHeaders.slot(control), stretch);
        }
    }

    /** Collects a payload that must be whole before it is used, since a fragment may end inside an item. */
    private void gather(long payload, Region data, int offset, int length) {
        if (payload == length) {
            onWhole(data, offset, length);
            return;
        }
        if (payload < length || payload > TypeCodec.MOST_BYTES) {
            throw broken("a one-sided request with " + length + " of " + payload + " bytes");
        }
        gathered = blocks.take((int) payload);
        gatheredBytes = 0;
        payloadLeft = payload;
        onPayload(data, offset, length);
    }

    private void onPayload(Region data, int offset, int length) {
        if (length > payloadLeft) {
            throw broken("more bytes than its one-sided request announced");
        }
        payloadLeft -= length;
        BlockPool.Block block = gathered;
        if (block != null) {
            data.copyTo(offset, block.region(), block.offset() + gatheredBytes, length);
            gatheredBytes += length;
            if (payloadLeft == 0) {
                gathered = null;
                onWhole(block.region(), block.offset(), gatheredBytes);
                blocks.give(block);
            }
            return;
        }
        if (written != null) {
            target.write(data, offset, length);
        }
        if (payloadLeft == 0) {
            if (written != null) {
                written.users--;
                written = null;
                target.release();
            }
            answers.onWriteApplied(control);
        }
    }

    private void onWhole(Region data, int offset, int length) {
        if (Protocol.type(kind) == RmaHeaders.ACCUMULATE) {
            accumulate(data, offset);
            return;
        }
        int code = RmaHeaders.layout(control);
        if (code == RmaHeaders.RUN || code >= layouts.length) {
            throw broken("a datatype for the layout code " + code);
        }
        try {
            layouts[code] = TypeCodec.decode(data.bytes().slice(offset, length));
        } catch (MpiError e) {
            throw broken("a malformed datatype: " + e.getMessage());
        }
    }

    private void accumulate(Region values, int offset) {
        boolean fetching = (control & RmaHeaders.FETCH) != 0;
        int length = piece();
        if (bindTarget(fetching) != null) {
            target.narrow(RmaHeaders.piece(control) * Accumulator.PIECE_BYTES, length);
            BlockPool.Block old = fetching ? blocks.take(length) : null;
            if (old != null) {
                target.read(old.region(), old.offset(), length);
                target.seek(0);
            }
            memory.accumulator().apply(reduction(), values, offset, target, length);
            target.release();
            if (old != null) {
                answers.next().sendCopy(RmaHeaders.slot(control), old, length);
            }
        }
        if (!fetching) {
            answers.onWriteApplied(control);
        }
    }

    private void onSwap(Region data, int offset, int length) {
        if (length != RmaHeaders.SWAP_BYTES || bytes > Long.BYTES || Long.bitCount(bytes) != 1) {
            throw broken("a compare-and-swap of " + bytes + " bytes");
        }
        if (bindTarget(true) != null) {
            int width = (int) bytes;
            long expected = data.getLong(offset);
            long old = memory.accumulator().compareAndSwap(target, width, expected, data.getLong(offset + Long.BYTES));
            target.release();
            BlockPool.Block block = blocks.take(width);
            RawValue.put(block.region(), block.offset(), width, old);
            answers.next().sendCopy(RmaHeaders.slot(control), block, width);
        }
    }

    /** A range that cannot be exposed is only declined: the message that the origin then sends finds any fault. */
    private void onLease() {
        ExposedMemory area = memory.area(Protocol.spare(kind));
        ExposedMemory.Stretch stretch = area == null || !isSound() ? null : area.find(address, address + bytes);
        Rdma rdma = route.rdma();
        Rdma.Exposure exposure = null;
        if (area != null && stretch != null && rdma != null) {
            exposure = rdma.expose(target.bindBytes(stretch.storage(), stretch.offsetOf(address), bytes), true);
            target.release();
            if (exposure != null && (control & RmaHeaders.KEEP) != 0) {
                area.keep(exposure);
            } else if (exposure != null) {
                lend(stretch, exposure);
            }
        }
        answers.next().sendLease(RmaHeaders.slot(control), exposure);
    }

    private void lend(ExposedMemory.Stretch stretch, Rdma.Exposure exposure) {
        Lease idle = idleLeases.poll();
        Lease lease = idle != null ? idle : new Lease();
        lease.slot = RmaHeaders.slot(control);
        lease.stretch = stretch;
        lease.exposure = exposure;
        stretch.users++;
        leases.add(lease);
    }

    private void onRelease() {
        for (int i = 0; i < leases.size(); i++) {
            if (leases.get(i).slot == RmaHeaders.slot(control)) {
                Lease lease = leases.remove(i);
                Objects.requireNonNull(lease.exposure).close();
                Objects.requireNonNull(lease.stretch).users--;
                lease.exposure = null;
                lease.stretch = null;
                idleLeases.push(lease);
                return;
            }
        }
        throw broken("the end of a lease that it does not hold");
    }

    private ExposedMemory.@Nullable Stretch bindTarget(boolean hasSlot) {
        ExposedMemory.Stretch stretch = find(hasSlot);
        if (stretch != null) {
            MemoryAccess.bind(target, stretch.storage(), stretch.offsetOf(address), layout(), bytes);
        }
        return stretch;
    }

    /** The stretch that holds all the bytes of the request. If there is none, the origin is told. */
    private ExposedMemory.@Nullable Stretch find(boolean hasSlot) {
        Type layout = layout();
        if (!isSound() || (!layout.isContiguous() && MemoryAccess.items(bytes, layout) > layout.maxCount())) {
            throw broken("a one-sided request for " + bytes + " bytes at " + address);
        }
        long low = MemoryAccess.lowest(address, layout, bytes);
        long high = MemoryAccess.highest(address, layout, bytes);
        ExposedMemory area = memory.area(Protocol.spare(kind));
        ExposedMemory.Stretch stretch = area == null ? null : area.find(low, high);
        boolean ambiguous =
                stretch != null && Protocol.type(kind) == RmaHeaders.ACCUMULATE && stretch.isAmbiguousFor(reduction());
        if (stretch == null || ambiguous) {
            long size = ambiguous ? RangeFault.AMBIGUOUS_ORDER : area == null ? RangeFault.FREED : area.size();
            RangeFault fault = new RangeFault(Protocol.spare(kind), low, high, size);
            if (hasSlot) {
                answers.next().sendFault(RmaHeaders.slot(control), fault);
            } else {
                answers.onWriteRefused(fault);
            }
            return null;
        }
        return stretch;
    }

    private boolean isSound() {
        long limit = 2 * ExposedMemory.ADDRESS_LIMIT;
        return bytes > 0 && bytes <= limit && address >= -limit && address <= limit;
    }

    private Type layout() {
        int code = RmaHeaders.layout(control);
        Type layout = code < layouts.length ? layouts[code] : null;
        if (layout == null || layout.size() == 0) {
            throw broken("a one-sided request with the unknown layout " + code);
        }
        return layout;
    }

    private int piece() {
        long left = bytes - RmaHeaders.piece(control) * Accumulator.PIECE_BYTES;
        if (left <= 0) {
            throw broken("piece " + RmaHeaders.piece(control) + " of an accumulate of " + bytes + " bytes");
        }
        return (int) Math.min(left, Accumulator.PIECE_BYTES);
    }

    private Reduction reduction() {
        if (RmaHeaders.operator(control) >= OPERATORS.length) {
            throw broken("an accumulate with the unknown operator " + RmaHeaders.operator(control));
        }
        try {
            return Reduction.of(OPERATORS[RmaHeaders.operator(control)], TypeCodec.ofCode(RmaHeaders.element(control)));
        } catch (MpiError e) {
            throw broken("a malformed accumulate: " + e.getMessage());
        }
    }

    private JobFailed broken(String what) {
        return memory.bml.brokenProtocol(route.peer(), what);
    }
}
