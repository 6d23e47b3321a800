package org.braidmpi.runtime.objects;

import java.nio.ByteBuffer;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.pml.Key;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.PointToPoint;
import org.braidmpi.runtime.Probe;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives objects, inside the rank's gate. The first frame is an ordinary message, so it is matched, ordered
 * and probed as any other; the rest follow in the communicator's side context, tagged with the stream's id.
 */
public final class ObjectMessages {
    /** Above every tag that a user can give. */
    private static final long STREAM_TAGS = 1L << 32;

    /** The first frame of an object in a collective, which the order of calls keeps apart from the next. */
    private static final long COLLECTIVE_TAG = 2L << 32;

    private ObjectMessages() {}

    public static void send(Communicator comm, @Nullable Object value, int dest, int tag) {
        PointToPoint.checkSendTag(tag);
        if (dest != Communicator.PROC_NULL) {
            comm.peer("dest", dest);
            stream(comm, value, dest, comm.context(), tag);
        }
    }

    /** Receives the message that a matched probe holds; null from PROC_NULL. */
    public static @Nullable Object receive(Probe claimed) {
        if (claimed.source() == Communicator.PROC_NULL) {
            return null;
        }
        Communicator comm = claimed.communicator();
        byte[] frame = new byte[(int) Math.min(claimed.bytes(), Frames.LARGEST)];
        try {
            comm.rank()
                    .pointToPoint()
                    .await(claimed.startReceive(frame, 0, frame.length, Type.BYTE))
                    .recycle();
        } catch (MpiError e) {
            throw e.errorClass() == ErrorClass.TRUNCATE ? Frames.notAnObject(claimed.source()) : e;
        }
        return read(comm, claimed.source(), ByteBuffer.wrap(frame));
    }

    static void sendInCollective(Communicator comm, @Nullable Object value, int dest) {
        stream(comm, value, dest, sideContext(comm), COLLECTIVE_TAG);
    }

    static @Nullable Object receiveInCollective(Communicator comm, int source, byte[] scratch) {
        return read(comm, source, receiveFrame(comm, source, COLLECTIVE_TAG, scratch));
    }

    private static void stream(Communicator comm, @Nullable Object value, int dest, long context, long tag) {
        int id = comm.newStreamId();
        Frames.Sink sink = (frame, length, first) -> {
            SendRequest send = comm.rank().pml().newSend();
            send.data().bindBytes(frame, 0, length);
            send.start(
                    comm.remote().peer(dest),
                    first ? context : sideContext(comm),
                    Key.of(comm.ownRank(), first ? tag : streamTag(id)),
                    false);
            comm.rank().pointToPoint().await(send).recycle();
        };
        Frames.write(value, id, sink, tag == COLLECTIVE_TAG);
    }

    /** Only a full frame has a successor, so the first one's array serves them all. */
    @SuppressWarnings("ByteBufferBackingArray")
    private static @Nullable Object read(Communicator comm, int source, ByteBuffer first) {
        return Frames.read(source, first, id -> receiveFrame(comm, source, streamTag(id), first.array()));
    }

    private static ByteBuffer receiveFrame(Communicator comm, int source, long tag, byte[] frame) {
        RecvRequest receive = comm.rank().pml().newReceive();
        receive.data().bindBytes(frame, 0, frame.length);
        receive.start(comm.remote().peer(source), sideContext(comm), Key.of(source, tag));
        int length = (int) comm.rank().pointToPoint().await(receive).bytes();
        receive.recycle();
        return ByteBuffer.wrap(frame, 0, length);
    }

    private static long sideContext(Communicator comm) {
        return comm.context() + Communicator.SIDE_CONTEXT;
    }

    private static long streamTag(int id) {
        return STREAM_TAGS + Integer.toUnsignedLong(id);
    }
}
