package org.braidmpi.runtime.objects;

import java.util.Objects;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.PointToPoint;
import org.braidmpi.runtime.comm.Probe;
import org.jspecify.annotations.Nullable;

/** Blocking sends and receives of one object each, inside the rank's lock. */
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
        int[] peer = {comm.peer("dest", dest)};
        PointToPoint messages = comm.rank().pointToPoint();
        new ObjectStream(
                        comm.rank(),
                        comm.context(),
                        peer,
                        message -> messages.await(ObjectTransfer.send(comm, message, dest, tag, false)))
                .send("object", value, TOLD_FROM_BYTES);
    }

    /** Receives the message that a matched probe holds; null from PROC_NULL. */
    public static @Nullable Object receive(Probe claimed) {
        if (claimed.source() == Communicator.PROC_NULL) {
            return null;
        }
        ObjectTransfer transfer = ObjectTransfer.receive(claimed);
        claimed.communicator().rank().pointToPoint().await(transfer);
        return Objects.requireNonNull(transfer.received()).open(claimed.communicator(), claimed.source())[0];
    }
}
