package mpi;

import java.lang.reflect.Array;
import java.util.Objects;
import mpjbuf.Buffer;
import mpjbuf.PackedBytes;
import org.braidmpi.bml.Operation;
import org.braidmpi.core.memory.BufferCheck;
import org.braidmpi.core.memory.Overlap;
import org.braidmpi.pml.Key;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.Finished;
import org.braidmpi.runtime.PointToPoint;
import org.braidmpi.runtime.Probe;
import org.braidmpi.runtime.SendMode;
import org.braidmpi.runtime.objects.Parcel;
import org.braidmpi.runtime.objects.ParcelTransfer;
import org.jspecify.annotations.Nullable;

/**
 * Starts sends and receives of the three kinds of buffer: primitives, objects and a packed {@link Buffer}. Call it
 * inside the gate, with ranks and tags as the program gave them.
 */
final class Messages {

    private Messages() {}

    /** Whether the runtime takes the buffer as it is. */
    static boolean isPlain(@Nullable Object buf, Datatype type) {
        return !type.holdsObjects() && !isPacked(buf, type);
    }

    static boolean isPacked(@Nullable Object buf, Datatype type) {
        return type.base == Base.PACKED && buf instanceof Buffer;
    }

    static PackedBytes content(@Nullable Object packed) {
        return ((Buffer) Objects.requireNonNull(packed)).content();
    }

    static void send(
            Communicator comm,
            SendMode mode,
            @Nullable Object buf,
            int offset,
            int count,
            Datatype type,
            int dest,
            int tag) {
        PointToPoint messages = comm.rank().pointToPoint();
        if (isPlain(buf, Datatype.given("datatype", type))) {
            type.requireArray("buf", buf, dest == Codes.PROC_NULL ? 0 : count);
            messages.send(comm, mode, buf, type.bytes(offset), count, type.layout, Codes.dest(comm, dest), tag);
        } else {
            messages.await(startSend(comm, mode, buf, offset, count, type, dest, tag, false))
                    .recycle();
        }
    }

    static Status receive(
            Communicator comm, @Nullable Object buf, int offset, int most, Datatype type, int source, int tag) {
        int count = fitting(buf, offset, most, type);
        if (isPlain(buf, type)) {
            int from = Codes.source(comm, source);
            type.requireArray("buf", buf, source == Codes.PROC_NULL ? 0 : count);
            Operation done = comm.rank()
                    .pointToPoint()
                    .receive(comm, buf, type.bytes(offset), count, type.layout, from, Codes.receiveTag(tag));
            Status status = new Status(done, type, count);
            done.recycle();
            return status;
        }
        Slots slots = slots(buf, offset, count, type, source);
        return finish(
                comm, startReceive(comm, buf, offset, count, type, slots, source, tag, false), type, count, slots);
    }

    /** Starts a receive. */
    static Request request(
            Communicator comm, @Nullable Object buf, int offset, int most, Datatype type, int source, int tag) {
        int count = fitting(buf, offset, most, type);
        Slots slots = slots(buf, offset, count, type, source);
        Operation receive = startReceive(comm, buf, offset, count, type, slots, source, tag, true);
        return new Request(comm, receive, null, type, count, slots);
    }

    /** MPJ Express lets a receive's count run past the end of the array, as long as the message does not. */
    static int fitting(@Nullable Object buf, int offset, int count, Datatype type) {
        if (!Datatype.given("datatype", type).layout.isPredefined()
                || buf == null
                || !buf.getClass().isArray()) {
            return count;
        }
        int room = Array.getLength(buf) - offset;
        return count > room && room > 0 ? room : count;
    }

    static Status probe(Communicator comm, int source, int tag) {
        return new Status(Probe.await(comm, Codes.source(comm, source), Codes.receiveTag(tag), false));
    }

    static @Nullable Status probeOnce(Communicator comm, int source, int tag) {
        Probe found = Probe.test(comm, Codes.source(comm, source), Codes.receiveTag(tag), false);
        return found == null ? null : new Status(found);
    }

    /**
     * With {@code copying}, the buffer is the program's again when this returns. MPJ Express copies what Isend is
     * given, so its programs get away with changing the buffer before Wait.
     */
    static Operation startSend(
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
        int to = Codes.dest(comm, dest);
        if (isPacked(buf, Datatype.given("datatype", type)) && dest != Codes.PROC_NULL) {
            PackedBytes packed = content(buf);
            packed.rewind();
            return startSend(comm, mode, packed.array(), 0, packed.size(), type, dest, tag, copying);
        }
        if (!type.holdsObjects() || dest == Codes.PROC_NULL) {
            type.requireArray("buf", buf, dest == Codes.PROC_NULL ? 0 : count);
            return copying
                    ? messages.startSendOfCopy(comm, mode, buf, type.bytes(offset), count, type.layout, to, tag)
                    : messages.startSend(comm, mode, buf, type.bytes(offset), count, type.layout, to, tag);
        }
        PointToPoint.checkSendTag(tag);
        Parcel parcel = Parcel.of(comm.rank(), new Slots("buf", buf, offset, count, type).read());
        boolean buffered = mode == SendMode.BUFFERED;
        Operation send = ParcelTransfer.send(
                comm, copying || buffered ? parcel.copy() : parcel, to, tag, mode == SendMode.SYNCHRONOUS);
        return buffered ? Finished.EMPTY : send;
    }

