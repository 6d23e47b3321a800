package org.braidmpi.osc.remote;

import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.bml.route.Outgoing;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** One answer of a {@link TargetState}, from the request's arrival until the transport has taken all of it. */
final class Reply extends Outgoing {
    /** Fragments in one turn, after which the rank looks at what is coming in. */
    private static final int FRAGMENTS_A_TURN = 4;

    final Cursor data = new Cursor();

    private final ReplyQueue answers;
    private ExposedMemory.@Nullable Stretch stretch;
    private BlockPool.@Nullable Block copy;
    private int kind;
    private long slot;
    private long h1;
    private long h2;
    private boolean bulk;

    Reply(ReplyQueue answers) {
        this.answers = answers;
    }

    /** Sends {@link #data}, which reads the stretch as the transport takes it. */
    void stream(int toSlot, ExposedMemory.Stretch source) {
        stretch = source;
        source.users++;
        sendData(toSlot);
    }

    /** Sends the first bytes of a block, and then gives it back to the pool. */
    void sendCopy(int toSlot, BlockPool.Block block, int bytes) {
        copy = block;
        data.bindBytes(block.region(), block.offset(), bytes);
        sendData(toSlot);
    }

    void sendFault(int toSlot, RangeFault fault) {
        ReplyQueue.bindFault(data, fault);
        sendShort(RmaHeaders.kind(RmaHeaders.FAULT, fault.area()), toSlot, 0, 0);
    }

    void sendLease(int toSlot, Rdma.@Nullable Exposure exposure) {
        data.bindBytes(null, 0, 0);
        if (exposure == null) {
            sendShort(RmaHeaders.LEASED, toSlot, 0, 0);
        } else {
            sendShort(RmaHeaders.kind(RmaHeaders.LEASED, 1), toSlot, exposure.address(), exposure.key());
        }
    }

    private void sendData(int toSlot) {
        if (data.length() <= Endpoint.WHOLE_BYTES) {
            sendShort(RmaHeaders.DATA, toSlot, 0, 0);
        } else {
            slot = toSlot;
            bulk = true;
            answers.route.submitBulk(this);
        }
    }

    private void sendShort(int answerKind, int toSlot, long first, long second) {
        kind = answerKind;
        slot = toSlot;
        h1 = first;
        h2 = second;
        bulk = false;
        answers.route.submit(this);
    }

    @Override
    protected boolean push(Route route) {
        if (!bulk) {
            return route.sendOrdered(kind, slot, h1, h2, data, (int) data.length()) != Endpoint.REFUSED && letGo();
        }
        for (int i = 0; i < FRAGMENTS_A_TURN && data.remaining() > 0; i++) {
            int length = (int) Math.min(data.remaining(), RmaHeaders.LONGEST_FRAGMENT);
            if (route.sendBulk(RmaHeaders.DATA, slot, data.position(), 0, data, length) == Endpoint.REFUSED) {
                break;
            }
        }
        return data.remaining() == 0 && letGo();
    }

    /** The transport has copied it all, so the memory is free even if the link has yet to be flushed. */
    private boolean letGo() {
        data.release();
        if (stretch != null) {
            stretch.users--;
            stretch = null;
        }
        if (copy != null) {
            answers.blocks.give(copy);
            copy = null;
        }
        answers.onTaken();
        return true;
    }

    @Override
    protected void sent() {
        answers.recycle(this);
    }
}
