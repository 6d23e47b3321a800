package mpi;

import static mpi.Calls.API;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import mpjbuf.Buffer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.pack.Packing;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.SendMode;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.instance.RankSlot;
import org.jspecify.annotations.Nullable;

/**
 * A communicator, and the messages between two of its ranks. A buffer is an array, followed by an offset that counts
 * its elements; for {@link MPI#PACKED} it may be a {@link Buffer}, which travels whole.
 */
public class Comm {
    /** Found through the calling thread's rank, so that a reference to one outlives Finalize. */
    enum Predefined {
        WORLD,
        SELF
    }

    /** The same as {@link #Group()}. */
    public Group group;

    private final @Nullable Predefined predefined;
    private final Map<Integer, Integer> attributes = new ConcurrentHashMap<>();
    private @Nullable Communicator bound;
    private volatile Errhandler errhandler = MPI.ERRORS_RETURN;

    Comm(Predefined predefined) {
        this.predefined = predefined;
        group = MPI.GROUP_EMPTY;
    }

    Comm(Communicator bound) {
        this.bound = bound;
        predefined = null;
        group = new Group(bound.local());
    }

    /** At each Init, for a predefined one. */
    final void reset(Communicator comm) {
        group = new Group(comm.local());
        attributes.clear();
        errhandler = MPI.ERRORS_RETURN;
    }

    /** For what MPJ Express still answers after Finalize. */
    private Communicator known(String call) {
        Communicator comm = bound;
        if (comm != null) {
            return comm;
        }
        if (predefined == null) {
            throw API.raise(call, new MpiError(ErrorClass.COMM, "the communicator has been freed"));
        }
        Rank latest = RankSlot.current().rank();
        Rank rank = latest != null ? latest : API.rank(call);
        return predefined == Predefined.WORLD ? rank.world() : rank.self();
    }

    final Communicator resolve(String call) {
        Communicator comm = known(call);
        API.requireOpen(comm.rank(), call);
        return comm;
    }

    private static Communicator resolve(String call, String name, @Nullable Comm comm) {
        return API.local(call, () -> Arguments.given(ErrorClass.COMM, name, comm))
                .resolve(call);
    }

    final <T extends @Nullable Object> T call(String call, Function<Communicator, T> body) {
        Communicator comm = resolve(call);
        return API.<T>call(comm, call, () -> body.apply(comm));
    }

    /** The number of ranks; of an intercommunicator, in the local group. */
    public int Size() throws MPIException {
        return known("Size").local().size();
    }

    /** This rank's number. */
    public int Rank() throws MPIException {
        return known("Rank").ownRank();
    }

    /** The local group. */
    public Group Group() throws MPIException {
        return new Group(known("Group").local());
    }

    /** Gives {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int Compare(Comm comm1, Comm comm2) throws MPIException {
        return Codes.shown(
                Communicators.compare(resolve("Compare", "comm1", comm1), resolve("Compare", "comm2", comm2)));
    }

    /** Whether this is an {@link Intercomm}. */
    public boolean Test_inter() throws MPIException {
        return resolve("Test_inter").isInter();
    }

    /** Gives {@link MPI#CART}, {@link MPI#GRAPH} or {@link MPI#UNDEFINED}. */
    public int Topo_test() throws MPIException {
        resolve("Topo_test");
        return Codes.UNDEFINED;
    }

    /** Collective. The same ranks and attributes, with messages of their own. */
    @Override
    public Object clone() throws MPIException {
        Comm copy = wrap(call("clone", Communicators::duplicate));
        copy.attributes.putAll(attributes);
        copy.errhandler = errhandler;
        return copy;
    }

    /** A handle of this class. */
    Comm wrap(Communicator duplicate) {
        return new Comm(duplicate);
    }

    /** Collective over both groups. This is the communicator in which the two leaders meet. */
    public Intercomm Create_intercomm(Comm localComm, int localLeader, int remoteLeader, int tag) throws MPIException {
        Communicator local = resolve("Create_intercomm", "localComm", localComm);
        return new Intercomm(call(
                "Create_intercomm",
                peer -> Instance.of(local.rank()).joinGroups(local, localLeader, peer, remoteLeader, tag)));
    }