    /** Null unless objects are received. Pass it to {@link #startReceive} and then to {@link #finish}. */
    static @Nullable Slots slots(@Nullable Object buf, int offset, int count, Datatype type, int source) {
        return Datatype.given("datatype", type).holdsObjects() && source != Codes.PROC_NULL
                ? new Slots("buf", buf, offset, count, type)
                : null;
    }

    /**
     * If {@code deferred}, the buffer is written by the wait or test that finds the receive done. So it is in MPJ
     * Express, whose programs go on reading the old content after Irecv.
     */
    static Operation startReceive(
            Communicator comm,
            @Nullable Object buf,
            int offset,
            int count,
            Datatype type,
            @Nullable Slots slots,
            int source,
            int tag,
            boolean deferred) {
        int from = Codes.source(comm, source);
        int wanted = Codes.receiveTag(tag);
        if (slots != null) {
            return ParcelTransfer.receive(comm, slots.size(), from, wanted);
        }
        if (!isPacked(buf, type) || source == Codes.PROC_NULL) {
            type.requireArray("buf", buf, source == Codes.PROC_NULL ? 0 : count);
            return comm.rank()
                    .pointToPoint()
                    .startReceive(comm, buf, type.bytes(offset), count, type.layout, from, wanted, deferred);
        }
        RecvRequest receive = comm.rank().pml().newReceive();
        receive.bindGrowing(content(buf));
        if (deferred) {
            receive.setDeferred();
        }
        receive.start(from < 0 ? RecvRequest.ANY_PEER : comm.remote().peer(from), comm.context(), Key.of(from, wanted));
        return receive;
    }

    /** Makes the checks of a send or a receive, and starts nothing. */
    static void check(@Nullable Object buf, int offset, int count, Datatype type, int other) {
        if (slots(buf, offset, count, type, other) == null && other != Codes.PROC_NULL && !isPacked(buf, type)) {
            type.requireArray("buf", buf, count);
            BufferCheck.readable("buf", buf, type.bytes(offset), count, type.layout);
        }
    }

    /** Waits for a receive, and recycles it. */
    static Status finish(Communicator comm, Operation receive, Datatype type, int count, @Nullable Slots slots) {
        Status status = new Status(comm.rank().pointToPoint().await(receive), type, count);
        deliver(receive, slots);
        receive.recycle();
        return status;
    }

    /** Objects are made here, in the call that reports them, and never inside progress. */
    static void deliver(Operation done, @Nullable Slots slots) {
        if (slots != null && done instanceof ParcelTransfer transfer) {
            Parcel parcel = transfer.received();
            if (parcel != null) {
                slots.write(parcel.open(transfer.communicator(), transfer.source()));
            }
        }
    }

    /** The send goes from a copy if the receive could overwrite it. */
    static Status sendReceive(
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
        Codes.source(comm, source);
        Codes.receiveTag(recvtag);
        int recvcount = fitting(recvbuf, recvoffset, most, Datatype.given("recvtype", recvtype));
        check(recvbuf, recvoffset, recvcount, recvtype, source);
        Datatype.given("sendtype", sendtype);
        boolean overlap = !sendtype.holdsObjects()
                && (isPacked(sendbuf, sendtype)
                        ? sendbuf == recvbuf
                        : Overlap.isPossible(
                                sendbuf,
                                sendtype.bytes(sendoffset),
                                sendcount,
                                sendtype.layout,
                                recvbuf,
                                recvtype.bytes(recvoffset),
                                recvcount,
                                recvtype.layout));
        Operation send =
                startSend(comm, SendMode.STANDARD, sendbuf, sendoffset, sendcount, sendtype, dest, sendtag, overlap);
        Slots slots = slots(recvbuf, recvoffset, recvcount, recvtype, source);
        Operation receive = startReceive(comm, recvbuf, recvoffset, recvcount, recvtype, slots, source, recvtag, false);
        comm.rank().pointToPoint().await(send).recycle();
        return finish(comm, receive, recvtype, recvcount, slots);
    }
}
