package org.braidmpi.bml.remote;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.braidmpi.bml.Protocol;
import org.braidmpi.bml.Rdma;
import org.braidmpi.bml.Route;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.datatype.TypeCodec;
import org.braidmpi.core.error.JobFailed;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.memory.BlockPool;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.memory.Region;
import org.braidmpi.core.reduce.Operator;
import org.braidmpi.core.reduce.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * This rank as the target of one peer. It applies requests in the order of their arrival, inside the gate, which is
 * what makes accumulates atomic and ordered. It checks the whole range of each before it touches a byte.
 */
final class Responder {
    private static final Operator[] OPERATORS = Operator.values();

    private final RemoteMemory memory;
    private final Route route;
    private final Answers answers;
    private final BlockPool blocks;
    private final Cursor target = new Cursor();
    private final @Nullable Type[] layouts = new Type[Wire.LAYOUTS + 1];
    private final List<Lease> leases = new ArrayList<>();
    private final ArrayDeque<Lease> idleLeases = new ArrayDeque<>();

    // The request in hand, whose payload may come in several fragments.
    private int kind;
    private long address;
    private long bytes;
    private long control;
    private long payloadLeft;
    private Area.@Nullable Stretch written;
    private BlockPool.@Nullable Block gathered;
    private int gatheredBytes;

    private static final class Lease {
        int slot;
        Area.@Nullable Stretch stretch;
        Rdma.@Nullable Exposure exposure;
    }

    Responder(RemoteMemory memory, Route route) {
        this.memory = memory;
        this.route = route;
        answers = new Answers(memory, route);
        blocks = memory.bml.blocks();
        layouts[Wire.RUN] = Type.BYTE;
    }

    void onRequest(int requestKind, long h0, long h1, long h2, Region data, int offset, int length) {
        int type = Protocol.type(requestKind);
        if ((type == Wire.MORE) != (payloadLeft > 0)) {
            throw broken("a one-sided fragment out of turn");
        }
        if (type == Wire.MORE) {
            onPayload(data, offset, length);
            return;
        }
        kind = requestKind;
        address = h0;
        bytes = h1;
        control = h2;
        switch (type) {
            case Wire.PUT -> onPut(data, offset, length);
            case Wire.GET -> onGet();
            case Wire.ACCUMULATE ->
                gather(reduction().operator() == Operator.NO_OP ? 0 : piece(), data, offset, length);
            case Wire.SWAP -> onSwap(data, offset, length);
            case Wire.DEFINE -> gather(bytes, data, offset, length);
            case Wire.FLUSH -> answers.acknowledge();
            case Wire.LEASE -> onLease();
            default -> onRelease();
        }
    }

