package org.braidmpi.btl.openib.fake;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.EventType;
import org.braidmpi.btl.openib.verbs.Layout;
import org.braidmpi.btl.openib.verbs.Layout.AhAttr;
import org.braidmpi.btl.openib.verbs.Layout.QpAttr;
import org.braidmpi.btl.openib.verbs.Layout.QpInitAttr;
import org.braidmpi.btl.openib.verbs.Layout.SendWr;
import org.braidmpi.btl.openib.verbs.Layout.Sge;
import org.braidmpi.datatype.pack.Cursor;

/** A reliable connection. A request is first transmitted and later acknowledged, and the peer must live for both. */
final class FakeQp extends Handle {
    private static final int TO_INIT = Codes.QP_STATE | Codes.QP_PKEY_INDEX | Codes.QP_PORT | Codes.QP_ACCESS_FLAGS;
    private static final int TO_RTR = Codes.QP_STATE
            | Codes.QP_AV
            | Codes.QP_PATH_MTU
            | Codes.QP_DEST_QPN
            | Codes.QP_RQ_PSN
            | Codes.QP_MAX_DEST_RD_ATOMIC
            | Codes.QP_MIN_RNR_TIMER;
    private static final int TO_RTS = Codes.QP_STATE
            | Codes.QP_SQ_PSN
            | Codes.QP_TIMEOUT
            | Codes.QP_RETRY_CNT
            | Codes.QP_RNR_RETRY
            | Codes.QP_MAX_QP_RD_ATOMIC;
    private static final int NOT_READY = -1;

    private record Request(
            long id,
            long sequence,
            int opcode,
            boolean signalled,
            int immediate,
            long local,
            int length,
            int localKey,
            byte[] inline,
            long remote,
            int remoteKey) {}

    final int number;
    final FakeCq cq;
    final Receives receives;
    final boolean sharesReceives;
    private final Fabric fabric;
    private final Handle domain;
    private final int depth;
    private final int maxInline;
    private final ArrayDeque<Request> untransmitted = new ArrayDeque<>();
    private final ArrayDeque<Request> unacknowledged = new ArrayDeque<>();
    private final ByteBuffer[] attributes = new ByteBuffer[Codes.QPS_ERR + 1];
    private int state;
    private int resolutions;
    private int pkeyIndex;
    private long posted;
    private long freed;

    FakeQp(Fabric fabric, Handle domain, FakeCq cq, Receives srq, ByteBuffer init) {
        super("QP", domain, cq, srq);
        this.fabric = fabric;
        this.domain = domain;
        this.cq = cq;
        number = fabric.nextNumber();
        fields.put(Layout.Qp.QP_NUM, number);
        sharesReceives = srq != null;
        receives = sharesReceives ? srq : new Receives(domain, init.getInt(QpInitAttr.MAX_RECV_WR));
        depth = init.getInt(QpInitAttr.MAX_SEND_WR);
        maxInline = init.getInt(QpInitAttr.MAX_INLINE_DATA);
    }

    boolean isReset() {
        return state == 0;
    }

    /** How many completions it could cause now, if it failed. */
    int unpolledSends() {
        return untransmitted.size() + unacknowledged.size();
    }

