package mpi;

import java.nio.Buffer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.memory.Packing;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.Probe;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.SendMode;
import org.jspecify.annotations.Nullable;

/**
 * A group of ranks that exchange messages in a context of their own.
 *
 * <p>A buffer argument is a primitive array, or a heap or direct NIO buffer. Data starts at index 0 whatever the
 * position and limit; use {@link MPI#slice(double[], int) MPI.slice} to start elsewhere. A count is in items of the
 * datatype beside it.
 */
public class Comm {
    /** The predefined communicators have no state, and look up the calling thread's rank. */
    enum Predefined {
        WORLD,
        SELF
    }

    private final @Nullable Predefined predefined;
    private @Nullable Communicator bound;

    Comm(Predefined predefined) {
        this.predefined = predefined;
    }

    /** With null, a null communicator. */
    Comm(@Nullable Communicator bound) {
        this.predefined = null;
        this.bound = bound;
    }

    /** The communicator behind an argument. */
    static Communicator resolve(String call, String argument, @Nullable Comm comm) throws MPIException {
        if (comm == null || comm.isNull()) {
            throw Calls.raise(
                    Calls.world(call),
                    call,
                    new MpiError(ErrorClass.COMM, argument + " is null: it has been freed, or this rank is no member"));
        }
        return comm.resolve(call);
    }

    final Communicator resolve(String call) throws MPIException {
        Communicator comm = bound;
        if (comm != null) {
            Calls.requireOpen(comm.rank(), call);
            return comm;
        }
        if (predefined == null) {
            return resolve(call, "the communicator", null);
        }
        Rank rank = Calls.rank(call);
        return predefined == Predefined.WORLD ? rank.world() : rank.self();
    }

    /** Runs a call that is not hot inside the gate. */
    final <T extends @Nullable Object> T call(String call, Function<Communicator, T> body) throws MPIException {
        Communicator comm = resolve(call);
        return Calls.<T>call(comm, call, () -> body.apply(comm));
    }

    final void run(String call, Consumer<Communicator> body) throws MPIException {
        Communicator comm = resolve(call);
        Calls.run(comm, call, () -> body.accept(comm));
    }

    /** The number of ranks in this rank's own group. */
    public final int getSize() throws MPIException {
        return resolve("getSize").local().size();
    }

    /** This rank's number, from 0. */
    public final int getRank() throws MPIException {
        return resolve("getRank").ownRank();
    }

    /** Whether this has been freed, or was given to a rank that is no member. */
    public final boolean isNull() {
        return bound == null && predefined == null;
    }

    /** This rank's own group. */
    public final Group getGroup() throws MPIException {
        return new Group(resolve("getGroup").local());
    }

    // ---- Errors

    /** Ends every rank of the job, and makes {@code errorCode} the launcher's exit code. */
    public final void abort(int errorCode) throws MPIException {
        Rank rank = bound == null ? Calls.rank("abort") : resolve("abort").rank();
        throw rank.abort(errorCode, "abort was called with the code " + errorCode);
    }

    /** Sets what an error does here, and in the communicators that are made from this one afterwards. */
    public final void setErrhandler(Errhandler errhandler) throws MPIException {
        run("setErrhandler", comm -> comm.setErrorMode(Errhandler.mode(errhandler)));
    }

    /** What an error does here. */
    public final Errhandler getErrhandler() throws MPIException {
        return Errhandler.of(resolve("getErrhandler").errorMode());
    }

    /** Ends the job with this code, unless the handler is {@link MPI#ERRORS_RETURN}. */
    public final void callErrhandler(int errorCode) throws MPIException {
        Errhandler.call(resolve("callErrhandler"), errorCode);
    }

    // ---- Sends

