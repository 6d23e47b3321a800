package org.braidmpi.pml;

import org.braidmpi.bml.Protocol;
import org.braidmpi.bml.Receiver;
import org.braidmpi.core.memory.Region;

/** Acts on each fragment of the point-to-point protocol; see {@link Wire}. It trusts no length and no id. */
final class Inbound implements Receiver {
    private final Pml pml;

    Inbound(Pml pml) {
        this.pml = pml;
    }

    @Override
    public void onFragment(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        if (kind == Wire.EAGER && h2 >= 0 && h2 <= Wire.LONGEST_HEAD) {
            onEnvelope(pml.conversation(peer), h0, h1, h2, (int) h2, Wire.NO_ID, data, offset, length);
        } else {
            onOther(peer, kind, h0, h1, h2, data, offset, length);
        }
    }

    @Override
    public void forget(int peer) {
        pml.forget(peer);
    }

    private void onOther(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        Conversation from = pml.conversation(peer);
        switch (Protocol.type(kind)) {
            case Wire.OFFER ->
                onEnvelope(from, h0, h1, Wire.length(h2), Protocol.spare(kind), Wire.id(h2), data, offset, length);
            case Wire.EXPOSED -> {
                require(length == Wire.EXPOSED_BYTES, from, "an exposed message with no address");
                boolean waits = kind == Wire.EXPOSED_WAITING;
                onExposed(from, h0, h1, h2, data.getLong(offset), data.getLong(offset + Long.BYTES), waits);
            }
            case Wire.HELP -> {
                boolean asked = length == Wire.EXPOSED_BYTES
                        && offered(from, h0).help(h1, h2, data.getLong(offset), data.getLong(offset + Long.BYTES));
                require(asked, from, "a call for help that was not offered");
            }
            case Wire.HELPED -> {
                RecvRequest request = pml.cleared.get(h0);
                require(request != null && request.onHelped(peer, h1 != 0), from, "help that nobody asked for");
            }
            case Wire.MORE -> onMore(from, data, offset, length);
            case Wire.CLEAR -> offered(from, h0).onCleared(h1, h2);
            case Wire.DATA -> {
                RecvRequest request = pml.cleared.get(h0);
                if (request == null || !request.storeRest(peer, h1, data, offset, length)) {
                    throw pml.bml.brokenProtocol(peer, "data that nobody asked for");
                }
                request.completeIfWhole();
            }
            case Wire.STAMP -> from.stamp = h0;
            case Wire.CREDIT -> from.credit += h0;
            case Wire.CANCEL -> onCancel(from, (int) h2);
            case Wire.CANCELLED -> offered(from, h0).onCancelled();
            default -> throw pml.bml.brokenProtocol(peer, "a fragment of kind " + kind + " for " + h2 + " bytes");
        }
    }

    private void onEnvelope(
            Conversation from,
            long context,
            long key,
            long total,
            int head,
            int sendId,
            Region data,
            int offset,
            int length) {
        require(length <= head && head <= total && from.headMissing == 0, from, "a malformed envelope");
        from.headMissing = head - length;
        RecvRequest request = pml.posted.take(context, key);
        if (request == null) {
            Arrival message = pml.keep(from, context, key, total, head, sendId);
            message.append(data, offset, length);
            if (length < head) {
                from.headArrival = message;
            }
            return;
        }
        request.match(from, key, total, head, sendId);
        if (length < head) {
            from.headRequest = request;
        }
        if (sendId != Wire.NO_ID) {
            request.answer(sendId, head, null);
        }
        request.storeHead(data, offset, length);
        request.completeIfWhole();
    }

    private void onExposed(
            Conversation from, long context, long key, long idAndLength, long address, long exposedKey, boolean waits) {
        int sendId = Wire.id(idAndLength);
        RecvRequest request = pml.posted.take(context, key);
        if (request == null) {
            pml.keep(from, context, key, Wire.length(idAndLength), 0, sendId)
                    .expose()
                    .set(address, exposedKey, waits);
        } else {
            request.match(from, key, Wire.length(idAndLength), 0, sendId);
            request.answer(sendId, 0, pml.exposed.set(address, exposedKey, waits));
            request.completeIfWhole();
        }
    }

    private void onMore(Conversation from, Region data, int offset, int length) {
        require(length <= from.headMissing, from, "more bytes than its envelope announced");
        RecvRequest request = from.headRequest;
        Arrival message = from.headArrival;
        from.headMissing -= length;
        if (from.headMissing == 0) {
            from.headRequest = null;
            from.headArrival = null;
        }
        if (request != null) {
            request.storeHead(data, offset, length);
            request.completeIfWhole();
        } else if (message != null) {
            message.append(data, offset, length);
        }
    }

    /** The lane is ordered, so the whole head is here. If the offer is already matched, its answer is on the way. */
    private void onCancel(Conversation from, int sendId) {
        Arrival message = sendId == Wire.NO_ID ? null : pml.unexpected.findOffer(from.peer, sendId);
        if (message != null && from.headMissing == 0) {
            pml.unexpected.remove(message);
            pml.refund(from, message.head, sendId);
            pml.discard(message);
            pml.notify(from.peer, Wire.CANCELLED, sendId, 0, 0);
        }
    }

    private SendRequest offered(Conversation from, long id) {
        SendRequest request = pml.offered.get(id);
        if (request == null || request.peer() != from.peer) {
            throw pml.bml.brokenProtocol(from.peer, "an answer to no offer");
        }
        return request;
    }

    private void require(boolean sound, Conversation from, String what) {
        if (!sound) {
            throw pml.bml.brokenProtocol(from.peer, what);
        }
    }
}
