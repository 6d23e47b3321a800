package org.braidmpi.pml;

import java.util.Objects;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.FragmentHandler;
import org.braidmpi.bml.btl.PartSink;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** Acts on each fragment of the point-to-point protocol; see {@link PmlHeaders}. It trusts no length and no id. */
final class PmlHandler implements FragmentHandler, PartSink {
    private final Pml pml;

    PmlHandler(Pml pml) {
        this.pml = pml;
    }

    @Override
    public void onFragment(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        PeerState from = pml.peerState(peer);
        if (kind != PmlHeaders.EAGER || h2 != length || from.headMissing != 0) {
            onOther(peer, kind, h0, h1, h2, data, offset, length);
            return;
        }
        long key = from.unlabel(h0, h1);
        RecvRequest request = takeReceive(from, h0, key, length);
        if (request != null && request.fits(length)) {
            request.receiveWhole(from, key, data, offset, length);
        } else {
            onEnvelope(from, request, h0, key, length, length, PmlHeaders.NO_ID, data, offset, length);
        }
    }

    private @Nullable RecvRequest takeReceive(PeerState from, long context, long key, long length) {
        RecvRequest request = pml.posted.take(context, key);
        if (request != null) {
            request.land(key, from.label, length);
        }
        return request;
    }

    @Override
    public void forget(int peer) {
        pml.forget(peer);
    }

    @Override
    public void onGone(int peer, MpiError cause, boolean died) {
        pml.failPeer(peer, cause);
    }

    @Override
    public PartSink parts() {
        return this;
    }

    /** An envelope is taken as one with no payload, which the parts then follow as MORE does. */
    @Override
    public boolean start(int peer, int kind, long h0, long h1, long h2) {
        int type = Protocol.type(kind);
        if (type == PmlHeaders.EAGER || type == PmlHeaders.RTS) {
            onHead(pml.peerState(peer), kind, h0, h1, h2, Region.EMPTY, 0, 0);
            return true;
        }
        return type == PmlHeaders.MORE || type == PmlHeaders.DATA;
    }

    @Override
    public @Nullable Cursor place(int peer, int kind, long h0, long h1, int done, int length) {
        if (Protocol.type(kind) == PmlHeaders.DATA) {
            RecvRequest request = pml.cleared.get(h0);
            return request == null ? null : request.placeOfRest(peer, h1 + done, length);
        }
        PeerState from = pml.peerState(peer);
        return from.headRequest == null || length > from.headMissing ? null : from.headRequest.placeOfHead(length);
    }

    @Override
    public void part(int peer, int kind, long h0, long h1, int done, @Nullable Region data, int offset, int length) {
        if (Protocol.type(kind) == PmlHeaders.DATA) {
            onData(peer, h0, h1 + done, data, offset, length);
        } else {
            onMore(pml.peerState(peer), data, offset, length);
        }
    }

    private void onData(int peer, long id, long position, @Nullable Region data, int offset, int length) {
        RecvRequest request = pml.cleared.get(id);
        if (request == null || !request.storeRest(peer, position, data, offset, length)) {
            throw pml.bml.brokenProtocol(peer, "data that nobody asked for");
        }
        request.completeIfWhole();
    }

    private void onOther(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        PeerState from = pml.peerState(peer);
        switch (Protocol.type(kind)) {
            case PmlHeaders.EAGER, PmlHeaders.RTS -> onHead(from, kind, h0, h1, h2, data, offset, length);
            case PmlHeaders.EXPOSED -> {
                require(length == PmlHeaders.EXPOSED_BYTES, from, "an exposed message with no address");
                boolean waits = kind == PmlHeaders.EXPOSED_WAITING;
                onExposed(
                        from,
                        h0,
                        from.unlabel(h0, h1),
                        h2,
                        data.getLong(offset),
                        data.getLong(offset + Long.BYTES),
                        waits);
            }
            case PmlHeaders.HELP -> {
                boolean asked = length == PmlHeaders.EXPOSED_BYTES
                        && offered(from, h0).help(h1, h2, data.getLong(offset), data.getLong(offset + Long.BYTES));
                require(asked, from, "a call for help that was not offered");
            }
            case PmlHeaders.HELPED -> {
                RecvRequest request = pml.cleared.get(h0);
                require(request != null && request.onHelped(peer, h1 != 0), from, "help that nobody asked for");
            }
            case PmlHeaders.MORE -> onMore(from, data, offset, length);
            case PmlHeaders.CTS -> offered(from, h0).onCts(h1, h2);
            case PmlHeaders.DATA -> onData(peer, h0, h1, data, offset, length);
            case PmlHeaders.STAMP -> from.stamp = h0;
            case PmlHeaders.CREDIT -> from.credit += h0;
            case PmlHeaders.CANCEL -> onCancel(from, (int) h2);
            case PmlHeaders.CANCELLED -> offered(from, h0).onCancelled();
            default -> throw pml.bml.brokenProtocol(peer, "a fragment of kind " + kind + " for " + h2 + " bytes");
        }
    }

