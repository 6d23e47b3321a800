package org.braidmpi.bml.remote;

import org.braidmpi.bml.Endpoint;
import org.braidmpi.bml.Outgoing;
import org.braidmpi.bml.Rdma;
import org.braidmpi.bml.Route;
import org.braidmpi.core.memory.BlockPool;
import org.braidmpi.core.memory.Cursor;
import org.jspecify.annotations.Nullable;

/** One answer of a {@link Responder}, from the request's arrival until the transport has taken all of it. */
final class Answer extends Outgoing {
    /** Fragments in one turn, after which the rank looks at what is coming in. */
    private static final int FRAGMENTS_A_TURN = 4;

    final Cursor data = new Cursor();

    private final Answers answers;
    private Area.@Nullable Stretch stretch;
    private BlockPool.@Nullable Block copy;
    private int kind;
    private long slot;
    private long h1;
    private long h2;
    private boolean bulk;

    Answer(Answers answers) {
        this.answers = answers;
    }

    /** Sends {@link #data}, which reads the stretch as the transport takes it. */
    void stream(int toSlot, Area.Stretch source) {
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

    void sendFault(int toSlot, Fault fault) {
        Answers.bindFault(data, fault);
        sendShort(Wire.kind(Wire.FAULT, fault.area()), toSlot, 0, 0);
    }

    void sendLease(int toSlot, Rdma.@Nullable Exposure exposure) {
        data.bindBytes(null, 0, 0);
        if (exposure == null) {
            sendShort(Wire.LEASED, toSlot, 0, 0);
        } else {
            sendShort(Wire.kind(Wire.LEASED, 1), toSlot, exposure.address(), exposure.key());
        }
    }

    private void sendData(int toSlot) {
        if (data.length() <= Endpoint.WHOLE_BYTES) {
            sendShort(Wire.DATA, toSlot, 0, 0);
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
            int length = (int) Math.min(data.remaining(), Wire.LONGEST_FRAGMENT);
            if (route.sendBulk(Wire.DATA, slot, data.position(), 0, data, length) == Endpoint.REFUSED) {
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