    /** Makes this unusable, unless it is predefined. It waits for no other rank, and what is in flight goes on. */
    public void Free() throws MPIException {
        Communicator comm = bound;
        bound = null;
        if (comm != null && comm.rank().isOpen()) {
            API.run(comm, "Free", comm::free);
        }
    }

    /** Whether this has been freed. */
    public boolean Is_null() throws MPIException {
        return bound == null && predefined == null;
    }

    /** Ends every rank of the job, which exits with this code. */
    public void Abort(int errorcode) throws MPIException {
        throw known("Abort").rank().abort(errorcode, "Abort was called with the code " + errorcode);
    }

    /** The Integer for {@link MPI#TAG_UB}, {@link MPI#HOST}, {@link MPI#IO} or a key of {@link #Attr_put}. */
    public Object Attr_get(int keyval) throws MPIException {
        return call("Attr_get", comm -> Codes.attribute(comm, keyval, attributes));
    }

    /** Attaches a value to any key but the predefined three. */
    public void Attr_put(int keyval, int value) throws MPIException {
        attributes.put(call("Attr_put", comm -> Codes.usersKey(keyval)), value);
    }

    /** Removes what {@link #Attr_put} attached, if anything. */
    public void Attr_delete(int keyval) throws MPIException {
        attributes.remove(call("Attr_delete", comm -> Codes.usersKey(keyval)));
    }

    /** See {@link Errhandler}. */
    public void Errhandler_set(Errhandler handler) throws MPIException {
        errhandler = call("Errhandler_set", comm -> Arguments.given("errhandler", handler));
    }

    /** What was last set, and at first {@link MPI#ERRORS_RETURN}. */
    public Errhandler Errorhandler_get() throws MPIException {
        return errhandler;
    }

    /** Sends. Up to 128 KiB, it does not wait for the receive. */
    public void Send(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        Messages.send("Send", resolve("Send"), null, SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
    }

    /** Starts {@link #Send} of a copy of the data, so the array may be changed at once. */
    public Request Isend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        return startSend("Isend", SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
    }

    /** Prepares {@link #Send}, to be started many times. */
    public Prequest Send_init(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        return prepareSend("Send_init", SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
    }

    /** Sends, and returns once the receive has started. */
    public void Ssend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        Messages.send("Ssend", resolve("Ssend"), null, SendMode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag);
    }

    /** Starts {@link #Ssend}. */
    public Request Issend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        return startSend("Issend", SendMode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag);
    }

    /** Prepares {@link #Ssend}, to be started many times. */
    public Prequest Ssend_init(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        return prepareSend("Ssend_init", SendMode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag);
    }