    /** Sends a message, and returns when {@code buf} may be changed. A long message waits for its receive. */
    public final void send(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        send("send", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** Starts a {@link #send}. Leave the array or buffer unchanged until the request is done. */
    public final Request iSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return startSend("iSend", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Request iSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return iSend((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #send} that can be started many times, each with what {@code buf} then holds. */
    public final Prequest sendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return prepareSend("sendInit", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Prequest sendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return sendInit((Object) buf, count, type, dest, tag);
    }

    /** Sends a message, and returns only when a receive has matched it. */
    public final void sSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        send("sSend", SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    /** Starts a {@link #sSend}. Leave the array or buffer unchanged until the request is done. */
    public final Request isSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return startSend("isSend", SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Request isSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return isSend((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #sSend} that can be started many times, each with what {@code buf} then holds. */
    public final Prequest sSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return prepareSend("sSendInit", SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Prequest sSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return sSendInit((Object) buf, count, type, dest, tag);
    }

    /** Sends a copy of the data and returns at once. It needs room from {@link MPI#attachBuffer}. */
    public final void bSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        send("bSend", SendMode.BUFFERED, buf, count, type, dest, tag);
    }

    /** Starts a {@link #bSend}. Leave the array or buffer unchanged until the request is done. */
    public final Request ibSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return startSend("ibSend", SendMode.BUFFERED, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Request ibSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return ibSend((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #bSend} that can be started many times, each with what {@code buf} then holds. */
    public final Prequest bSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return prepareSend("bSendInit", SendMode.BUFFERED, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Prequest bSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return bSendInit((Object) buf, count, type, dest, tag);
    }

    /** Sends a message whose receive has already started. It is the same as {@link #send}. */
    public final void rSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        send("rSend", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** Starts a {@link #rSend}. Leave the array or buffer unchanged until the request is done. */
    public final Request irSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return startSend("irSend", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Request irSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return irSend((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #rSend} that can be started many times, each with what {@code buf} then holds. */
    public final Prequest rSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return prepareSend("rSendInit", SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Prequest rSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return rSendInit((Object) buf, count, type, dest, tag);
    }

    private void send(String call, SendMode mode, @Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        Communicator comm = resolve(call);
        Rank rank = Calls.enter(comm, call);
        try {
            rank.pointToPoint().send(comm, mode, buf, 0, count, Datatype.committed("type", type), dest, tag);
        } catch (MpiError e) {
            throw Calls.raise(comm, call, e);
        } finally {
            rank.leave();
        }
    }

    private Request startSend(
            String call, SendMode mode, @Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        Communicator comm = resolve(call);
        Rank rank = Calls.enter(comm, call);
        try {
            return new Request(
                    comm,
                    rank.pointToPoint()
                            .startSend(comm, mode, buf, 0, count, Datatype.committed("type", type), dest, tag));
        } catch (MpiError e) {
            throw Calls.raise(comm, call, e);
        } finally {
            rank.leave();
        }
    }

    private Prequest prepareSend(
            String call, SendMode mode, @Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return call(
                call,
                comm -> new Prequest(
                        comm,
                        comm.rank()
                                .pointToPoint()
                                .persistentSend(
                                        comm, mode, buf, 0, count, Datatype.committed("type", type), dest, tag)));
    }

    // ---- Receives and probes

    /** Waits for a message of at most {@code count} items. What lies beyond the message in {@code buf} is untouched. */
    public final Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag) throws MPIException {
        Communicator comm = resolve("recv");
        Rank rank = Calls.enter(comm, "recv");
        try {
            return Status.consume(
                    rank.pointToPoint().receive(comm, buf, 0, count, Datatype.committed("type", type), source, tag));
        } catch (MpiError e) {
            throw Calls.raise(comm, "recv", e);
        } finally {
            rank.leave();
        }
    }

    /** Starts a {@link #recv}. Leave the array or buffer alone until the request is done. */
    public final Request iRecv(@Nullable Object buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        Communicator comm = resolve("iRecv");
        Rank rank = Calls.enter(comm, "iRecv");
        try {
            return new Request(
                    comm,
                    rank.pointToPoint()
                            .startReceive(comm, buf, 0, count, Datatype.committed("type", type), source, tag));
        } catch (MpiError e) {
            throw Calls.raise(comm, "iRecv", e);
        } finally {
            rank.leave();
        }
    }

    /** The same, for a buffer. */
    public final Request iRecv(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        return iRecv((Object) buf, count, type, source, tag);
    }

    /** Prepares a {@link #recv} that can be started many times. */
    public final Prequest recvInit(@Nullable Object buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        return call(
                "recvInit",
                comm -> new Prequest(
                        comm,
                        comm.rank()
                                .pointToPoint()
                                .persistentReceive(
                                        comm, buf, 0, count, Datatype.committed("type", type), source, tag)));
    }

    /** The same, for a buffer. */
    public final Prequest recvInit(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        return recvInit((Object) buf, count, type, source, tag);
    }

    /** Sends and receives at once, so that a ring of such calls cannot deadlock. Returns the receive's status. */
    public final Status sendRecv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            int dest,
            int sendtag,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int source,
            int recvtag)
            throws MPIException {
        Communicator comm = resolve("sendRecv");
        Rank rank = Calls.enter(comm, "sendRecv");
        try {
            Type sent = Datatype.committed("sendtype", sendtype);
            Type received = Datatype.committed("recvtype", recvtype);
            return Status.consume(rank.pointToPoint()
                    .sendReceive(
                            comm, sendbuf, 0, sendcount, sent, dest, sendtag, recvbuf, 0, recvcount, received, source,
                            recvtag));
        } catch (MpiError e) {
            throw Calls.raise(comm, "sendRecv", e);
        } finally {
            rank.leave();
        }
    }

    /** As {@link #sendRecv}, but what arrives replaces what was sent. */
    public final Status sendRecvReplace(
            @Nullable Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag)
            throws MPIException {
        Communicator comm = resolve("sendRecvReplace");
        Rank rank = Calls.enter(comm, "sendRecvReplace");
        try {
            Type items = Datatype.committed("type", type);
            return Status.consume(
                    rank.pointToPoint().sendReceiveReplace(comm, buf, 0, count, items, dest, sendtag, source, recvtag));
        } catch (MpiError e) {
            throw Calls.raise(comm, "sendRecvReplace", e);
        } finally {
            rank.leave();
        }
    }

    /** Waits for a message, and describes it without receiving it. */
    public final Status probe(int source, int tag) throws MPIException {
        Communicator comm = resolve("probe");
        Rank rank = Calls.enter(comm, "probe");
        try {
            return new Status(Probe.await(comm, source, tag, false));
        } catch (MpiError e) {
            throw Calls.raise(comm, "probe", e);
        } finally {
            rank.leave();
        }
    }

    /** As {@link #probe}, but returns null if no such message has arrived. */
    public final @Nullable Status iProbe(int source, int tag) throws MPIException {
        Communicator comm = resolve("iProbe");
        Rank rank = Calls.enter(comm, "iProbe");
        try {
            Probe found = Probe.test(comm, source, tag, false);
            return found == null ? null : new Status(found);
        } catch (MpiError e) {
            throw Calls.raise(comm, "iProbe", e);
        } finally {
            rank.leave();
        }
    }

    // ---- Packing

    /** Packs items into {@code outbuf} at a byte position, and returns the position after them. */
    public final int pack(@Nullable Object inbuf, int incount, Datatype type, byte[] outbuf, int position)
            throws MPIException {
        Communicator comm = resolve("pack");
        Rank rank = Calls.enter(comm, "pack");
        try {
            return Packing.pack(inbuf, 0, incount, Datatype.committed("type", type), outbuf, position);
        } catch (MpiError e) {
            throw Calls.raise(comm, "pack", e);
        } finally {
            rank.leave();
        }
    }

    /** Unpacks items from a byte position of {@code inbuf}, and returns the position after them. */
    public final int unpack(byte[] inbuf, int position, @Nullable Object outbuf, int outcount, Datatype type)
            throws MPIException {
        Communicator comm = resolve("unpack");
        Rank rank = Calls.enter(comm, "unpack");
        try {
            return Packing.unpack(inbuf, position, outbuf, 0, outcount, Datatype.committed("type", type));
        } catch (MpiError e) {
            throw Calls.raise(comm, "unpack", e);
        } finally {
            rank.leave();
        }
    }

    /** The bytes that so many items take when packed. */
    public final int packSize(int incount, Datatype type) throws MPIException {
        return call("packSize", comm -> Packing.packSize(incount, Datatype.committed("type", type)));
    }
}
