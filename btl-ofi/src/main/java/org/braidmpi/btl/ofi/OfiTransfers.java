package org.braidmpi.btl.ofi;

import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.ofi.fabric.Method;
import org.braidmpi.btl.ofi.fabric.Nic;
import org.braidmpi.rdma.RdmaTransfer;
import org.braidmpi.rdma.RdmaTransfers;

/** Posts the chunks of one link's gets and puts. One that fails is done again by messages, a layer higher. */
final class OfiTransfers extends RdmaTransfers {
    private static final int MOST_UNDER_WAY = 16;

    private final OfiEndpoint endpoint;
    private final Traffic traffic;
    private int underWay;

    OfiTransfers(OfiEndpoint endpoint, Traffic traffic, long threshold) {
        super(traffic.registrations, threshold);
        this.endpoint = endpoint;
        this.traffic = traffic;
    }

    @Override
    protected boolean isReady() {
        return endpoint.ready() != null;
    }

    @Override
    protected void throwIfClosed() {
        endpoint.throwIfClosed();
    }

    @Override
    protected boolean postChunk(RdmaTransfer transfer) {
        Greeting to = endpoint.ready();
        if (to == null || underWay == MOST_UNDER_WAY) {
            return false;
        } else if (transfer.remoteAddress() >>> Nic.EPOCH_SHIFT != to.epoch()) {
            transfer.giveUp(new MpiError(ErrorClass.OTHER, "the peer has closed the endpoint that had this memory"));
            return true;
        }
        Slot slot = traffic.slots.take(endpoint, underWay);
        int status = slot == null ? -NativeFailure.EAGAIN : post(transfer, slot);
        if (status == 0) {
            return true;
        } else if (slot != null) {
            traffic.slots.give(slot);
        }
        if (status == -NativeFailure.EAGAIN) {
            endpoint.retrySoon();
            return false;
        }
        NativeFailure failure = traffic.nic.failure(transfer.isWriting() ? Method.WRITEMSG : Method.READMSG, status);
        transfer.giveUp(new MpiError(
                failure.isUnsupported() ? ErrorClass.UNSUPPORTED_OPERATION : ErrorClass.OTHER, failure.getMessage()));
        return true;
    }

    private int post(RdmaTransfer transfer, Slot slot) {
        boolean direct = transfer.isDirect();
        long most = direct ? Math.min(DIRECT_CHUNK_BYTES, traffic.nic.offer().longestMessage()) : Traffic.BUFFER_BYTES;
        int bytes = (int) Math.min(transfer.unposted(), most);
        slot.transfer = transfer;
        slot.place = transfer.posted();
        slot.length = bytes;
        if (transfer.isWriting() && !direct) {
            transfer.copyOut(slot.region, slot.offset, bytes);
        }
        int status = traffic.nic.transfer(
                transfer.isWriting(),
                direct ? transfer.localAddress() : slot.address,
                bytes,
                direct ? transfer.localKey() : slot.localKey,
                endpoint.peerAddress(),
                transfer.remoteAddress(),
                transfer.remoteKey(),
                slot.context);
        if (status == 0) {
            underWay++;
            transfer.onPosted(bytes, bytes == transfer.unposted());
            endpoint.onPosted();
        }
        return status;
    }

    void onCompleted(Slot slot) {
        RdmaTransfer transfer = Objects.requireNonNull(slot.transfer);
        if (!transfer.isWriting() && !transfer.isDirect()) {
            transfer.copyIn(slot.place, slot.region, slot.offset, slot.length);
        }
        traffic.slots.give(slot);
        underWay--;
        transfer.onChunkDone();
        postMore();
        finishCompleted();
    }
}