    int modify(ByteBuffer given, int mask) {
        int next = given.getInt(QpAttr.QP_STATE);
        Card card = context().card;
        boolean valid = switch (next) {
            case Codes.QPS_INIT ->
                mask == TO_INIT
                        && given.get(QpAttr.PORT_NUM) >= 1
                        && given.get(QpAttr.PORT_NUM) <= card.ports
                        && given.getShort(QpAttr.PKEY_INDEX) < card.pkeys.length;
            case Codes.QPS_RTR -> (mask & ~Codes.QP_PKEY_INDEX) == TO_RTR && isRouteValid(given, card);
            case Codes.QPS_RTS ->
                mask == TO_RTS
                        && given.get(QpAttr.MAX_RD_ATOMIC) <= card.reads
                        && given.get(QpAttr.TIMEOUT) != 0
                        && given.get(QpAttr.RNR_RETRY) == 7;
            default -> next == Codes.QPS_ERR && mask == Codes.QP_STATE;
        };
        if (!fabric.require(valid && (next == state + 1 || next == Codes.QPS_ERR), "a bad move to state " + next)) {
            return NativeFailure.EINVAL;
        }
        if (next == Codes.QPS_RTR && resolutions++ < card.slowResolutions) {
            return NativeFailure.ETIMEDOUT;
        }
        attributes[next] = given;
        pkeyIndex = (mask & Codes.QP_PKEY_INDEX) != 0 ? given.getShort(QpAttr.PKEY_INDEX) : pkeyIndex;
        state = next;
        if (next == Codes.QPS_ERR) {
            flush();
        }
        return 0;
    }

    private boolean isRouteValid(ByteBuffer given, Card card) {
        boolean global = given.get(QpAttr.AH_ATTR + AhAttr.IS_GLOBAL) != 0;
        return given.getInt(QpAttr.PATH_MTU) <= card.mtu
                && given.get(QpAttr.MAX_DEST_RD_ATOMIC) <= card.reads
                && given.get(QpAttr.AH_ATTR + AhAttr.PORT_NUM) == port()
                && (global
                        ? given.get(QpAttr.AH_ATTR + AhAttr.HOP_LIMIT) != 0
                        : !card.ethernet && !card.needsGlobalRoute);
    }

    int post(ByteBuffer request) {
        boolean empty = request.getInt(SendWr.NUM_SGE) == 0;
        ByteBuffer sge =
                empty ? Layout.struct(Sge.SIZE) : fabric.memory.struct(request.getLong(SendWr.SG_LIST), Sge.SIZE);
        int length = sge.getInt(Sge.LENGTH);
        int opcode = request.getInt(SendWr.OPCODE);
        int flags = request.getInt(SendWr.SEND_FLAGS);
        boolean inline = (flags & Codes.SEND_INLINE) != 0;
        boolean reading = opcode == Codes.WR_RDMA_READ;
        boolean valid = fabric.require(state >= Codes.QPS_RTS, "a send before RTS")
                && fabric.require(posted - freed < depth, "the send queue overflowed")
                && fabric.require(empty || length > 0, "an element of length 0 means 2 GiB")
                && fabric.require(length <= context().card.maxMessage, "a message is too long")
                && fabric.require(!inline || (length <= maxInline && !reading), "a bad inline request")
                && fabric.require(!reading || attributes[Codes.QPS_RTS].get(QpAttr.MAX_RD_ATOMIC) > 0, "no reads")
                && fabric.require(request.getLong(SendWr.NEXT) == 0, "a stale link to another request");
        if (!valid) {
            return NativeFailure.EINVAL;
        }
        byte[] copy = inline ? new byte[length] : null;
        if (inline) {
            fabric.memory.struct(sge.getLong(Sge.ADDR), length).get(copy);
        }
        untransmitted.add(new Request(
                request.getLong(SendWr.WR_ID),
                ++posted,
                opcode,
                (flags & Codes.SEND_SIGNALED) != 0,
                request.getInt(SendWr.IMM_DATA),
                sge.getLong(Sge.ADDR),
                length,
                sge.getInt(Sge.LKEY),
                copy,
                request.getLong(SendWr.REMOTE_ADDR),
                request.getInt(SendWr.RKEY)));
        flushIfFailed();
        return 0;
    }

    void freeSlotsUpTo(long sequence) {
        freed = Math.max(freed, sequence);
    }

