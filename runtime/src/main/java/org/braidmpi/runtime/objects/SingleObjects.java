package org.braidmpi.runtime.objects;

import java.util.Objects;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.PointToPoint;
import org.braidmpi.runtime.Probe;
import org.jspecify.annotations.Nullable;

/** Blocking sends and receives of one object each, inside the rank's gate. */
public final class SingleObjects {
    /**
     * An object that fails before so many bytes are written is taken for a mistake in the call, which then has no
     * effect. A later failure depends on the data, and the receiver is told of it.
     */
    private static final int TOLD_FROM_BYTES = 64 << 10;

    private SingleObjects() {}

    public static void send(Communicator comm, @Nullable Object value, int dest, int tag) {
        PointToPoint.checkSendTag(tag);
        if (dest == Communicator.PROC_NULL) {
            return;
        }
        comm.peer("dest", dest);
        PointToPoint messages = comm.rank().pointToPoint();
        SerializedParts stream = new SerializedParts();
        Parcel parcel;
        try {
            parcel = Parcel.of(comm.rank(), "object", new @Nullable Object[] {value}, stream);
        } catch (MpiError e) {
            if (stream.size() > TOLD_FROM_BYTES) {
                messages.await(ParcelTransfer.send(comm, Parcel.failed(), dest, tag, false));
            }
            throw e;
        }
        messages.await(ParcelTransfer.send(comm, parcel, dest, tag, false));
    }

    /** Receives the message that a matched probe holds; null from PROC_NULL. */
    public static @Nullable Object receive(Probe claimed) {
        if (claimed.source() == Communicator.PROC_NULL) {
            return null;
        }
        ParcelTransfer transfer = ParcelTransfer.receive(claimed);
        transfer.rank().pointToPoint().await(transfer);
        return Objects.requireNonNull(transfer.received()).open(transfer.rank(), claimed.source())[0];
    }
}
