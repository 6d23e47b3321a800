package org.braidmpi.pml;

import org.braidmpi.bml.FragmentHandler;
import org.braidmpi.bml.Protocol;
import org.braidmpi.datatype.memory.Region;
import org.jspecify.annotations.Nullable;

/** Acts on each fragment of the point-to-point protocol; see {@link PmlHeaders}. It trusts no length and no id. */
final class PmlHandler implements FragmentHandler {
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
        RecvRequest request = pml.posted.take(h0, h1);
        if (request != null && request.fits(length)) {
            request.receiveWhole(from, h1, data, offset, length);
        } else {
            onEnvelope(from, request, h0, h1, length, length, PmlHeaders.NO_ID, data, offset, length);
        }
    }

    @Override
    public void forget(int peer) {
        pml.forget(peer);
    }

    private void onOther(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        PeerState from = pml.peerState(peer);
        switch (Protocol.type(kind)) {
            case PmlHeaders.EAGER, PmlHeaders.RTS -> onHead(from, kind, h0, h1, h2, data, offset, length);
            case PmlHeaders.EXPOSED -> {
                require(length == PmlHeaders.EXPOSED_BYTES, from, "an exposed message with no address");
                boolean waits = kind == PmlHeaders.EXPOSED_WAITING;
                onExposed(from, h0, h1, h2, data.getLong(offset), data.getLong(offset + Long.BYTES), waits);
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
            case PmlHeaders.DATA -> {
                RecvRequest request = pml.cleared.get(h0);
                if (request == null || !request.storeRest(peer, h1, data, offset, length)) {
                    throw pml.bml.brokenProtocol(peer, "data that nobody asked for");
                }
                request.completeIfWhole();
            }
            case PmlHeaders.STAMP -> from.stamp = h0;
            case PmlHeaders.CREDIT -> from.credit += h0;
            case PmlHeaders.CANCEL -> onCancel(from, (int) h2);
            case PmlHeaders.CANCELLED -> offered(from, h0).onCancelled();
            default -> throw pml.bml.brokenProtocol(peer, "a fragment of kind " + kind + " for " + h2 + " bytes");
        }
    }

    private void onHead(
            PeerState from, int kind, long context, long key, long h2, Region data, int offset, int length) {
        boolean eager = Protocol.type(kind) == PmlHeaders.EAGER;
        long total = eager ? h2 : PmlHeaders.length(h2);
        long head = eager ? h2 : Protocol.spare(kind);
        require(
                length <= head && head <= Math.min(total, PmlHeaders.LONGEST_HEAD) && from.headMissing == 0,
                from,
                "a malformed envelope");
        int sendId = eager ? PmlHeaders.NO_ID : PmlHeaders.id(h2);
        onEnvelope(from, pml.posted.take(context, key), context, key, total, (int) head, sendId, data, offset, length);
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
        RecvRequest request = pml.posted.take(context, key);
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

    private void onMore(PeerState from, Region data, int offset, int length) {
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
            message.append(data, offset, length);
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