    /** Returns whether anything happened. */
    boolean transmit() {
        Request request = untransmitted.peek();
        if (request == null) {
            return false;
        }
        FakeQp peer = peer();
        int mtu = Math.min(request.length, 128 << route().getInt(QpAttr.PATH_MTU));
        int status =
                peer == null || mtu > 128 << context().card.pathMtu ? Codes.WC_RETRY_EXC_ERR : execute(request, peer);
        if (status == Codes.WC_SUCCESS) {
            unacknowledged.add(untransmitted.remove());
        } else if (status != NOT_READY) {
            while (!unacknowledged.isEmpty()) {
                complete(unacknowledged.remove(), Codes.WC_SUCCESS);
            }
            fail(untransmitted.remove(), status);
        }
        return status != NOT_READY;
    }

    boolean acknowledge() {
        Request request = unacknowledged.poll();
        if (request != null && peer() == null) {
            fail(request, Codes.WC_RETRY_EXC_ERR);
        } else if (request != null) {
            complete(request, Codes.WC_SUCCESS);
        }
        return request != null;
    }

    private int execute(Request request, FakeQp peer) {
        boolean reading = request.opcode == Codes.WR_RDMA_READ;
        Cursor local = new Cursor();
        if (request.inline != null) {
            local.bindBytes(request.inline, 0, request.length);
        } else if (request.length > 0) {
            int rights = reading ? Codes.ACCESS_LOCAL_WRITE : 0;
            if (!allows(request.localKey, request.local, request.length, rights)) {
                return Codes.WC_LOC_PROT_ERR;
            }
            local = fabric.memory.at(request.local, request.length);
        }
        if (request.opcode == Codes.WR_SEND || request.opcode == Codes.WR_SEND_WITH_IMM) {
            return peer.receive(request, local);
        }
        int rights = reading ? Codes.ACCESS_REMOTE_READ : Codes.ACCESS_REMOTE_WRITE;
        if ((peer.attributes[Codes.QPS_INIT].getInt(QpAttr.QP_ACCESS_FLAGS) & rights) == 0
                || !peer.allows(~request.remoteKey, request.remote, request.length, rights)) {
            peer.breakWith(EventType.QP_ACCESS_ERR);
            return Codes.WC_REM_ACCESS_ERR;
        }
        context().host.cardsWithRdma.add(context().card.name);
        context().host.reads.addAndGet(reading ? 1 : 0);
        Cursor remote = fabric.memory.at(request.remote, request.length);
        fabric.memory.copy(reading ? remote : local, reading ? local : remote, request.length);
        return Codes.WC_SUCCESS;
    }

    private int receive(Request request, Cursor data) {
        Receive buffer = receives.posted.poll();
        if (buffer == null) {
            fabric.require(sharesReceives, "a message came with no receive posted, in spite of credits");
            return NOT_READY;
        }
        int status = request.length > buffer.length()
                ? Codes.WC_LOC_LEN_ERR
                : allows(buffer.key(), buffer.address(), buffer.length(), Codes.ACCESS_LOCAL_WRITE)
                        ? Codes.WC_SUCCESS
                        : Codes.WC_LOC_PROT_ERR;
        if (status == Codes.WC_SUCCESS) {
            fabric.memory.copy(data, fabric.memory.at(buffer.address(), request.length), request.length);
        }
        int immediate = request.opcode == Codes.WR_SEND_WITH_IMM ? request.immediate : 0;
        cq.add(new FakeCq.Completion(buffer.id(), status, this, request.length, immediate, 0));
        return status == Codes.WC_SUCCESS ? status : Codes.WC_REM_OP_ERR;
    }

    private boolean allows(int localKey, long address, long length, int rights) {
        MemoryRegion region = context().host.regions.get(localKey);
        return region != null && region.allows(domain, address, length, rights);
    }

    private int port() {
        return attributes[Codes.QPS_INIT].get(QpAttr.PORT_NUM);
    }

