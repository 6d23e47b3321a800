package mpi;

import static mpi.Calls.API;
import static mpi.Calls.MESSAGES;

import java.lang.reflect.Array;
import java.util.Objects;
import mpjbuf.Buffer;
import mpjbuf.PackedBytes;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.PersistentOperation;
import org.braidmpi.runtime.comm.PointToPoint;
import org.braidmpi.runtime.comm.Probe;
import org.braidmpi.runtime.comm.SendMode;
import org.braidmpi.runtime.comm.StatusHandle;
import org.braidmpi.runtime.objects.ObjectTransfer;
import org.jspecify.annotations.Nullable;

/**
 * Translates sends and receives of the three kinds of buffer: primitives, objects and a packed {@link Buffer}. Ranks
 * and tags are as the program gave them. The request is null for a blocking call.
 */
final class Messages {
    private Messages() {}

    /** Checks the datatype, and returns whether the service layer takes the buffer as it is. */
    static boolean isPlain(String call, String name, @Nullable Object buf, int count, String typeName, Datatype type) {
        try {
            if (Datatype.given(typeName, type).holdsObjects() || (type.base == Base.PACKED && buf instanceof Buffer)) {
                return false;
            }
            type.requireArray(name, buf, count);
            return true;
        } catch (MpiError e) {
            throw API.raise(call, e);
        }
    }

    static PackedBytes content(@Nullable Object packed) {
        return ((Buffer) Objects.requireNonNull(packed)).content();
    }

    static void send(
            String call,
            Communicator comm,
            @Nullable Request request,
            SendMode mode,
            @Nullable Object buf,
            int offset,
            int count,
            Datatype type,
            int dest,
            int tag) {
        int to = Codes.dest(call, comm, dest);
        if (isPlain(call, "buf", buf, to < 0 ? 0 : count, "datatype", type) || to < 0) {
            MESSAGES.send(call, comm, request, mode, buf, type.bytes(offset), count, type.layout, to, tag);
        } else {
            MESSAGES.start(
                    call,
                    comm,
                    request,
                    null,
                    API.local(call, () -> sender(comm, mode, buf, offset, count, type, to, tag, request != null)));
        }
    }

    /** Returns the status of a blocking call. */
    static @Nullable Status receive(
            String call,
            Communicator comm,
            @Nullable Request request,
            @Nullable Object buf,
            int offset,
            int most,
            Datatype type,
            int source,
            int tag) {
        int from = Codes.source(call, comm, source);
        int wanted = Codes.receiveTag(call, tag);
        boolean nobody = from == Communicator.PROC_NULL;
        int count = fitting(buf, offset, most, type);
        Status status = request == null ? new Status() : null;
        if (isPlain(call, "buf", buf, nobody ? 0 : count, "datatype", type) || nobody) {
            MESSAGES.receive(call, comm, request, status, buf, type.bytes(offset), count, type.layout, from, wanted);
        } else {
            MESSAGES.start(
                    call,
                    comm,
                    request,
                    status,
                    API.local(call, () -> receiver(comm, buf, offset, count, type, from, wanted, request != null)));
        }
        if (request != null) {
            request.receives(type, count);
        }
        return status == null ? null : status.ofReceive(type, count);
    }

    static Status sendReceive(
            String call,
            Communicator comm,
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            int dest,
            int sendtag,
            @Nullable Object recvbuf,
            int recvoffset,
            int most,
            Datatype recvtype,
            int source,
            int recvtag) {
        int to = Codes.dest(call, comm, dest);
        int from = Codes.source(call, comm, source);
        int wanted = Codes.receiveTag(call, recvtag);
        int count = fitting(recvbuf, recvoffset, most, recvtype);
        boolean plainOut = isPlain(call, "sendbuf", sendbuf, to < 0 ? 0 : sendcount, "sendtype", sendtype);
        boolean plainIn =
                isPlain(call, "recvbuf", recvbuf, from == Communicator.PROC_NULL ? 0 : count, "recvtype", recvtype);
        Status status = new Status();
        if (plainOut && plainIn) {
            MESSAGES.sendReceive(
                    call,
                    comm,
                    status,
                    sendbuf,
                    sendtype.bytes(sendoffset),
                    sendcount,
                    sendtype.layout,
                    to,
                    sendtag,
                    recvbuf,
                    recvtype.bytes(recvoffset),
                    count,
                    recvtype.layout,
                    from,
                    wanted);
        } else {
            // Objects are written only after the send has ended, so they need no copy.
            boolean copying = !sendtype.holdsObjects();
            MESSAGES.exchange(
                    call,
                    comm,
                    status,
                    API.local(
                            call,
                            () -> sender(
                                    comm,
                                    SendMode.STANDARD,
                                    sendbuf,
                                    sendoffset,
                                    sendcount,
                                    sendtype,
                                    to,
                                    sendtag,
                                    copying)),
                    API.local(call, () -> receiver(comm, recvbuf, recvoffset, count, recvtype, from, wanted, false)));
        }
        return status.ofReceive(recvtype, count);
    }

    static @Nullable Status probe(String call, Communicator comm, int source, int tag, boolean waiting) {
        Probe found =
                MESSAGES.probe(call, comm, Codes.source(call, comm, source), Codes.receiveTag(call, tag), waiting);
        return found == null ? null : StatusHandle.of(found, new Status()).ofProbe();
    }

    /** MPJ Express lets a receive's count run past the end of the array, as long as the message does not. */
    private static int fitting(@Nullable Object buf, int offset, int count, @Nullable Datatype type) {
        if (type == null
                || !type.layout.isPredefined()
                || buf == null
                || !buf.getClass().isArray()) {
            return count;
        }
        int room = Array.getLength(buf) - offset;
        return count > room && room > 0 ? room : count;
    }

    /** Checks the arguments now, and sends what the buffer holds each time it is started. */
    private static PersistentOperation sender(
            Communicator comm,
            SendMode mode,
            @Nullable Object buf,
            int offset,
            int count,
            Datatype type,
            int dest,
            int tag,
            boolean copying) {
        PointToPoint messages = comm.rank().pointToPoint();
        PointToPoint.Buffering buffering = copying ? PointToPoint.Buffering.COPY : PointToPoint.Buffering.CALLER_WAITS;
        if (dest >= 0 && type.holdsObjects()) {
            return ObjectTransfer.sender(
                    comm, mode, new Slots("buf", buf, offset, count, type)::read, dest, tag, copying);
        } else if (dest < 0 || !(buf instanceof Buffer)) {
            return messages.persistentSend(
                    comm, mode, buf, type.bytes(offset), count, type.layout, dest, tag, buffering);
        }
        PackedBytes packed = content(buf);
        PointToPoint.checkSendTag(tag);
        return () -> {
            packed.rewind();
            return messages.startSend(
                    comm, mode, packed.array(), 0, packed.size(), type.layout, dest, tag, 0, buffering);
        };
    }

    private static PersistentOperation receiver(
            Communicator comm,
            @Nullable Object buf,
            int offset,
            int count,
            Datatype type,
            int source,
            int tag,
            boolean deferred) {
        PointToPoint messages = comm.rank().pointToPoint();
        if (source != Communicator.PROC_NULL && type.holdsObjects()) {
            Slots slots = new Slots("buf", buf, offset, count, type);
            return ObjectTransfer.receiver(comm, slots.size(), source, tag, slots::write);
        }
        return buf instanceof Buffer packed
                ? messages.persistentReceive(comm, packed.content(), 0, 0, type.layout, source, tag, deferred)
                : messages.persistentReceive(comm, buf, type.bytes(offset), count, type.layout, source, tag, deferred);
    }
}
