package org.braidmpi.btl.openib;

import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.openib.queue.PortResources;
import org.braidmpi.btl.openib.queue.Poster;
import org.braidmpi.btl.openib.queue.SendQueue;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.rdma.BufferPool;
import org.braidmpi.rdma.RdmaTransfer;
import org.braidmpi.rdma.RdmaTransfers;

/** Posts the chunks of one connection's gets and puts on its queue pair. */
final class VerbsTransfers extends RdmaTransfers {
    private final OpenibEndpoint connection;
    private final PortResources resources;

    /**
     * A write is acknowledged before it need be in memory, and only later traffic through the same card waits for it.
     * Where a third rank could tell the target of it through another card, a read of its last byte follows.
     */
    private final boolean readsAfterWrites;

    VerbsTransfers(OpenibEndpoint connection, Rail rail, boolean peerHasSeveralPorts) {
        super(rail.registrations(), rail.resources().tuning().rdmaThreshold());
        this.connection = connection;
        resources = rail.resources();
        readsAfterWrites = peerHasSeveralPorts;
    }

    @Override
    protected boolean isReady() {
        return connection.ready() != null;
    }

    @Override
    protected void throwIfClosed() {
        connection.throwIfUnusable();
    }

    @Override
    protected boolean postChunk(RdmaTransfer transfer) {
        SendQueue sends = connection.channel().queuePair().sends();
        try {
            if (sends.hasRoomForTransfer() && post(transfer, sends)) {
                return true;
            }
            connection.channel().awaitRoom();
        } catch (NativeFailure e) {
            connection.fail(e.getMessage());
        }
        return false;
    }

    private boolean post(RdmaTransfer transfer, SendQueue sends) throws NativeFailure {
        long left = Math.min(transfer.unposted(), resources.port().messageBytes());
        if (left == 0) {
            return readLastByte(transfer, sends);
        }
        boolean writing = transfer.isWriting();
        int opcode = writing ? Codes.WR_RDMA_WRITE : Codes.WR_RDMA_READ;
        sends.aimAt(transfer.remoteAddress(), (int) transfer.remoteKey());
        int bytes;
        if (transfer.isDirect()) {
            bytes = (int) Math.min(left, DIRECT_CHUNK_BYTES);
            sends.postTransfer(opcode, transfer.localAddress(), bytes, (int) transfer.localKey(), transfer);
        } else if (writing && left <= resources.inlineBytes()) {
            bytes = (int) left;
            transfer.copyOut(resources.poster().staging(), Poster.STAGING_OFFSET, bytes);
            sends.postStagedWrite(bytes, transfer);
        } else {
            BufferPool small = resources.sendBuffers();
            BufferPool pool = left <= small.slab().bufferBytes() ? small : resources.bounceBuffers();
            if (pool.isEmpty()) {
                return false;
            }
            bytes = (int) Math.min(left, pool.slab().bufferBytes());
            int buffer = pool.take();
            if (writing) {
                transfer.copyOut(pool.slab().region(), pool.slab().offset(buffer), bytes);
            }
            sends.postTransfer(opcode, pool, buffer, bytes, transfer);
        }
        transfer.onPosted(bytes, bytes == transfer.unposted() && !(writing && readsAfterWrites));
        return true;
    }

    private boolean readLastByte(RdmaTransfer put, SendQueue sends) throws NativeFailure {
        BufferPool pool = resources.sendBuffers();
        if (pool.isEmpty()) {
            return false;
        }
        sends.aimAt(put.remoteAddress() - 1, (int) put.remoteKey());
        sends.postTransfer(Codes.WR_RDMA_READ, pool, pool.take(), 1, put);
        put.onPosted(0, true);
        return true;
    }
}