    private void onPut(Region data, int offset, int length) {
        Area.Stretch stretch = bindTarget(false);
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
        Area.Stretch stretch = find(true);
        if (stretch != null) {
            Answer answer = answers.next();
            Access.bind(answer.data, stretch.storage(), stretch.offsetOf(address), layout(), bytes);
            answer.stream(Wire.slot(control), stretch);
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
        if (Protocol.type(kind) == Wire.ACCUMULATE) {
            accumulate(data, offset);
            return;
        }
        int code = Wire.layout(control);
        if (code == Wire.RUN || code >= layouts.length) {
            throw broken("a datatype for the layout code " + code);
        }
        try {
            layouts[code] = TypeCodec.decode(data.bytes().slice(offset, length));
        } catch (MpiError e) {
            throw broken("a malformed datatype: " + e.getMessage());
        }
    }

    private void accumulate(Region values, int offset) {
        boolean fetching = (control & Wire.FETCH) != 0;
        int length = piece();
        if (bindTarget(fetching) != null) {
            target.narrow(Wire.piece(control) * Accumulator.PIECE_BYTES, length);
            BlockPool.Block old = fetching ? blocks.take(length) : null;
            if (old != null) {
                target.read(old.region(), old.offset(), length);
                target.seek(0);
            }
            memory.accumulator().apply(reduction(), values, offset, target, length);
            target.release();
            if (old != null) {
                answers.next().sendCopy(Wire.slot(control), old, length);
            }
        }
        if (!fetching) {
            answers.onWriteApplied(control);
        }
    }

    private void onSwap(Region data, int offset, int length) {
        if (length != Wire.SWAP_BYTES || bytes > Long.BYTES || Long.bitCount(bytes) != 1) {
            throw broken("a compare-and-swap of " + bytes + " bytes");
        }
        if (bindTarget(true) != null) {
            int width = (int) bytes;
            long expected = data.getLong(offset);
            long old = memory.accumulator().compareAndSwap(target, width, expected, data.getLong(offset + Long.BYTES));
            target.release();
            BlockPool.Block block = blocks.take(width);
            Bits.put(block.region(), block.offset(), width, old);
            answers.next().sendCopy(Wire.slot(control), block, width);
        }
    }

    /** A range that cannot be exposed is only declined: the message that the origin then sends finds any fault. */
    private void onLease() {
        Area area = memory.area(Protocol.spare(kind));
        Area.Stretch stretch = area == null || !isSound() ? null : area.find(address, address + bytes);
        Rdma rdma = route.rdma();
        Rdma.Exposure exposure = null;
        if (area != null && stretch != null && rdma != null) {
            exposure = rdma.expose(target.bindBytes(stretch.storage(), stretch.offsetOf(address), bytes), true);
            target.release();
            if (exposure != null && (control & Wire.KEEP) != 0) {
                area.keep(exposure);
            } else if (exposure != null) {
                lend(stretch, exposure);
            }
        }
        answers.next().sendLease(Wire.slot(control), exposure);
    }

    private void lend(Area.Stretch stretch, Rdma.Exposure exposure) {
        Lease idle = idleLeases.poll();
        Lease lease = idle != null ? idle : new Lease();
        lease.slot = Wire.slot(control);
        lease.stretch = stretch;
        lease.exposure = exposure;
        stretch.users++;
        leases.add(lease);
    }

    private void onRelease() {
        for (int i = 0; i < leases.size(); i++) {
            if (leases.get(i).slot == Wire.slot(control)) {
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

    private Area.@Nullable Stretch bindTarget(boolean hasSlot) {
        Area.Stretch stretch = find(hasSlot);
        if (stretch != null) {
            Access.bind(target, stretch.storage(), stretch.offsetOf(address), layout(), bytes);
        }
        return stretch;
    }

    /** The stretch that holds all the bytes of the request. If there is none, the origin is told. */
    private Area.@Nullable Stretch find(boolean hasSlot) {
        Type layout = layout();
        if (!isSound() || (!layout.isContiguous() && Access.items(bytes, layout) > layout.maxCount())) {
            throw broken("a one-sided request for " + bytes + " bytes at " + address);
        }
        long low = Access.lowest(address, layout, bytes);
        long high = Access.highest(address, layout, bytes);
        Area area = memory.area(Protocol.spare(kind));
        Area.Stretch stretch = area == null ? null : area.find(low, high);
        boolean ambiguous =
                stretch != null && Protocol.type(kind) == Wire.ACCUMULATE && stretch.isAmbiguousFor(reduction());
        if (stretch == null || ambiguous) {
            long size = ambiguous ? Fault.AMBIGUOUS_ORDER : area == null ? 0 : area.size();
            Fault fault = new Fault(Protocol.spare(kind), low, high, size);
            if (hasSlot) {
                answers.next().sendFault(Wire.slot(control), fault);
            } else {
                answers.onWriteRefused(fault);
            }
            return null;
        }
        return stretch;
    }

    private boolean isSound() {
        long limit = 2 * Area.ADDRESS_LIMIT;
        return bytes > 0 && bytes <= limit && address >= -limit && address <= limit;
    }

    private Type layout() {
        int code = Wire.layout(control);
        Type layout = code < layouts.length ? layouts[code] : null;
        if (layout == null || layout.size() == 0) {
            throw broken("a one-sided request with the unknown layout " + code);
        }
        return layout;
    }

    private int piece() {
        long left = bytes - Wire.piece(control) * Accumulator.PIECE_BYTES;
        if (left <= 0) {
            throw broken("piece " + Wire.piece(control) + " of an accumulate of " + bytes + " bytes");
        }
        return (int) Math.min(left, Accumulator.PIECE_BYTES);
    }

    private Reduction reduction() {
        if (Wire.operator(control) >= OPERATORS.length) {
            throw broken("an accumulate with the unknown operator " + Wire.operator(control));
        }
        try {
            return Reduction.of(OPERATORS[Wire.operator(control)], TypeCodec.ofCode(Wire.element(control)));
        } catch (MpiError e) {
            throw broken("a malformed accumulate: " + e.getMessage());
        }
    }

    private JobFailed broken(String what) {
        return memory.bml.brokenProtocol(route.peer(), what);
    }
}
