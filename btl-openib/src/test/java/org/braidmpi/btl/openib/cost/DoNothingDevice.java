package org.braidmpi.btl.openib.cost;

import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.Layout;
import org.braidmpi.btl.openib.verbs.Layout.RecvWr;
import org.braidmpi.btl.openib.verbs.Layout.SendWr;
import org.braidmpi.btl.openib.verbs.Layout.Sge;
import org.braidmpi.btl.openib.verbs.Layout.Wc;
import org.braidmpi.btl.openib.verbs.Verbs;

/**
 * One end of a link between two ranks on one thread. It does the least that keeps the transport going: a send is
 * copied into the other end's next buffer, and completes at once. Set-up is left to a pretend host.
 */
final class DoNothingDevice implements Verbs.DataPath {
    private static final int RING = 1024;

    long sendPosts;
    long receivePosts;
    long fruitfulPolls;

    private final Verbs setUp;
    private final ByteBuffer[] memory = new ByteBuffer[256];
    private final long[] receives = new long[RING];
    private final long[] completionIds = new long[RING];
    private final long[] completionWords = new long[RING];
    private DoNothingDevice other;
    private int qpNumber;
    private int receivesPosted;
    private int receivesUsed;
    private int completed;
    private int polled;

    DoNothingDevice(Verbs setUp) {
        this.setUp = setUp;
    }

    void linkTo(DoNothingDevice end) {
        other = end;
    }

    Verbs verbs() {
        return (Verbs) Proxy.newProxyInstance(
                Verbs.class.getClassLoader(), new Class<?>[] {Verbs.class}, (proxy, method, arguments) -> {
                    Object result = method.getName().equals("dataPath") ? this : method.invoke(setUp, arguments);
                    if (method.getName().equals("addressOf")) {
                        memory[(int) ((long) result >>> Fabric.BUFFER_SHIFT)] = (ByteBuffer) arguments[0];
                    }
                    return result;
                });
    }

    private ByteBuffer at(long address) {
        return memory[(int) (address >>> Fabric.BUFFER_SHIFT)];
    }

    @Override
    public int postSend(long qp, long request, long badRequest) {
        sendPosts++;
        if (qpNumber == 0) {
            qpNumber = setUp.readInt(qp + Layout.Qp.QP_NUM);
        }
        ByteBuffer from = at(request);
        int sge = (int) from.getLong((int) request + SendWr.SG_LIST);
        int length = from.getInt((int) request + SendWr.NUM_SGE) * from.getInt(sge + Sge.LENGTH);
        long receive = other.receives[other.receivesUsed++ % RING];
        ByteBuffer posted = other.at(receive);
        long source = from.getLong(sge + Sge.ADDR);
        long target = posted.getLong((int) posted.getLong((int) receive + RecvWr.SG_LIST) + Sge.ADDR);
        ByteBuffer in = at(source);
        ByteBuffer out = other.at(target);
        for (int i = 0; i < length; i += Long.BYTES) {
            out.putLong((int) target + i, in.getLong((int) source + i));
        }
        long immediate = from.getInt((int) request + SendWr.IMM_DATA);
        other.complete(posted.getLong((int) receive + RecvWr.WR_ID), immediate << 32 | length);
        if ((from.getInt((int) request + SendWr.SEND_FLAGS) & Codes.SEND_SIGNALED) != 0) {
            complete(from.getLong((int) request + SendWr.WR_ID), 0);
        }
        return 0;
    }

    private void complete(long id, long immediateAndLength) {
        completionIds[completed % RING] = id;
        completionWords[completed++ % RING] = immediateAndLength;
    }

    @Override
    public int postSrqRecv(long srq, long request, long badRequest) {
        receivePosts++;
        for (long next = request; next != 0; next = at(next).getLong((int) next + RecvWr.NEXT)) {
            receives[receivesPosted++ % RING] = next;
        }
        return 0;
    }

    @Override
    public int pollCq(long cq, int most, long completions) {
        // The number of the queue pair is known from its first post, the probe.
        int count = qpNumber == 0 ? 0 : Math.min(most, completed - polled);
        ByteBuffer into = at(completions);
        for (int i = 0; i < count; i++, polled++) {
            int entry = (int) completions + i * Wc.SIZE;
            into.putLong(entry + Wc.WR_ID, completionIds[polled % RING]);
            into.putInt(entry + Wc.BYTE_LEN, (int) completionWords[polled % RING]);
            into.putInt(entry + Wc.IMM_DATA, (int) (completionWords[polled % RING] >> 32));
            into.putInt(entry + Wc.QP_NUM, qpNumber);
        }
        fruitfulPolls += count > 0 ? 1 : 0;
        return count;
    }

    @Override
    public int postRecv(long qp, long request, long badRequest) {
        return NativeFailure.EOPNOTSUPP;
    }

    @Override
    public int reqNotifyCq(long cq) {
        return 0;
    }
}
