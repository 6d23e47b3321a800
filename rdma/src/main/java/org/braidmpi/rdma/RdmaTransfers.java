package org.braidmpi.rdma;

import java.nio.Buffer;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * The gets and puts of one connection, which start and end in order. A large run of a direct buffer is registered and
 * moved with no copy; anything else goes through registered buffers, several chunks at a time, so that copying one
 * overlaps moving the next.
 */
public abstract class RdmaTransfers implements Rdma {
    protected static final int DIRECT_CHUNK_BYTES = 1 << 20;

    /** Beyond this the caller keeps its own queue, which bounds the memory and the registrations held here. */
    private static final int MOST_ACCEPTED = 64;

    private final RegistrationCache registrations;
    private final long threshold;
    private @Nullable RdmaTransfer oldest;
    private @Nullable RdmaTransfer unposted;
    private @Nullable RdmaTransfer newest;
    private @Nullable RdmaTransfer spare;
    private int accepted;

    protected RdmaTransfers(RegistrationCache registrations, long threshold) {
        this.registrations = registrations;
        this.threshold = threshold;
    }

    /** Whether the connection carries data. If it has never been used, it begins to connect. */
    protected abstract boolean isReady();

    protected abstract void throwIfClosed();

    /**
     * Posts the transfer's next chunk, or gives the transfer up. Returns false if it has done neither; {@link
     * #postMore} must then be called when there may be room.
     */
    protected abstract boolean postChunk(RdmaTransfer transfer);

    @Override
    public final long threshold() {
        return threshold;
    }

    @Override
    public final @Nullable Exposure expose(Cursor data, boolean writable) {
        throwIfClosed();
        int access = Registrar.REMOTE_READ | (writable ? Registrar.REMOTE_WRITE | Registrar.LOCAL_WRITE : 0);
        Registration registration = register(data, 0, data.length(), access);
        return registration == null ? null : registrations.exposures.take(registration, data.origin());
    }

    private @Nullable Registration register(Cursor data, long position, long length, int access) {
        if (data.isDeviceReadable() && data.storage() instanceof Buffer buffer) {
            return registrations.acquire(buffer, data.origin() + position, length, access);
        }
        return null;
    }

    @Override
    public final boolean get(long address, long key, Cursor into, long length, Listener listener) {
        return start(false, address, key, into, length, listener);
    }

    @Override
    public final boolean put(long address, long key, Cursor from, long length, Listener listener) {
        return start(true, address, key, from, length, listener);
    }

    private boolean start(boolean writing, long address, long key, Cursor cursor, long length, Listener listener) {
        if (length < 0 || length > cursor.remaining()) {
            throw new MpiError(
                    ErrorClass.COUNT, "length is " + length + ", but the buffer has " + cursor.remaining() + " bytes");
        }
        if (!isReady() || accepted == MOST_ACCEPTED) {
            return false;
        }
        if (length == 0) {
            listener.onTransferred(null);
            return true;
        }
        RdmaTransfer transfer = spare == null ? new RdmaTransfer() : spare;
        spare = transfer.next;
        transfer.next = null;
        transfer.writing = writing;
        transfer.remoteAddress = address;
        transfer.remoteKey = key;
        transfer.length = length;
        transfer.start = cursor.position();
        transfer.posted = 0;
        transfer.chunksUnderWay = 0;
        transfer.allPosted = false;
        transfer.cursor = cursor;
        transfer.listener = listener;
        if (length >= threshold) {
            // With the rights of an exposure, so that the entry also serves when the buffer is sent on.
            int access = Registrar.REMOTE_READ | (writing ? 0 : Registrar.LOCAL_WRITE);
            transfer.registration = register(cursor, cursor.position(), length, access);
        }
        enqueue(transfer);
        postMore();
        return true;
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

    public final boolean isIdle() {
        return oldest == null;
    }

    /** Posts as many chunks as there is room for. */
    public final void postMore() {
        boolean givenUp = false;
        for (RdmaTransfer transfer = unposted; transfer != null && postChunk(transfer); transfer = unposted) {
            givenUp |= transfer.failure != null;
            if (transfer.allPosted) {
                unposted = transfer.next;
            }
        }
        if (givenUp) {
            finishCompleted();
        }
    }

    public final void finishCompleted() {
        while (oldest != null && oldest.allPosted && oldest.chunksUnderWay == 0) {
            if (oldest.failure == null) {
                oldest.cursorAt(oldest.length);
            }
            finish(oldest, oldest.failure);
        }
    }

    /** Call it only when the device touches none of their buffers any more. */
    public final void failAll(MpiError failure) {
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
            registrations.release(transfer.registration);
        }
        Listener listener = Objects.requireNonNull(transfer.listener);
        transfer.registration = null;
        transfer.cursor = null;
        transfer.listener = null;
        transfer.failure = null;
        transfer.next = spare;
        spare = transfer;
        listener.onTransferred(failure);
    }
}