    private void onHead(
            PeerState from, int kind, long context, long labelledKey, long h2, Region data, int offset, int length) {
        long key = from.unlabel(context, labelledKey);
        boolean eager = Protocol.type(kind) == PmlHeaders.EAGER;
        long total = eager ? h2 : PmlHeaders.length(h2);
        long head = eager ? h2 : Protocol.spare(kind);
        require(
                length <= head && head <= Math.min(total, PmlHeaders.LONGEST_HEAD) && from.headMissing == 0,
                from,
                "a malformed envelope");
        int sendId = eager ? PmlHeaders.NO_ID : PmlHeaders.id(h2);
        onEnvelope(
                from,
                takeReceive(from, context, key, total),
                context,
                key,
                total,
                (int) head,
                sendId,
                data,
                offset,
                length);
    }

    private void onEnvelope(
            PeerState from,
            @Nullable RecvRequest request,
            long context,
            long key,
            long total,
            int head,
            int sendId,
            Region data,
            int offset,
            int length) {
        from.headMissing = head - length;
        if (request == null) {
            UnexpectedMessage message = pml.keep(from, context, key, total, head, sendId);
            message.append(data, offset, length);
            if (length < head) {
                from.headMessage = message;
            }
            pml.dropIfFailed(message);
            return;
        }
        request.match(from, key, total, head, sendId);
        if (length < head) {
            from.headRequest = request;
        }
        if (sendId != PmlHeaders.NO_ID) {
            request.answer(sendId, head, null);
        }
        request.storeHead(data, offset, length);
        request.completeIfWhole();
    }

    private void onExposed(
            PeerState from, long context, long key, long idAndLength, long address, long exposedKey, boolean waits) {
        int sendId = PmlHeaders.id(idAndLength);
        RecvRequest request = takeReceive(from, context, key, PmlHeaders.length(idAndLength));
        if (request == null) {
            pml.keep(from, context, key, PmlHeaders.length(idAndLength), 0, sendId)
                    .expose()
                    .set(address, exposedKey, waits);
        } else {
            request.match(from, key, PmlHeaders.length(idAndLength), 0, sendId);
            request.answer(sendId, 0, pml.exposed.set(address, exposedKey, waits));
            request.completeIfWhole();
        }
    }

    private void onMore(PeerState from, @Nullable Region data, int offset, int length) {
        require(length <= from.headMissing, from, "more bytes than its envelope announced");
        RecvRequest request = from.headRequest;
        UnexpectedMessage message = from.headMessage;
        from.headMissing -= length;
        if (from.headMissing == 0) {
            from.headRequest = null;
            from.headMessage = null;
        }
        if (request != null) {
            request.storeHead(data, offset, length);
            request.completeIfWhole();
        } else if (message != null) {
            message.append(Objects.requireNonNull(data), offset, length);
            pml.dropIfFailed(message);
        }
    }

    /**
     * Fragments keep their order, so the whole head is here. If the offer is already matched, its answer is on the
     * way.
     */
    private void onCancel(PeerState from, int sendId) {
        UnexpectedMessage message = sendId == PmlHeaders.NO_ID ? null : pml.unexpected.findOffer(from.peer, sendId);
        if (message != null && from.headMissing == 0) {
            pml.unexpected.remove(message);
            pml.refund(from, message.head, sendId);
            pml.discard(message);
            pml.notify(from.peer, PmlHeaders.CANCELLED, sendId, 0, 0);
        }
    }

    private SendRequest offered(PeerState from, long id) {
        SendRequest request = pml.offered.get(id);
        if (request == null || request.peer() != from.peer) {
            throw pml.bml.brokenProtocol(from.peer, "an answer to no offer");
        }
        return request;
    }

    private void require(boolean sound, PeerState from, String what) {
        if (!sound) {
            throw pml.bml.brokenProtocol(from.peer, what);
        }
    }
}