    /** The queue pair that this one's packets reach and that accepts them, or null. */
    private FakeQp peer() {
        ByteBuffer route = attributes[Codes.QPS_RTR];
        FakeQp peer = fabric.queuePairs.get(route.getInt(QpAttr.DEST_QP_NUM));
        if (peer == null || (peer.state != Codes.QPS_RTR && peer.state != Codes.QPS_RTS)) {
            return null;
        }
        ByteBuffer back = peer.attributes[Codes.QPS_RTR];
        ByteBuffer sending = attributes[Codes.QPS_RTS];
        boolean joined = fabric.require(addresses(peer) && peer.addresses(this), "a wrong address")
                && fabric.require(back.getInt(QpAttr.DEST_QP_NUM) == number, "the peer expects another QP")
                && fabric.require(back.getInt(QpAttr.RQ_PSN) == sending.getInt(QpAttr.SQ_PSN), "a wrong PSN")
                && fabric.require(back.getInt(QpAttr.PATH_MTU) == route.getInt(QpAttr.PATH_MTU), "unequal MTUs")
                && fabric.require(
                        back.get(QpAttr.MAX_DEST_RD_ATOMIC) >= sending.get(QpAttr.MAX_RD_ATOMIC), "too many reads");
        return joined
                        && context().card.cable == peer.context().card.cable
                        && subnet().equals(peer.subnet())
                        && (pkey() & 0x7fff) == (peer.pkey() & 0x7fff)
                        // Two limited members of a partition cannot talk.
                        && (pkey() | peer.pkey()) > 0x7fff
                ? peer
                : null;
    }

    private int pkey() {
        return context().card.pkeys[pkeyIndex];
    }

    private String subnet() {
        return context().card.ethernet ? context().card.gids.get(gidIndex()).substring(7) : "";
    }

    ByteBuffer sending() {
        return attributes[Codes.QPS_RTS];
    }

    private boolean addresses(FakeQp peer) {
        ByteBuffer route = attributes[Codes.QPS_RTR];
        Context here = context();
        Context there = peer.context();
        boolean lidFits = there.card.ethernet
                || (route.getShort(QpAttr.AH_ATTR + AhAttr.DLID) == there.host.lid(there.card, peer.port())
                        && here.card.subnet == there.card.subnet);
        if (route.get(QpAttr.AH_ATTR + AhAttr.IS_GLOBAL) == 0) {
            return lidFits && !there.card.needsGlobalRoute;
        }
        byte[] gid = there.host.gid(there.card, peer.port(), peer.gidIndex());
        return lidFits
                && route.slice(QpAttr.AH_ATTR + AhAttr.DGID, 16).equals(ByteBuffer.wrap(gid))
                && (!here.card.ethernet
                        || here.card.gids.get(gidIndex()).regionMatches(0, there.card.gids.get(peer.gidIndex()), 0, 7));
    }

    private int gidIndex() {
        return attributes[Codes.QPS_RTR].get(QpAttr.AH_ATTR + AhAttr.SGID_INDEX);
    }

    ByteBuffer route() {
        return attributes[Codes.QPS_RTR];
    }

    void breakWith(EventType event) {
        fabric.noteError(event.name());
        context().raise(new Event(event.ordinal(), this, 0));
        state = Codes.QPS_ERR;
        flush();
    }

    private void fail(Request request, int status) {
        complete(request, status);
        state = Codes.QPS_ERR;
        flush();
    }

    void flushIfFailed() {
        if (state == Codes.QPS_ERR) {
            flush();
        }
    }

    private void flush() {
        for (ArrayDeque<Request> queue : List.of(unacknowledged, untransmitted)) {
            while (!queue.isEmpty()) {
                complete(queue.remove(), Codes.WC_WR_FLUSH_ERR);
            }
        }
        while (!sharesReceives && !receives.posted.isEmpty()) {
            cq.add(new FakeCq.Completion(receives.posted.remove().id(), Codes.WC_WR_FLUSH_ERR, this, 0, 0, 0));
        }
    }

    private void complete(Request request, int status) {
        boolean lost = status == Codes.WC_WR_FLUSH_ERR && context().host.losesFlushes;
        if ((request.signalled || status != Codes.WC_SUCCESS) && !lost) {
            cq.add(new FakeCq.Completion(request.id, status, this, request.length, 0, request.sequence));
        }
    }
}
