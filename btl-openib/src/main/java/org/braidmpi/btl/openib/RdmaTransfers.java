package org.braidmpi.btl.openib;

import java.nio.Buffer;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.btl.openib.queue.BufferPool;
import org.braidmpi.btl.openib.queue.PortResources;
import org.braidmpi.btl.openib.queue.Poster;
import org.braidmpi.btl.openib.queue.SendQueue;
import org.braidmpi.btl.openib.registration.Registration;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.VerbsFailure;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * The gets and puts of one connection, which start and end in order. A large run of a direct buffer is registered and
 * moved with no copy; anything else goes through registered buffers, several chunks at a time, so that copying one
 * overlaps moving the next.
 */
final class RdmaTransfers implements Rdma {
    /** Beyond this the caller keeps its own queue, which bounds the memory and the registrations held here. */
    private static final int MOST_ACCEPTED = 64;

    private static final int DIRECT_CHUNK_BYTES = 1 << 20;

    private final OpenibEndpoint connection;
    private final Rail rail;
    private final PortResources resources;
    private @Nullable RdmaTransfer oldest;
    private @Nullable RdmaTransfer unposted;
    private @Nullable RdmaTransfer newest;
    private @Nullable RdmaTransfer spare;
    private int accepted;

    RdmaTransfers(OpenibEndpoint connection, Rail rail) {
        this.connection = connection;
        this.rail = rail;
        resources = rail.resources();
    }

    @Override
    public long threshold() {
        return resources.tuning().rdmaThreshold();
    }

    @Override
    public @Nullable Exposure expose(Cursor data, boolean writable) {
        connection.throwIfUnusable();
        int access = Codes.ACCESS_REMOTE_READ | (writable ? Codes.ACCESS_REMOTE_WRITE | Codes.ACCESS_LOCAL_WRITE : 0);
        Registration registration = register(data, 0, data.length(), access);
        return registration == null ? null : rail.exposures().take(registration, data.origin());
    }

    private @Nullable Registration register(Cursor data, long position, long length, int access) {
        if (data.isDeviceReadable() && data.storage() instanceof Buffer buffer) {
            return rail.registrations().acquire(buffer, data.origin() + position, length, access);
        }
        return null;
    }

    @Override
    public boolean get(long address, long key, Cursor into, long length, Listener listener) {
        return start(Codes.WR_RDMA_READ, address, key, into, length, listener);
    }

    @Override
    public boolean put(long address, long key, Cursor from, long length, Listener listener) {
        return start(Codes.WR_RDMA_WRITE, address, key, from, length, listener);
    }

    private boolean start(int opcode, long address, long key, Cursor cursor, long length, Listener listener) {
        if (length < 0 || length > cursor.remaining()) {
            throw new MpiError(
                    ErrorClass.COUNT, "length is " + length + ", but the buffer has " + cursor.remaining() + " bytes");
        }
        if (connection.ready() == null || accepted == MOST_ACCEPTED) {
            return false;
        }
        if (length == 0) {
            listener.onTransferred(null);
            return true;
        }
        RdmaTransfer transfer = spare == null ? new RdmaTransfer() : spare;
        spare = transfer.next;
        transfer.next = null;
        transfer.opcode = opcode;
        transfer.remoteAddress = address;
        transfer.remoteKey = (int) key;
        transfer.length = length;
        transfer.posted = 0;
        transfer.completed = 0;
        transfer.cursor = cursor;
        transfer.listener = listener;
        if (length >= threshold()) {
            pin(transfer, cursor);
        }
        enqueue(transfer);
        postMore();
        return true;
    }

    /** With the rights of an exposure, so that the entry also serves when the buffer is sent on. */
    private void pin(RdmaTransfer transfer, Cursor cursor) {
        int access = Codes.ACCESS_REMOTE_READ | (transfer.opcode == Codes.WR_RDMA_READ ? Codes.ACCESS_LOCAL_WRITE : 0);
        Registration registration = register(cursor, cursor.position(), transfer.length, access);
        if (registration != null) {
            transfer.registration = registration;
            transfer.localAddress = registration.address(cursor.origin() + cursor.position());
            cursor.seek(cursor.position() + transfer.length);
        }
    }

    private void enqueue(RdmaTransfer transfer) {
        if (newest == null) {
            oldest = transfer;
        } else {
            newest.next = transfer;
        }
        newest = transfer;
        if (unposted == null) {
            unposted = transfer;
        }
        accepted++;
    }

    boolean isIdle() {
        return oldest == null;
    }

    /** Posts as many chunks as there is room for. */
    void postMore() {
        SendQueue sends = connection.channel().queuePair().sends();
        try {
            for (RdmaTransfer transfer = unposted; transfer != null; transfer = unposted) {
                if (!sends.hasRoomForTransfer() || !postChunk(transfer, sends)) {
                    connection.channel().awaitRoom();
                    return;
                }
                if (transfer.posted == transfer.length) {
                    unposted = transfer.next;
                }
            }
        } catch (VerbsFailure e) {
            connection.fail(e.getMessage());
        }
    }

    private boolean postChunk(RdmaTransfer transfer, SendQueue sends) throws VerbsFailure {
        long left = Math.min(transfer.length - transfer.posted, resources.port().messageBytes());
        Registration registration = transfer.registration;
        Cursor cursor = Objects.requireNonNull(transfer.cursor);
        boolean writing = transfer.opcode == Codes.WR_RDMA_WRITE;
        sends.aimAt(transfer.remoteAddress + transfer.posted, transfer.remoteKey);
        int bytes;
        if (registration != null) {
            bytes = (int) Math.min(left, DIRECT_CHUNK_BYTES);
            long local = transfer.localAddress + transfer.posted;
            sends.postTransfer(transfer.opcode, local, bytes, registration.localKey(), transfer);
        } else if (writing && left <= resources.inlineBytes()) {
            bytes = (int) left;
            cursor.read(resources.poster().staging(), Poster.STAGING_OFFSET, bytes);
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
                cursor.read(pool.slab().region(), pool.slab().offset(buffer), bytes);
            }
            sends.postTransfer(transfer.opcode, pool, buffer, bytes, transfer);
        }
        transfer.posted += bytes;
        return true;
    }

    void finishCompleted() {
        while (oldest != null && oldest.completed == oldest.length) {
            finish(oldest, null);
        }
    }

    /** The queue pair has been halted, so the device touches none of the buffers any more. */
    void failAll(MpiError failure) {
        unposted = null;
        while (oldest != null) {
            finish(oldest, failure);
        }
    }

    /** Lets go of everything first, because the listener may start the next transfer. */
    private void finish(RdmaTransfer transfer, @Nullable MpiError failure) {
        oldest = transfer.next;
        if (oldest == null) {
            newest = null;
        }
        accepted--;
        if (transfer.registration != null) {
            rail.registrations().release(transfer.registration);
        }
        Listener listener = Objects.requireNonNull(transfer.listener);
        transfer.registration = null;
        transfer.cursor = null;
        transfer.listener = null;
        transfer.next = spare;
        spare = transfer;
        listener.onTransferred(failure);
    }
}