    /** Sends a copy, which must fit the buffer of {@link MPI#Buffer_attach}. */
    public void Bsend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        Messages.send("Bsend", resolve("Bsend"), null, SendMode.BUFFERED, buf, offset, count, datatype, dest, tag);
    }

    /** Starts {@link #Bsend}. */
    public Request Ibsend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        return startSend("Ibsend", SendMode.BUFFERED, buf, offset, count, datatype, dest, tag);
    }

    /** Prepares {@link #Bsend}, to be started many times. */
    public Prequest Bsend_init(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        return prepareSend("Bsend_init", SendMode.BUFFERED, buf, offset, count, datatype, dest, tag);
    }

    /** The same as {@link #Send}. */
    public void Rsend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        Messages.send("Rsend", resolve("Rsend"), null, SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
    }

    /** Starts {@link #Rsend}. */
    public Request Irsend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        return startSend("Irsend", SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
    }

    /** Prepares {@link #Rsend}, to be started many times. */
    public Prequest Rsend_init(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        return prepareSend("Rsend_init", SendMode.STANDARD, buf, offset, count, datatype, dest, tag);
    }

    private Request startSend(
            String call, SendMode mode, @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        Request request = new Request(false, tag);
        Messages.send(call, resolve(call), request, mode, buf, offset, count, type, dest, tag);
        return request;
    }

    private Prequest prepareSend(
            String call, SendMode mode, @Nullable Object buf, int offset, int count, Datatype type, int dest, int tag) {
        Prequest request = new Prequest(tag);
        Messages.send(call, resolve(call), request, mode, buf, offset, count, type, dest, tag);
        return request;
    }

    /** Receives at most {@code count} items. Objects that arrive replace those in the array. */
    public Status Recv(@Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag)
            throws MPIException {
        return Objects.requireNonNull(
                Messages.receive("Recv", resolve("Recv"), null, buf, offset, count, datatype, source, tag));
    }

    /** Starts {@link #Recv}. The array is written by the Wait or Test that completes the request. */
    public Request Irecv(@Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag)
            throws MPIException {
        Request request = new Request(false, 0);
        Messages.receive("Irecv", resolve("Irecv"), request, buf, offset, count, datatype, source, tag);
        return request;
    }

    /** Prepares {@link #Recv}, to be started many times. */
    public Prequest Recv_init(@Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag)
            throws MPIException {
        Prequest request = new Prequest(0);
        Messages.receive("Recv_init", resolve("Recv_init"), request, buf, offset, count, datatype, source, tag);
        return request;
    }

    /** Sends and receives at once. The two buffers may overlap. */
    public Status Sendrecv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            int dest,
            int sendtag,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int source,
            int recvtag)
            throws MPIException {
        return Messages.sendReceive(
                "Sendrecv",
                resolve("Sendrecv"),
                sendbuf,
                sendoffset,
                sendcount,
                sendtype,
                dest,
                sendtag,
                recvbuf,
                recvoffset,
                recvcount,
                recvtype,
                source,
                recvtag);
    }

    /** Sends the items, and receives others in their place. */
    public Status Sendrecv_replace(
            @Nullable Object buf,
            int offset,
            int count,
            Datatype datatype,
            int dest,
            int sendtag,
            int source,
            int recvtag)
            throws MPIException {
        String call = "Sendrecv_replace";
        return Messages.sendReceive(
                call,
                resolve(call),
                buf,
                offset,
                count,
                datatype,
                dest,
                sendtag,
                buf,
                offset,
                count,
                datatype,
                source,
                recvtag);
    }

    /** Waits for a message that fits, and leaves it to be received. */
    public Status Probe(int source, int tag) throws MPIException {
        return Objects.requireNonNull(Messages.probe("Probe", resolve("Probe"), source, tag, true));
    }

    /** As {@link #Probe}, but returns null in place of waiting. */
    public @Nullable Status Iprobe(int source, int tag) throws MPIException {
        return Messages.probe("Iprobe", resolve("Iprobe"), source, tag, false);
    }

    /** The bytes that the items take when packed; 0 for objects, whose size is not known beforehand. */
    public int Pack_size(int incount, Datatype datatype) throws MPIException {
        return API.local("Pack_size", () -> {
            int bytes = Packing.packSize(incount, Datatype.given("datatype", datatype).layout);
            return datatype.holdsObjects() ? 0 : bytes;
        });
    }

    /** Packs items at a position, where 0 means after those packed so far, and returns the position after them. */
    public int Pack(@Nullable Object inbuf, int offset, int incount, Datatype datatype, Buffer outbuf, int position)
            throws MPIException {
        return API.local("Pack", () -> Packer.pack(inbuf, offset, incount, datatype, outbuf, position));
    }

    /** mpiJava's form, in which a position of 0 is the start. */
    public int Pack(@Nullable Object inbuf, int offset, int incount, Datatype datatype, byte[] outbuf, int position)
            throws MPIException {
        return API.local("Pack", () -> Packer.pack(inbuf, offset, incount, datatype, outbuf, position));
    }

    /** Unpacks items at a position, where 0 means after those unpacked so far, and returns the position after them. */
    public int Unpack(Buffer inbuf, int position, @Nullable Object outbuf, int offset, int outcount, Datatype datatype)
            throws MPIException {
        return API.local("Unpack", () -> Packer.unpack(inbuf, position, outbuf, offset, outcount, datatype));
    }

    /** mpiJava's form, in which a position of 0 is the start. */
    public int Unpack(byte[] inbuf, int position, @Nullable Object outbuf, int offset, int outcount, Datatype datatype)
            throws MPIException {
        return API.local("Unpack", () -> Packer.unpack(inbuf, position, outbuf, offset, outcount, datatype));
    }
}
