package org.braidmpi.btl.openib.fake;

import java.nio.ByteBuffer;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.verbs.Layout.RecvWr;
import org.braidmpi.btl.openib.verbs.Layout.SendWr;
import org.braidmpi.btl.openib.verbs.Layout.Sge;
import org.braidmpi.btl.openib.verbs.Verbs;

/** The inline verbs of a pretend host. */
final class FakeDataPath implements Verbs.DataPath {
    private final Fabric fabric;
    private final FakeHost host;

    FakeDataPath(Fabric fabric, FakeHost host) {
        this.fabric = fabric;
        this.host = host;
    }

    @Override
    public int postSend(long qp, long request, long badRequest) {
        synchronized (fabric) {
            int status = host.injected("postSend");
            if (status == 0) {
                fabric.require(badRequest != 0, "bad_wr is NULL");
                FakeQp sender = host.get(qp, FakeQp.class);
                status = sender.post(fabric.memory.struct(request, SendWr.SIZE));
                checkBudget(sender.cq);
                fabric.onWork();
            }
            return status;
        }
    }

    @Override
    public int postRecv(long qp, long request, long badRequest) {
        synchronized (fabric) {
            FakeQp receiver = host.get(qp, FakeQp.class);
            fabric.require(!receiver.sharesReceives && !receiver.isReset(), "a receive on a QP that takes none");
            int status = post("postRecv", receiver.receives, request, badRequest);
            checkBudget(receiver.cq);
            receiver.flushIfFailed();
            return status;
        }
    }

    @Override
    public int postSrqRecv(long srq, long request, long badRequest) {
        synchronized (fabric) {
            return post("postSrqRecv", host.get(srq, Handle.Receives.class), request, badRequest);
        }
    }

    private int post(String verb, Handle.Receives queue, long first, long badRequest) {
        fabric.require(badRequest != 0, "bad_wr is NULL");
        int status = host.injected(verb);
        for (long next = first; next != 0 && status == 0; ) {
            if (!fabric.require(queue.posted.size() < queue.depth, "a receive queue overflowed")) {
                return NativeFailure.ENOMEM;
            }
            ByteBuffer request = fabric.memory.struct(next, RecvWr.SIZE);
            ByteBuffer sge = fabric.memory.struct(request.getLong(RecvWr.SG_LIST), Sge.SIZE);
            queue.posted.add(new Handle.Receive(
                    request.getLong(RecvWr.WR_ID),
                    sge.getLong(Sge.ADDR),
                    sge.getInt(Sge.LENGTH),
                    sge.getInt(Sge.LKEY)));
            next = request.getLong(RecvWr.NEXT);
        }
        fabric.onWork();
        return status;
    }

    /** The queue must have room even if all that is posted completes at once, though that may never happen here. */
    private void checkBudget(FakeCq cq) {
        int worst = cq.completions.size();
        int shared = 0;
        for (FakeQp qp : fabric.queuePairs.values()) {
            if (qp.cq == cq) {
                worst += qp.unpolledSends() + (qp.sharesReceives ? 0 : qp.receives.posted.size());
                shared = qp.sharesReceives ? qp.receives.posted.size() : shared;
            }
        }
        fabric.require(worst + shared <= cq.capacity(), "more is posted than the CQ holds");
    }

    @Override
    public int pollCq(long cq, int most, long completions) {
        synchronized (fabric) {
            int status = host.injected("pollCq");
            fabric.onPoll();
            return status != 0 ? -Math.abs(status) : host.get(cq, FakeCq.class).poll(most, completions);
        }
    }

    @Override
    public int reqNotifyCq(long cq) {
        synchronized (fabric) {
            int status = host.injected("reqNotifyCq");
            if (status == 0) {
                host.get(cq, FakeCq.class).setArmed(true);
                fabric.onWork();
            }
            return status;
        }
    }
}
