package mpi;

import static mpi.Calls.API;
import static mpi.Calls.COLLECTIVES;
import static mpi.Calls.MESSAGES;
import static org.braidmpi.base.CollectiveKind.ALL_GATHER;
import static org.braidmpi.base.CollectiveKind.ALL_GATHERV;
import static org.braidmpi.base.CollectiveKind.ALL_REDUCE;
import static org.braidmpi.base.CollectiveKind.ALL_TO_ALL;
import static org.braidmpi.base.CollectiveKind.ALL_TO_ALLV;
import static org.braidmpi.base.CollectiveKind.ALL_TO_ALLW;
import static org.braidmpi.base.CollectiveKind.GATHER;
import static org.braidmpi.base.CollectiveKind.GATHERV;
import static org.braidmpi.base.CollectiveKind.NEIGHBOR_ALL_GATHER;
import static org.braidmpi.base.CollectiveKind.NEIGHBOR_ALL_GATHERV;
import static org.braidmpi.base.CollectiveKind.NEIGHBOR_ALL_TO_ALL;
import static org.braidmpi.base.CollectiveKind.NEIGHBOR_ALL_TO_ALLV;
import static org.braidmpi.base.CollectiveKind.NEIGHBOR_ALL_TO_ALLW;
import static org.braidmpi.base.CollectiveKind.REDUCE;
import static org.braidmpi.base.CollectiveKind.REDUCE_SCATTER;
import static org.braidmpi.base.CollectiveKind.REDUCE_SCATTER_BLOCK;
import static org.braidmpi.base.CollectiveKind.SCATTER;
import static org.braidmpi.base.CollectiveKind.SCATTERV;

import java.nio.Buffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.DoubleBinaryOperator;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Packing;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.CollectiveCalls;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.CommunicatorHandle;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.Duplication;
import org.braidmpi.runtime.comm.Environment;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Keyvals;
import org.braidmpi.runtime.comm.PendingCommunicator;
import org.braidmpi.runtime.comm.Probe;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.comm.SendMode;
import org.braidmpi.runtime.comm.StatusHandle;
import org.braidmpi.runtime.comm.Topology;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.objects.SingleObjects;
import org.braidmpi.runtime.survival.Survival;
import org.braidmpi.runtime.topology.Graph;
import org.braidmpi.runtime.topology.Grid;
import org.jspecify.annotations.Nullable;

/**
 * A group of ranks that exchange messages in a context of their own.
 *
 * <p>A buffer argument is a primitive array, or a heap or direct NIO buffer. Data starts at index 0 whatever the
 * position and limit; use {@link MPI#slice(double[], int) MPI.slice} to start elsewhere. A count is in items of the
 * datatype beside it.
 *
 * <p>All ranks must call the collectives in the same order. What a collective ignores at a rank may be null there. On
 * an intercommunicator data moves between the groups: the root passes {@link MPI#ROOT}, the rest of its group {@link
 * MPI#PROC_NULL}, and the other group the root's rank.
 */
public class Comm extends CommunicatorHandle implements Freeable, Cloneable {
    /** For {@link Intracomm#splitType}: the ranks that can share memory. */
    public static final int TYPE_SHARED = 0;

    static final Object IN_PLACE = CollectiveCalls.IN_PLACE;
    private static final int[] NONE = {};

    /** The predefined communicators have no state, and look up the calling thread's rank. */
    enum Predefined {
        WORLD,
        SELF
    }

    private final @Nullable Predefined predefined;
    private @Nullable Communicator bound;

    /** Of a copy from {@link #iDup}, until its first use. */
    private volatile @Nullable PendingCommunicator pending;

    private @Nullable Request request;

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
            throw API.raise(
                    API.world(call),
                    call,
                    new MpiError(ErrorClass.COMM, argument + " is null: it has been freed, or this rank is no member"));
        }
        return comm.resolve(call);
    }

    final Communicator resolve(String call) throws MPIException {
        Communicator comm = bound;
        if (comm != null) {
            API.requireOpen(comm.rank(), call);
            return comm;
        }
        if (predefined == null) {
            return resolvePending(call);
        }
        Rank rank = API.rank(call);
        return predefined == Predefined.WORLD ? rank.world() : rank.self();
    }

    @Override
    protected final @Nullable Communicator communicator() {
        return isNull() ? null : Calls.unchecked(() -> resolve("Communicator.of"));
    }

    @Override
    protected final CommunicatorHandle sibling(Communicator comm) {
        return comm.topology() instanceof Grid ? new CartComm(comm) : new Intracomm(comm);
    }

    private Communicator resolvePending(String call) throws MPIException {
        PendingCommunicator making = pending;
        if (making != null) {
            bound = API.<@Nullable Communicator>call(making.scope(), call, making::result);
            pending = null;
        }
        return bound != null ? bound : resolve(call, "the communicator", null);
    }

    /** Runs a call that is not hot inside the rank's lock. */
    final <T extends @Nullable Object> T call(String call, Function<Communicator, T> body) throws MPIException {
        Communicator comm = resolve(call);
        return API.<T>call(comm, call, () -> body.apply(comm));
    }

    final void run(String call, Consumer<Communicator> body) throws MPIException {
        Communicator comm = resolve(call);
        API.run(comm, call, () -> body.accept(comm));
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
        return pending == null && bound == null && predefined == null;
    }

    /** This rank's own group. */
    public final Group getGroup() throws MPIException {
        return new Group(resolve("getGroup").local());
    }

    /** Whether this joins two groups. */
    public final boolean isInter() throws MPIException {
        return resolve("isInter").isInter();
    }

    /** Gives {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int compare(Comm comm1, Comm comm2) throws MPIException {
        return Communicators.compare(resolve("compare", "comm1", comm1), resolve("compare", "comm2", comm2))
                .ordinal();
    }

    /** Gives {@link MPI#CART}, {@link MPI#GRAPH}, {@link MPI#DIST_GRAPH} or {@link MPI#UNDEFINED}. */
    public final int getTopology() throws MPIException {
        Topology topology = resolve("getTopology").topology();
        if (topology == null) {
            return MPI.UNDEFINED;
        }
        return topology instanceof Grid ? MPI.CART : topology instanceof Graph ? MPI.GRAPH : MPI.DIST_GRAPH;
    }

    // ---- Making and freeing

    /** Collective. The same ranks in a new context, with the same attributes, topology, hints and error handler. */
    public Comm dup() throws MPIException {
        return new Comm(call("dup", Communicators::duplicate));
    }

    /** Starts a {@link #dup}. Wait for the copy's {@link #getRequest request} before using it. */
    public Comm iDup() throws MPIException {
        return startDup(new Comm((Communicator) null));
    }

    /** As {@link #dup}, with other hints. */
    public Comm dupWithInfo(Info info) throws MPIException {
        return new Comm(duplicateWith(info));
    }

    /** As {@link #dup}, but a failure is unchecked. */
    @Override
    public Comm clone() {
        return Calls.unchecked(this::dup);
    }

    final <C extends Comm> C startDup(C copy) throws MPIException {
        return startMaking("iDup", copy, Duplication::new);
    }

    private <C extends Comm> C startMaking(String call, C made, Function<Communicator, PendingCommunicator> maker)
            throws MPIException {
        Comm handle = made;
        run(call, comm -> {
            PendingCommunicator making = maker.apply(comm);
            handle.request = Requests.attach(new Request(), comm, making);
            handle.pending = making;
        });
        return made;
    }

    final Communicator duplicateWith(Info info) throws MPIException {
        return call("dupWithInfo", comm -> {
            Communicator copy = Communicators.duplicate(comm);
            copy.setHints(Info.hints(comm.rank(), info));
            return copy;
        });
    }

    /** The request of the {@link #iDup} or {@link #iShrink} that made this, or null if none did. */
    public final @Nullable Request getRequest() {
        return request;
    }

    /**
     * Collective over two groups, which it joins. Each passes its own communicator and leader. The leaders meet over
     * this communicator, in which {@code remoteLeader} is a rank; the other ranks ignore it.
     */
    public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
            throws MPIException {
        Communicator local = resolve("createIntercomm", "localComm", localComm);
        Communicator bridge = isNull() ? null : resolve("createIntercomm");
        return API.call(
                local,
                "createIntercomm",
                () -> new Intercomm(
                        Instance.of(local.rank()).joinGroups(local, localLeader, bridge, remoteLeader, tag)));
    }

    /** Makes this null. It waits for no other rank, and what is in flight goes on. */
    @Override
    public final void free() throws MPIException {
        run("free", comm -> {
            if (predefined != null || comm.isWorld()) {
                throw new MpiError(ErrorClass.COMM, comm + " is predefined, and cannot be freed");
            }
            bound = null;
            comm.free();
        });
    }

    /**
     * Collective. Waits until what was sent on this has been received, and frees it. Jobs that share no communicator
     * any more can end, or fail, apart.
     */
    public final void disconnect() throws MPIException {
        run("disconnect", comm -> {
            if (predefined != null || comm.isWorld()) {
                throw new MpiError(ErrorClass.COMM, comm + " is predefined, and cannot be disconnected");
            }
            Instance.of(comm.rank()).dynamic().disconnect(comm);
            bound = null;
            comm.free();
        });
    }

    /** Frees this, unless it is null or predefined or MPI has ended. It waits for no other rank. */
    @Override
    public final void close() throws MPIException {
        PendingCommunicator making = pending;
        Communicator comm = bound;
        if (making != null) {
            pending = null;
            if (making.scope().rank().isOpen()) {
                API.run(making.scope(), "close", making::abandon);
            }
        } else if (comm != null && comm.rank().isOpen() && !comm.isWorld()) {
            free();
        }
    }

    // ---- Going on after a death

    /**
     * Makes every call on this communicator raise {@link MPI#ERR_REVOKED}, at every member and for good, but for {@link
     * #agree}, {@link #shrink} and the local calls. One rank calls it, to bring the others to the recovery.
     */
    public final void revoke() throws MPIException {
        run("revoke", comm -> survival(comm).revoke(comm));
    }

    /** Whether this rank has heard that the communicator is revoked. */
    public final boolean isRevoked() throws MPIException {
        return call("isRevoked", comm -> withLatestNews(comm).isRevoked());
    }

    /** The members, of both groups, that this rank knows to be dead. A later answer starts with an earlier one. */
    public final Group getFailed() throws MPIException {
        return call("getFailed", comm -> new Group(survival(comm).failed(withLatestNews(comm))));
    }

    /**
     * Acknowledges the first {@code count} of {@link #getFailed}, at this rank. Once all are, a receive from {@link
     * MPI#ANY_SOURCE} waits again. Returns how many are acknowledged now, so that 0 only asks.
     */
    public final int ackFailed(int count) throws MPIException {
        return call("ackFailed", comm -> survival(comm).acknowledge(withLatestNews(comm), count));
    }

    /**
     * Collective, whoever dies, and also on a revoked communicator. Every living member gets the same bitwise AND of
     * the flags, which on an intercommunicator are those of the other group. If a member is dead and not all had
     * {@linkplain #ackFailed acknowledged} that, all raise {@link MPI#ERR_PROC_FAILED}, with the AND in {@link
     * MPIException#getFlag}.
     */
    public final int agree(int flag) throws MPIException {
        int[] value = {flag};
        run("agree", comm -> survival(comm).awaitAgreement(comm, value));
        return value[0];
    }

    /**
     * Starts {@link #agree}. The flag is an {@code int[]} or an {@code IntBuffer}, whose first element the wait or test
     * replaces by the outcome, even if it raises an error.
     */
    public final Request iAgree(Object flag) throws MPIException {
        return call(
                "iAgree",
                comm -> Requests.attach(new Request(), comm, survival(comm).agree(comm, flag)));
    }

    /**
     * Collective, whoever dies, and also on a revoked communicator. A new communicator of the living members in their
     * order, with this one's error handler and no topology. It may hold a rank that has only just died.
     */
    public Comm shrink() throws MPIException {
        return new Comm(shrunk());
    }

    /**
     * Starts {@link #shrink}. The new communicator has the {@linkplain #getRequest request}, and its first use waits.
     */
    public Comm iShrink() throws MPIException {
        return startShrink(new Comm((Communicator) null));
    }

    final @Nullable Communicator shrunk() throws MPIException {
        return this.<@Nullable Communicator>call(
                "shrink", comm -> survival(comm).shrink(comm).result());
    }

    final <C extends Comm> C startShrink(C made) throws MPIException {
        return startMaking("iShrink", made, comm -> survival(comm).shrink(comm));
    }

    private static Survival survival(Communicator comm) {
        return Instance.of(comm.rank()).survival();
    }

    private static Communicator withLatestNews(Communicator comm) {
        Instance.of(comm.rank()).survival().catchUp();
        return comm;
    }

    // ---- Names, hints and attributes

    /** Names this at the calling rank, for messages. */
    public final void setName(String name) throws MPIException {
        run("setName", comm -> comm.setName(Calls.objectName(name)));
    }

    /** The name, which is empty for a new communicator. */
    public final String getName() throws MPIException {
        return resolve("getName").name();
    }

    /** Adds hints, or replaces their values. */
    public final void setInfo(Info info) throws MPIException {
        run("setInfo", comm -> {
            Map<String, String> hints = new LinkedHashMap<>(comm.hints());
            hints.putAll(Info.hints(comm.rank(), info));
            comm.setHints(hints);
        });
    }

    /** A copy of the hints. */
    public final Info getInfo() throws MPIException {
        return call("getInfo", comm -> new Info(comm.hints()));
    }

    /** A new key for attributes of communicators. */
    public static int createKeyval() throws MPIException {
        ErrorScope world = API.world("createKeyval");
        return API.call(world, "createKeyval", () -> world.rank().keyvals().create(Keyvals.Kind.COMMUNICATOR));
    }

    /** Ends a key's use. */
    public static void freeKeyval(int keyval) throws MPIException {
        ErrorScope world = API.world("freeKeyval");
        API.run(world, "freeKeyval", () -> world.rank().keyvals().free(Keyvals.Kind.COMMUNICATOR, keyval));
    }

    /** Attaches a copy of a serializable value. */
    public final void setAttr(int keyval, @Nullable Object value) throws MPIException {
        run("setAttr", comm -> comm.attributes().set(comm.rank(), keyval, value));
    }

    /** A copy of the attached value, or null. Keys such as {@link MPI#TAG_UB} work on every communicator. */
    public final @Nullable Object getAttr(int keyval) throws MPIException {
        return this.<@Nullable Object>call("getAttr", comm -> {
            Object own = Environment.attribute(comm.rank(), keyval);
            return own != null ? own : comm.attributes().get(comm.rank(), keyval);
        });
    }

    /** Removes the attached value. */
    public final void deleteAttr(int keyval) throws MPIException {
        run("deleteAttr", comm -> comm.attributes().delete(comm.rank(), keyval));
    }

    // ---- Errors

    /** Ends every rank of the job, and makes {@code errorCode} the launcher's exit code. */
    public final void abort(int errorCode) throws MPIException {
        Rank rank = bound == null ? API.rank("abort") : resolve("abort").rank();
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
        send("send", null, SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** Starts a {@link #send}. Leave the array or buffer unchanged until the request is done. */
    public final Request iSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return send("iSend", new Request(), SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Request iSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return iSend((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #send} that can be started many times, each with what {@code buf} then holds. */
    public final Prequest sendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return send("sendInit", new Prequest(), SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Prequest sendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return sendInit((Object) buf, count, type, dest, tag);
    }

    /** Sends a message, and returns only when a receive has matched it. */
    public final void sSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        send("sSend", null, SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    /** Starts a {@link #sSend}. Leave the array or buffer unchanged until the request is done. */
    public final Request isSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return send("isSend", new Request(), SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Request isSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return isSend((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #sSend} that can be started many times, each with what {@code buf} then holds. */
    public final Prequest sSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return send("sSendInit", new Prequest(), SendMode.SYNCHRONOUS, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Prequest sSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return sSendInit((Object) buf, count, type, dest, tag);
    }

    /** Sends a copy of the data and returns at once. It needs room from {@link MPI#attachBuffer}. */
    public final void bSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        send("bSend", null, SendMode.BUFFERED, buf, count, type, dest, tag);
    }

    /** Starts a {@link #bSend}. Leave the array or buffer unchanged until the request is done. */
    public final Request ibSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return send("ibSend", new Request(), SendMode.BUFFERED, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Request ibSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return ibSend((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #bSend} that can be started many times, each with what {@code buf} then holds. */
    public final Prequest bSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return send("bSendInit", new Prequest(), SendMode.BUFFERED, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Prequest bSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return bSendInit((Object) buf, count, type, dest, tag);
    }

    /** Sends a message whose receive has already started. It is the same as {@link #send}. */
    public final void rSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        send("rSend", null, SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** Starts a {@link #rSend}. Leave the array or buffer unchanged until the request is done. */
    public final Request irSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return send("irSend", new Request(), SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Request irSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return irSend((Object) buf, count, type, dest, tag);
    }

    /** Prepares a {@link #rSend} that can be started many times, each with what {@code buf} then holds. */
    public final Prequest rSendInit(@Nullable Object buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return send("rSendInit", new Prequest(), SendMode.STANDARD, buf, count, type, dest, tag);
    }

    /** The same, for a buffer. */
    public final Prequest rSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return rSendInit((Object) buf, count, type, dest, tag);
    }

    // ---- Receives and probes

    /** Waits for a message of at most {@code count} items. What lies beyond the message in {@code buf} is untouched. */
    public final Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag) throws MPIException {
        Status status = new Status();
        receive("recv", null, status, buf, count, type, source, tag);
        return status;
    }

    /** Starts a {@link #recv}. Leave the array or buffer alone until the request is done. */
    public final Request iRecv(@Nullable Object buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        return receive("iRecv", new Request(), null, buf, count, type, source, tag);
    }

    /** The same, for a buffer. */
    public final Request iRecv(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        return iRecv((Object) buf, count, type, source, tag);
    }

    /** Prepares a {@link #recv} that can be started many times. */
    public final Prequest recvInit(@Nullable Object buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        return receive("recvInit", new Prequest(), null, buf, count, type, source, tag);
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
        Type sent = Datatype.committed(comm, "sendRecv", "sendtype", sendtype);
        Type received = Datatype.committed(comm, "sendRecv", "recvtype", recvtype);
        Status status = new Status();
        MESSAGES.sendReceive(
                "sendRecv",
                comm,
                status,
                sendbuf,
                0,
                sendcount,
                sent,
                dest,
                sendtag,
                recvbuf,
                0,
                recvcount,
                received,
                source,
                recvtag);
        return status;
    }

    /** As {@link #sendRecv}, but what arrives replaces what was sent. */
    public final Status sendRecvReplace(
            @Nullable Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag)
            throws MPIException {
        String call = "sendRecvReplace";
        Communicator comm = resolve(call);
        Type of = Datatype.committed(comm, call, "type", type);
        Status status = new Status();
        MESSAGES.sendReceive(call, comm, status, buf, 0, count, of, dest, sendtag, buf, 0, count, of, source, recvtag);
        return status;
    }

    /** Waits for a message, and describes it without receiving it. */
    public final Status probe(int source, int tag) throws MPIException {
        return Objects.requireNonNull(probe("probe", source, tag, true));
    }

    /** As {@link #probe}, but returns null if no such message has arrived. */
    public final @Nullable Status iProbe(int source, int tag) throws MPIException {
        return probe("iProbe", source, tag, false);
    }

    // ---- Packing

    /** Packs items into {@code outbuf} at a byte position, and returns the position after them. */
    public final int pack(@Nullable Object inbuf, int incount, Datatype type, byte[] outbuf, int position)
            throws MPIException {
        return call(
                "pack", comm -> Packing.pack(inbuf, 0, incount, Datatype.committed("type", type), outbuf, position));
    }

    /** Unpacks items from a byte position of {@code inbuf}, and returns the position after them. */
    public final int unpack(byte[] inbuf, int position, @Nullable Object outbuf, int outcount, Datatype type)
            throws MPIException {
        return call(
                "unpack",
                comm -> Packing.unpack(inbuf, position, outbuf, 0, outcount, Datatype.committed("type", type)));
    }

    /** The bytes that so many items take when packed. */
    public final int packSize(int incount, Datatype type) throws MPIException {
        return call("packSize", comm -> Packing.packSize(incount, Datatype.defined("type", type)));
    }

    // ---- Collectives

    /** Returns when every rank has called it. */
    public final void barrier() throws MPIException {
        barrier(null);
    }

    /** Starts {@code barrier}. */
    public final Request iBarrier() throws MPIException {
        return barrier(new Request());
    }

    /** Collective. Prepares {@code barrier}, to be started many times. */
    public final Prequest barrierInit() throws MPIException {
        return barrier(new Prequest());
    }

    /** Copies the root's items to every rank. */
    public final void bcast(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        bcast(null, buf, count, type, root);
    }

    /** Starts {@code bcast}. Leave its data alone until the request is done. */
    public final Request iBcast(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        return bcast(new Request(), buf, count, type, root);
    }

    /** The same, for buffers. */
    public final Request iBcast(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        return iBcast((Object) buf, count, type, root);
    }

    /** Collective. Prepares {@code bcast}, to be started many times. */
    public final Prequest bcastInit(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        return bcast(new Prequest(), buf, count, type, root);
    }

    /** Collects a block from each rank at the root, in rank order. {@code recvcount} is for one block. */
    public final void gather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        move(GATHER, null, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** In place: the root's own block is in its slot already, and the others send from index 0. */
    public final void gather(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        gather(IN_PLACE, 0, type, buf, count, type, root);
    }

    /** Starts the same form of {@code gather}. Leave its data alone until the request is done. */
    public final Request iGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return move(GATHER, new Request(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** The same, for buffers. */
    public final Request iGather(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return iGather((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype, root);
    }

    /** Starts the same form of {@code gather}. Leave its data alone until the request is done. */
    public final Request iGather(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        return iGather(IN_PLACE, 0, type, buf, count, type, root);
    }

    /** The same, for buffers. */
    public final Request iGather(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        return iGather((Object) buf, count, type, root);
    }

    /** Collective. Prepares the same form of {@code gather}, to be started many times. */
    public final Prequest gatherInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return move(GATHER, new Prequest(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** Collective. Prepares the same form of {@code gather}, to be started many times. */
    public final Prequest gatherInit(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        return gatherInit(IN_PLACE, 0, type, buf, count, type, root);
    }

    /**
     * As {@link #gather(Object, int, Datatype, Object, int, Datatype, int) gather}, with a count and a place, in items,
     * for each block.
     */
    public final void gatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            int root)
            throws MPIException {
        gatherv(GATHERV, null, sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, root);
    }

    /** In place, for the root, whose own block is in its slot already. */
    public final void gatherv(@Nullable Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype, int root)
            throws MPIException {
        gatherv(IN_PLACE, 0, recvtype, recvbuf, recvcounts, displs, recvtype, root);
    }

    /** The short form for ranks other than the root. */
    public final void gatherv(@Nullable Object sendbuf, int sendcount, Datatype sendtype, int root)
            throws MPIException {
        gatherv(sendbuf, sendcount, sendtype, null, NONE, NONE, sendtype, root);
    }

    /** Starts the same form of {@code gatherv}. Leave its data alone until the request is done. */
    public final Request iGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            int root)
            throws MPIException {
        return gatherv(
                GATHERV, new Request(), sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, root);
    }

    /** The same, for buffers. */
    public final Request iGatherv(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            int root)
            throws MPIException {
        return iGatherv((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcounts, displs, recvtype, root);
    }

    /** Starts the same form of {@code gatherv}. Leave its data alone until the request is done. */
    public final Request iGatherv(@Nullable Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype, int root)
            throws MPIException {
        return iGatherv(IN_PLACE, 0, recvtype, recvbuf, recvcounts, displs, recvtype, root);
    }

    /** The same, for buffers. */
    public final Request iGatherv(@Nullable Buffer recvbuf, int[] recvcounts, int[] displs, Datatype recvtype, int root)
            throws MPIException {
        return iGatherv((Object) recvbuf, recvcounts, displs, recvtype, root);
    }

    /** Starts the same form of {@code gatherv}. Leave its data alone until the request is done. */
    public final Request iGatherv(@Nullable Object sendbuf, int sendcount, Datatype sendtype, int root)
            throws MPIException {
        return iGatherv(sendbuf, sendcount, sendtype, null, NONE, NONE, sendtype, root);
    }

    /** The same, for buffers. */
    public final Request iGatherv(@Nullable Buffer sendbuf, int sendcount, Datatype sendtype, int root)
            throws MPIException {
        return iGatherv((Object) sendbuf, sendcount, sendtype, root);
    }

    /** Collective. Prepares the same form of {@code gatherv}, to be started many times. */
    public final Prequest gathervInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            int root)
            throws MPIException {
        return gatherv(
                GATHERV, new Prequest(), sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, root);
    }

    /** Collective. Prepares the same form of {@code gatherv}, to be started many times. */
    public final Prequest gathervInit(
            @Nullable Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype, int root) throws MPIException {
        return gathervInit(IN_PLACE, 0, recvtype, recvbuf, recvcounts, displs, recvtype, root);
    }

    /** Collective. Prepares the same form of {@code gatherv}, to be started many times. */
    public final Prequest gathervInit(@Nullable Object sendbuf, int sendcount, Datatype sendtype, int root)
            throws MPIException {
        return gathervInit(sendbuf, sendcount, sendtype, null, NONE, NONE, sendtype, root);
    }

    /** Deals the root's blocks out, one to each rank. {@code sendcount} is for one block. */
    public final void scatter(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        move(SCATTER, null, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** In place: the root's own block stays where it is, and the others receive at index 0. */
    public final void scatter(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        scatter(buf, count, type, IN_PLACE, 0, type, root);
    }

    /** Starts the same form of {@code scatter}. Leave its data alone until the request is done. */
    public final Request iScatter(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return move(SCATTER, new Request(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** The same, for buffers. */
    public final Request iScatter(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return iScatter((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype, root);
    }

    /** Starts the same form of {@code scatter}. Leave its data alone until the request is done. */
    public final Request iScatter(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        return iScatter(buf, count, type, IN_PLACE, 0, type, root);
    }

    /** The same, for buffers. */
    public final Request iScatter(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        return iScatter((Object) buf, count, type, root);
    }

    /** Collective. Prepares the same form of {@code scatter}, to be started many times. */
    public final Prequest scatterInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return move(SCATTER, new Prequest(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** Collective. Prepares the same form of {@code scatter}, to be started many times. */
    public final Prequest scatterInit(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        return scatterInit(buf, count, type, IN_PLACE, 0, type, root);
    }

    /** Deals the root's blocks out, with a count and a place, in items, for each. */
    public final void scatterv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] displs,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        scatterv(null, sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** In place, for the root, whose own block stays where it is. */
    public final void scatterv(@Nullable Object sendbuf, int[] sendcounts, int[] displs, Datatype sendtype, int root)
            throws MPIException {
        scatterv(sendbuf, sendcounts, displs, sendtype, IN_PLACE, 0, sendtype, root);
    }

    /** The short form for ranks other than the root. */
    public final void scatterv(@Nullable Object recvbuf, int recvcount, Datatype recvtype, int root)
            throws MPIException {
        scatterv(null, NONE, NONE, recvtype, recvbuf, recvcount, recvtype, root);
    }

    /** Starts the same form of {@code scatterv}. Leave its data alone until the request is done. */
    public final Request iScatterv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] displs,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return scatterv(new Request(), sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** The same, for buffers. */
    public final Request iScatterv(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] displs,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return iScatterv((Object) sendbuf, sendcounts, displs, sendtype, (Object) recvbuf, recvcount, recvtype, root);
    }

    /** Starts the same form of {@code scatterv}. Leave its data alone until the request is done. */
    public final Request iScatterv(
            @Nullable Object sendbuf, int[] sendcounts, int[] displs, Datatype sendtype, int root) throws MPIException {
        return iScatterv(sendbuf, sendcounts, displs, sendtype, IN_PLACE, 0, sendtype, root);
    }

    /** The same, for buffers. */
    public final Request iScatterv(
            @Nullable Buffer sendbuf, int[] sendcounts, int[] displs, Datatype sendtype, int root) throws MPIException {
        return iScatterv((Object) sendbuf, sendcounts, displs, sendtype, root);
    }

    /** Starts the same form of {@code scatterv}. Leave its data alone until the request is done. */
    public final Request iScatterv(@Nullable Object recvbuf, int recvcount, Datatype recvtype, int root)
            throws MPIException {
        return iScatterv(null, NONE, NONE, recvtype, recvbuf, recvcount, recvtype, root);
    }

    /** The same, for buffers. */
    public final Request iScatterv(@Nullable Buffer recvbuf, int recvcount, Datatype recvtype, int root)
            throws MPIException {
        return iScatterv((Object) recvbuf, recvcount, recvtype, root);
    }

    /** Collective. Prepares the same form of {@code scatterv}, to be started many times. */
    public final Prequest scattervInit(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] displs,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return scatterv(new Prequest(), sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount, recvtype, root);
    }

    /** Collective. Prepares the same form of {@code scatterv}, to be started many times. */
    public final Prequest scattervInit(
            @Nullable Object sendbuf, int[] sendcounts, int[] displs, Datatype sendtype, int root) throws MPIException {
        return scattervInit(sendbuf, sendcounts, displs, sendtype, IN_PLACE, 0, sendtype, root);
    }

    /** Collective. Prepares the same form of {@code scatterv}, to be started many times. */
    public final Prequest scattervInit(@Nullable Object recvbuf, int recvcount, Datatype recvtype, int root)
            throws MPIException {
        return scattervInit(null, NONE, NONE, recvtype, recvbuf, recvcount, recvtype, root);
    }

    /** Gives every rank a block from each rank, in rank order. */
    public final void allGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        move(ALL_GATHER, null, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** In place: each rank's own block is in its slot already. */
    public final void allGather(@Nullable Object buf, int count, Datatype type) throws MPIException {
        allGather(IN_PLACE, 0, type, buf, count, type);
    }

    /** Starts the same form of {@code allGather}. Leave its data alone until the request is done. */
    public final Request iAllGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return move(ALL_GATHER, new Request(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** The same, for buffers. */
    public final Request iAllGather(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return iAllGather((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
    }

    /** Starts the same form of {@code allGather}. Leave its data alone until the request is done. */
    public final Request iAllGather(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return iAllGather(IN_PLACE, 0, type, buf, count, type);
    }

    /** The same, for buffers. */
    public final Request iAllGather(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return iAllGather((Object) buf, count, type);
    }

    /** Collective. Prepares the same form of {@code allGather}, to be started many times. */
    public final Prequest allGatherInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return move(ALL_GATHER, new Prequest(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** Collective. Prepares the same form of {@code allGather}, to be started many times. */
    public final Prequest allGatherInit(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return allGatherInit(IN_PLACE, 0, type, buf, count, type);
    }

    /** Gives every rank a block from each rank, with a count and a place, in items, for each. */
    public final void allGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        gatherv(ALL_GATHERV, null, sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, 0);
    }

    /** In place: each rank's own block is in its slot already. */
    public final void allGatherv(@Nullable Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype)
            throws MPIException {
        allGatherv(IN_PLACE, 0, recvtype, recvbuf, recvcounts, displs, recvtype);
    }

    /** Starts the same form of {@code allGatherv}. Leave its data alone until the request is done. */
    public final Request iAllGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        return gatherv(
                ALL_GATHERV, new Request(), sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, 0);
    }

    /** The same, for buffers. */
    public final Request iAllGatherv(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        return iAllGatherv((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcounts, displs, recvtype);
    }

    /** Starts the same form of {@code allGatherv}. Leave its data alone until the request is done. */
    public final Request iAllGatherv(@Nullable Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype)
            throws MPIException {
        return iAllGatherv(IN_PLACE, 0, recvtype, recvbuf, recvcounts, displs, recvtype);
    }

    /** The same, for buffers. */
    public final Request iAllGatherv(@Nullable Buffer recvbuf, int[] recvcounts, int[] displs, Datatype recvtype)
            throws MPIException {
        return iAllGatherv((Object) recvbuf, recvcounts, displs, recvtype);
    }

    /** Collective. Prepares the same form of {@code allGatherv}, to be started many times. */
    public final Prequest allGathervInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        return gatherv(
                ALL_GATHERV, new Prequest(), sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, 0);
    }

    /** Collective. Prepares the same form of {@code allGatherv}, to be started many times. */
    public final Prequest allGathervInit(@Nullable Object recvbuf, int[] recvcounts, int[] displs, Datatype recvtype)
            throws MPIException {
        return allGathervInit(IN_PLACE, 0, recvtype, recvbuf, recvcounts, displs, recvtype);
    }

    /** Sends block j of rank i to block i of rank j. */
    public final void allToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        move(ALL_TO_ALL, null, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** Starts {@code allToAll}. Leave its data alone until the request is done. */
    public final Request iAllToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return move(ALL_TO_ALL, new Request(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** The same, for buffers. */
    public final Request iAllToAll(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return iAllToAll((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
    }

    /** Collective. Prepares {@code allToAll}, to be started many times. */
    public final Prequest allToAllInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return move(ALL_TO_ALL, new Prequest(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** As {@link #allToAll}, with a count and a place, in items, for each block. */
    public final void allToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        allToAllv(ALL_TO_ALLV, null, sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype);
    }

    /** Starts {@code allToAllv}. Leave its data alone until the request is done. */
    public final Request iAllToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        return allToAllv(
                ALL_TO_ALLV,
                new Request(),
                sendbuf,
                sendcounts,
                sdispls,
                sendtype,
                recvbuf,
                recvcounts,
                rdispls,
                recvtype);
    }

    /** The same, for buffers. */
    public final Request iAllToAllv(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        return iAllToAllv(
                (Object) sendbuf, sendcounts, sdispls, sendtype, (Object) recvbuf, recvcounts, rdispls, recvtype);
    }

    /** Collective. Prepares {@code allToAllv}, to be started many times. */
    public final Prequest allToAllvInit(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        return allToAllv(
                ALL_TO_ALLV,
                new Prequest(),
                sendbuf,
                sendcounts,
                sdispls,
                sendtype,
                recvbuf,
                recvcounts,
                rdispls,
                recvtype);
    }

    /** As {@link #allToAll}, with a count, a place in bytes and a datatype for each block. */
    public final void allToAllw(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes)
            throws MPIException {
        allToAllw(ALL_TO_ALLW, null, sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes);
    }

    /** The same, for buffers. */
    public final void allToAllw(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes)
            throws MPIException {
        allToAllw((Object) sendbuf, sendcounts, sdispls, sendtypes, (Object) recvbuf, recvcounts, rdispls, recvtypes);
    }

    /** Starts {@code allToAllw}. Leave its data alone until the request is done. */
    public final Request iAllToAllw(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes)
            throws MPIException {
        return allToAllw(
                ALL_TO_ALLW,
                new Request(),
                sendbuf,
                sendcounts,
                sdispls,
                sendtypes,
                recvbuf,
                recvcounts,
                rdispls,
                recvtypes);
    }

    /** The same, for buffers. */
    public final Request iAllToAllw(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes)
            throws MPIException {
        return iAllToAllw(
                (Object) sendbuf, sendcounts, sdispls, sendtypes, (Object) recvbuf, recvcounts, rdispls, recvtypes);
    }

    /** Collective. Prepares {@code allToAllw}, to be started many times. */
    public final Prequest allToAllwInit(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes)
            throws MPIException {
        return allToAllw(
                ALL_TO_ALLW,
                new Prequest(),
                sendbuf,
                sendcounts,
                sdispls,
                sendtypes,
                recvbuf,
                recvcounts,
                rdispls,
                recvtypes);
    }

    /**
     * Sends one block to all neighbours, and receives one from each. In a grid they are each dimension's lower and
     * upper one.
     */
    public final void neighborAllGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        move(NEIGHBOR_ALL_GATHER, null, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** Starts {@code neighborAllGather}. Leave its data alone until the request is done. */
    public final Request iNeighborAllGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return move(NEIGHBOR_ALL_GATHER, new Request(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** The same, for buffers. */
    public final Request iNeighborAllGather(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return iNeighborAllGather((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
    }

    /** Collective. Prepares {@code neighborAllGather}, to be started many times. */
    public final Prequest neighborAllGatherInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return move(NEIGHBOR_ALL_GATHER, new Prequest(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** As {@link #neighborAllGather}, with a count and a place, in items, for each block received. */
    public final void neighborAllGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        gatherv(NEIGHBOR_ALL_GATHERV, null, sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, 0);
    }

    /** Starts {@code neighborAllGatherv}. Leave its data alone until the request is done. */
    public final Request iNeighborAllGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        return gatherv(
                NEIGHBOR_ALL_GATHERV,
                new Request(),
                sendbuf,
                sendcount,
                sendtype,
                recvbuf,
                recvcounts,
                displs,
                recvtype,
                0);
    }

    /** The same, for buffers. */
    public final Request iNeighborAllGatherv(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        return iNeighborAllGatherv(
                (Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcounts, displs, recvtype);
    }

    /** Collective. Prepares {@code neighborAllGatherv}, to be started many times. */
    public final Prequest neighborAllGathervInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        return gatherv(
                NEIGHBOR_ALL_GATHERV,
                new Prequest(),
                sendbuf,
                sendcount,
                sendtype,
                recvbuf,
                recvcounts,
                displs,
                recvtype,
                0);
    }

    /** Sends a block of its own to each neighbour, and receives one from each. */
    public final void neighborAllToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        move(NEIGHBOR_ALL_TO_ALL, null, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** Starts {@code neighborAllToAll}. Leave its data alone until the request is done. */
    public final Request iNeighborAllToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return move(NEIGHBOR_ALL_TO_ALL, new Request(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** The same, for buffers. */
    public final Request iNeighborAllToAll(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return iNeighborAllToAll((Object) sendbuf, sendcount, sendtype, (Object) recvbuf, recvcount, recvtype);
    }

    /** Collective. Prepares {@code neighborAllToAll}, to be started many times. */
    public final Prequest neighborAllToAllInit(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return move(NEIGHBOR_ALL_TO_ALL, new Prequest(), sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, 0);
    }

    /** As {@link #neighborAllToAll}, with a count and a place, in items, for each block. */
    public final void neighborAllToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        allToAllv(
                NEIGHBOR_ALL_TO_ALLV,
                null,
                sendbuf,
                sendcounts,
                sdispls,
                sendtype,
                recvbuf,
                recvcounts,
                rdispls,
                recvtype);
    }

    /** Starts {@code neighborAllToAllv}. Leave its data alone until the request is done. */
    public final Request iNeighborAllToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        return allToAllv(
                NEIGHBOR_ALL_TO_ALLV,
                new Request(),
                sendbuf,
                sendcounts,
                sdispls,
                sendtype,
                recvbuf,
                recvcounts,
                rdispls,
                recvtype);
    }

    /** The same, for buffers. */
    public final Request iNeighborAllToAllv(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        return iNeighborAllToAllv(
                (Object) sendbuf, sendcounts, sdispls, sendtype, (Object) recvbuf, recvcounts, rdispls, recvtype);
    }

    /** Collective. Prepares {@code neighborAllToAllv}, to be started many times. */
    public final Prequest neighborAllToAllvInit(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        return allToAllv(
                NEIGHBOR_ALL_TO_ALLV,
                new Prequest(),
                sendbuf,
                sendcounts,
                sdispls,
                sendtype,
                recvbuf,
                recvcounts,
                rdispls,
                recvtype);
    }

    /** As {@link #neighborAllToAll}, with a count, a place in bytes and a datatype for each block. */
    public final void neighborAllToAllw(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes)
            throws MPIException {
        allToAllw(
                NEIGHBOR_ALL_TO_ALLW,
                null,
                sendbuf,
                sendcounts,
                sdispls,
                sendtypes,
                recvbuf,
                recvcounts,
                rdispls,
                recvtypes);
    }

    /** Starts {@code neighborAllToAllw}. Leave its data alone until the request is done. */
    public final Request iNeighborAllToAllw(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes)
            throws MPIException {
        return allToAllw(
                NEIGHBOR_ALL_TO_ALLW,
                new Request(),
                sendbuf,
                sendcounts,
                sdispls,
                sendtypes,
                recvbuf,
                recvcounts,
                rdispls,
                recvtypes);
    }

    /** The same, for buffers. */
    public final Request iNeighborAllToAllw(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes)
            throws MPIException {
        return iNeighborAllToAllw(
                (Object) sendbuf, sendcounts, sdispls, sendtypes, (Object) recvbuf, recvcounts, rdispls, recvtypes);
    }

    /** Collective. Prepares {@code neighborAllToAllw}, to be started many times. */
    public final Prequest neighborAllToAllwInit(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes)
            throws MPIException {
        return allToAllw(
                NEIGHBOR_ALL_TO_ALLW,
                new Prequest(),
                sendbuf,
                sendcounts,
                sdispls,
                sendtypes,
                recvbuf,
                recvcounts,
                rdispls,
                recvtypes);
    }

    /** Combines all ranks' items, position by position, at the root. */
    public final void reduce(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        reduce(REDUCE, null, sendbuf, recvbuf, count, null, type, op, root);
    }

    /** In place: the result replaces the root's input. */
    public final void reduce(@Nullable Object buf, int count, Datatype type, Op op, int root) throws MPIException {
        reduce(IN_PLACE, buf, count, type, op, root);
    }

    /** Starts the same form of {@code reduce}. Leave its data alone until the request is done. */
    public final Request iReduce(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        return reduce(REDUCE, new Request(), sendbuf, recvbuf, count, null, type, op, root);
    }

    /** The same, for buffers. */
    public final Request iReduce(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        return iReduce((Object) sendbuf, (Object) recvbuf, count, type, op, root);
    }

    /** Starts the same form of {@code reduce}. Leave its data alone until the request is done. */
    public final Request iReduce(@Nullable Object buf, int count, Datatype type, Op op, int root) throws MPIException {
        return iReduce(IN_PLACE, buf, count, type, op, root);
    }

    /** The same, for buffers. */
    public final Request iReduce(@Nullable Buffer buf, int count, Datatype type, Op op, int root) throws MPIException {
        return iReduce((Object) buf, count, type, op, root);
    }

    /** Collective. Prepares the same form of {@code reduce}, to be started many times. */
    public final Prequest reduceInit(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        return reduce(REDUCE, new Prequest(), sendbuf, recvbuf, count, null, type, op, root);
    }

    /** Collective. Prepares the same form of {@code reduce}, to be started many times. */
    public final Prequest reduceInit(@Nullable Object buf, int count, Datatype type, Op op, int root)
            throws MPIException {
        return reduceInit(IN_PLACE, buf, count, type, op, root);
    }

    /** Combines all ranks' items, position by position. Every rank gets the same bits. */
    public final void allReduce(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        reduce(ALL_REDUCE, null, sendbuf, recvbuf, count, null, type, op, 0);
    }

    /** In place: the result replaces the input. */
    public final void allReduce(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        allReduce(IN_PLACE, buf, count, type, op);
    }

    /** Starts the same form of {@code allReduce}. Leave its data alone until the request is done. */
    public final Request iAllReduce(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return reduce(ALL_REDUCE, new Request(), sendbuf, recvbuf, count, null, type, op, 0);
    }

    /** The same, for buffers. */
    public final Request iAllReduce(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return iAllReduce((Object) sendbuf, (Object) recvbuf, count, type, op);
    }

    /** Starts the same form of {@code allReduce}. Leave its data alone until the request is done. */
    public final Request iAllReduce(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        return iAllReduce(IN_PLACE, buf, count, type, op);
    }

    /** The same, for buffers. */
    public final Request iAllReduce(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return iAllReduce((Object) buf, count, type, op);
    }

    /** Collective. Prepares the same form of {@code allReduce}, to be started many times. */
    public final Prequest allReduceInit(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) throws MPIException {
        return reduce(ALL_REDUCE, new Prequest(), sendbuf, recvbuf, count, null, type, op, 0);
    }

    /** Collective. Prepares the same form of {@code allReduce}, to be started many times. */
    public final Prequest allReduceInit(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        return allReduceInit(IN_PLACE, buf, count, type, op);
    }

    /** Combines all ranks' items, and gives each rank its count of the result. */
    public final void reduceScatter(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] recvcounts, Datatype type, Op op)
            throws MPIException {
        reduce(REDUCE_SCATTER, null, sendbuf, recvbuf, 0, recvcounts, type, op, 0);
    }

    /** In place: this rank's share replaces the start of the input. */
    public final void reduceScatter(@Nullable Object buf, int[] recvcounts, Datatype type, Op op) throws MPIException {
        reduceScatter(IN_PLACE, buf, recvcounts, type, op);
    }

    /** Starts the same form of {@code reduceScatter}. Leave its data alone until the request is done. */
    public final Request iReduceScatter(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] recvcounts, Datatype type, Op op)
            throws MPIException {
        return reduce(REDUCE_SCATTER, new Request(), sendbuf, recvbuf, 0, recvcounts, type, op, 0);
    }

    /** The same, for buffers. */
    public final Request iReduceScatter(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int[] recvcounts, Datatype type, Op op)
            throws MPIException {
        return iReduceScatter((Object) sendbuf, (Object) recvbuf, recvcounts, type, op);
    }

    /** Starts the same form of {@code reduceScatter}. Leave its data alone until the request is done. */
    public final Request iReduceScatter(@Nullable Object buf, int[] recvcounts, Datatype type, Op op)
            throws MPIException {
        return iReduceScatter(IN_PLACE, buf, recvcounts, type, op);
    }

    /** The same, for buffers. */
    public final Request iReduceScatter(@Nullable Buffer buf, int[] recvcounts, Datatype type, Op op)
            throws MPIException {
        return iReduceScatter((Object) buf, recvcounts, type, op);
    }

    /** Collective. Prepares the same form of {@code reduceScatter}, to be started many times. */
    public final Prequest reduceScatterInit(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] recvcounts, Datatype type, Op op)
            throws MPIException {
        return reduce(REDUCE_SCATTER, new Prequest(), sendbuf, recvbuf, 0, recvcounts, type, op, 0);
    }

    /** Collective. Prepares the same form of {@code reduceScatter}, to be started many times. */
    public final Prequest reduceScatterInit(@Nullable Object buf, int[] recvcounts, Datatype type, Op op)
            throws MPIException {
        return reduceScatterInit(IN_PLACE, buf, recvcounts, type, op);
    }

    /** Combines all ranks' items, and gives each rank an equal share of the result. */
    public final void reduceScatterBlock(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int recvcount, Datatype type, Op op)
            throws MPIException {
        reduce(REDUCE_SCATTER_BLOCK, null, sendbuf, recvbuf, recvcount, null, type, op, 0);
    }

    /** In place: this rank's share replaces the start of the input. */
    public final void reduceScatterBlock(@Nullable Object buf, int recvcount, Datatype type, Op op)
            throws MPIException {
        reduceScatterBlock(IN_PLACE, buf, recvcount, type, op);
    }

    /** Starts the same form of {@code reduceScatterBlock}. Leave its data alone until the request is done. */
    public final Request iReduceScatterBlock(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int recvcount, Datatype type, Op op)
            throws MPIException {
        return reduce(REDUCE_SCATTER_BLOCK, new Request(), sendbuf, recvbuf, recvcount, null, type, op, 0);
    }

    /** The same, for buffers. */
    public final Request iReduceScatterBlock(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int recvcount, Datatype type, Op op)
            throws MPIException {
        return iReduceScatterBlock((Object) sendbuf, (Object) recvbuf, recvcount, type, op);
    }

    /** Starts the same form of {@code reduceScatterBlock}. Leave its data alone until the request is done. */
    public final Request iReduceScatterBlock(@Nullable Object buf, int recvcount, Datatype type, Op op)
            throws MPIException {
        return iReduceScatterBlock(IN_PLACE, buf, recvcount, type, op);
    }

    /** The same, for buffers. */
    public final Request iReduceScatterBlock(@Nullable Buffer buf, int recvcount, Datatype type, Op op)
            throws MPIException {
        return iReduceScatterBlock((Object) buf, recvcount, type, op);
    }

    /** Collective. Prepares the same form of {@code reduceScatterBlock}, to be started many times. */
    public final Prequest reduceScatterBlockInit(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int recvcount, Datatype type, Op op)
            throws MPIException {
        return reduce(REDUCE_SCATTER_BLOCK, new Prequest(), sendbuf, recvbuf, recvcount, null, type, op, 0);
    }

    /** Collective. Prepares the same form of {@code reduceScatterBlock}, to be started many times. */
    public final Prequest reduceScatterBlockInit(@Nullable Object buf, int recvcount, Datatype type, Op op)
            throws MPIException {
        return reduceScatterBlockInit(IN_PLACE, buf, recvcount, type, op);
    }

    /** Sets each item of {@code inOutBuf} to {@code in op inOut}, on this rank alone. */
    public static void reduceLocal(@Nullable Object inBuf, @Nullable Object inOutBuf, int count, Datatype type, Op op)
            throws MPIException {
        ErrorScope world = API.world("reduceLocal");
        Reduction reduction = Op.reduction(world, "reduceLocal", op, type);
        API.run(world, "reduceLocal", () -> {
            world.rank().reductions().reduceLocal(inBuf, 0, inOutBuf, 0, count, reduction.type(), reduction);
        });
    }

    // ---- Short forms, which take the type and the count from the data

    /** Sends the whole array. */
    public final void send(byte[] buf, int dest, int tag) throws MPIException {
        send(buf, length(buf), MPI.BYTE, dest, tag);
    }

    /** Receives a message that fits the array. */
    public final Status recv(byte[] buf, int source, int tag) throws MPIException {
        return recv(buf, length(buf), MPI.BYTE, source, tag);
    }

    /** Starts to send the whole array. */
    public final Request iSend(byte[] buf, int dest, int tag) throws MPIException {
        return iSend(buf, length(buf), MPI.BYTE, dest, tag);
    }

    /** Starts to receive a message that fits the array. */
    public final Request iRecv(byte[] buf, int source, int tag) throws MPIException {
        return iRecv(buf, length(buf), MPI.BYTE, source, tag);
    }

    /** Copies the root's whole array to every rank. */
    public final void bcast(byte[] buf, int root) throws MPIException {
        bcast(buf, length(buf), MPI.BYTE, root);
    }

    /** Combines all ranks' arrays in place. */
    public final void allReduce(byte[] buf, Op op) throws MPIException {
        allReduce(buf, length(buf), MPI.BYTE, op);
    }

    /** Sends the whole array. */
    public final void send(boolean[] buf, int dest, int tag) throws MPIException {
        send(buf, length(buf), MPI.BOOLEAN, dest, tag);
    }

    /** Receives a message that fits the array. */
    public final Status recv(boolean[] buf, int source, int tag) throws MPIException {
        return recv(buf, length(buf), MPI.BOOLEAN, source, tag);
    }

    /** Starts to send the whole array. */
    public final Request iSend(boolean[] buf, int dest, int tag) throws MPIException {
        return iSend(buf, length(buf), MPI.BOOLEAN, dest, tag);
    }

    /** Starts to receive a message that fits the array. */
    public final Request iRecv(boolean[] buf, int source, int tag) throws MPIException {
        return iRecv(buf, length(buf), MPI.BOOLEAN, source, tag);
    }

    /** Copies the root's whole array to every rank. */
    public final void bcast(boolean[] buf, int root) throws MPIException {
        bcast(buf, length(buf), MPI.BOOLEAN, root);
    }

    /** Combines all ranks' arrays in place. */
    public final void allReduce(boolean[] buf, Op op) throws MPIException {
        allReduce(buf, length(buf), MPI.BOOLEAN, op);
    }

    /** Sends the whole array. */
    public final void send(char[] buf, int dest, int tag) throws MPIException {
        send(buf, length(buf), MPI.CHAR, dest, tag);
    }

    /** Receives a message that fits the array. */
    public final Status recv(char[] buf, int source, int tag) throws MPIException {
        return recv(buf, length(buf), MPI.CHAR, source, tag);
    }

    /** Starts to send the whole array. */
    public final Request iSend(char[] buf, int dest, int tag) throws MPIException {
        return iSend(buf, length(buf), MPI.CHAR, dest, tag);
    }

    /** Starts to receive a message that fits the array. */
    public final Request iRecv(char[] buf, int source, int tag) throws MPIException {
        return iRecv(buf, length(buf), MPI.CHAR, source, tag);
    }

    /** Copies the root's whole array to every rank. */
    public final void bcast(char[] buf, int root) throws MPIException {
        bcast(buf, length(buf), MPI.CHAR, root);
    }

    /** Combines all ranks' arrays in place. */
    public final void allReduce(char[] buf, Op op) throws MPIException {
        allReduce(buf, length(buf), MPI.CHAR, op);
    }

    /** Sends the whole array. */
    public final void send(short[] buf, int dest, int tag) throws MPIException {
        send(buf, length(buf), MPI.SHORT, dest, tag);
    }

    /** Receives a message that fits the array. */
    public final Status recv(short[] buf, int source, int tag) throws MPIException {
        return recv(buf, length(buf), MPI.SHORT, source, tag);
    }

    /** Starts to send the whole array. */
    public final Request iSend(short[] buf, int dest, int tag) throws MPIException {
        return iSend(buf, length(buf), MPI.SHORT, dest, tag);
    }

    /** Starts to receive a message that fits the array. */
    public final Request iRecv(short[] buf, int source, int tag) throws MPIException {
        return iRecv(buf, length(buf), MPI.SHORT, source, tag);
    }

    /** Copies the root's whole array to every rank. */
    public final void bcast(short[] buf, int root) throws MPIException {
        bcast(buf, length(buf), MPI.SHORT, root);
    }

    /** Combines all ranks' arrays in place. */
    public final void allReduce(short[] buf, Op op) throws MPIException {
        allReduce(buf, length(buf), MPI.SHORT, op);
    }

    /** Sends the whole array. */
    public final void send(int[] buf, int dest, int tag) throws MPIException {
        send(buf, length(buf), MPI.INT, dest, tag);
    }

    /** Receives a message that fits the array. */
    public final Status recv(int[] buf, int source, int tag) throws MPIException {
        return recv(buf, length(buf), MPI.INT, source, tag);
    }

    /** Starts to send the whole array. */
    public final Request iSend(int[] buf, int dest, int tag) throws MPIException {
        return iSend(buf, length(buf), MPI.INT, dest, tag);
    }

    /** Starts to receive a message that fits the array. */
    public final Request iRecv(int[] buf, int source, int tag) throws MPIException {
        return iRecv(buf, length(buf), MPI.INT, source, tag);
    }

    /** Copies the root's whole array to every rank. */
    public final void bcast(int[] buf, int root) throws MPIException {
        bcast(buf, length(buf), MPI.INT, root);
    }

    /** Combines all ranks' arrays in place. */
    public final void allReduce(int[] buf, Op op) throws MPIException {
        allReduce(buf, length(buf), MPI.INT, op);
    }

    /** Sends the whole array. */
    public final void send(long[] buf, int dest, int tag) throws MPIException {
        send(buf, length(buf), MPI.LONG, dest, tag);
    }

    /** Receives a message that fits the array. */
    public final Status recv(long[] buf, int source, int tag) throws MPIException {
        return recv(buf, length(buf), MPI.LONG, source, tag);
    }

    /** Starts to send the whole array. */
    public final Request iSend(long[] buf, int dest, int tag) throws MPIException {
        return iSend(buf, length(buf), MPI.LONG, dest, tag);
    }

    /** Starts to receive a message that fits the array. */
    public final Request iRecv(long[] buf, int source, int tag) throws MPIException {
        return iRecv(buf, length(buf), MPI.LONG, source, tag);
    }

    /** Copies the root's whole array to every rank. */
    public final void bcast(long[] buf, int root) throws MPIException {
        bcast(buf, length(buf), MPI.LONG, root);
    }

    /** Combines all ranks' arrays in place. */
    public final void allReduce(long[] buf, Op op) throws MPIException {
        allReduce(buf, length(buf), MPI.LONG, op);
    }

    /** Sends the whole array. */
    public final void send(float[] buf, int dest, int tag) throws MPIException {
        send(buf, length(buf), MPI.FLOAT, dest, tag);
    }

    /** Receives a message that fits the array. */
    public final Status recv(float[] buf, int source, int tag) throws MPIException {
        return recv(buf, length(buf), MPI.FLOAT, source, tag);
    }

    /** Starts to send the whole array. */
    public final Request iSend(float[] buf, int dest, int tag) throws MPIException {
        return iSend(buf, length(buf), MPI.FLOAT, dest, tag);
    }

    /** Starts to receive a message that fits the array. */
    public final Request iRecv(float[] buf, int source, int tag) throws MPIException {
        return iRecv(buf, length(buf), MPI.FLOAT, source, tag);
    }

    /** Copies the root's whole array to every rank. */
    public final void bcast(float[] buf, int root) throws MPIException {
        bcast(buf, length(buf), MPI.FLOAT, root);
    }

    /** Combines all ranks' arrays in place. */
    public final void allReduce(float[] buf, Op op) throws MPIException {
        allReduce(buf, length(buf), MPI.FLOAT, op);
    }

    /** Sends the whole array. */
    public final void send(double[] buf, int dest, int tag) throws MPIException {
        send(buf, length(buf), MPI.DOUBLE, dest, tag);
    }

    /** Receives a message that fits the array. */
    public final Status recv(double[] buf, int source, int tag) throws MPIException {
        return recv(buf, length(buf), MPI.DOUBLE, source, tag);
    }

    /** Starts to send the whole array. */
    public final Request iSend(double[] buf, int dest, int tag) throws MPIException {
        return iSend(buf, length(buf), MPI.DOUBLE, dest, tag);
    }

    /** Starts to receive a message that fits the array. */
    public final Request iRecv(double[] buf, int source, int tag) throws MPIException {
        return iRecv(buf, length(buf), MPI.DOUBLE, source, tag);
    }

    /** Copies the root's whole array to every rank. */
    public final void bcast(double[] buf, int root) throws MPIException {
        bcast(buf, length(buf), MPI.DOUBLE, root);
    }

    /** Combines all ranks' arrays in place. */
    public final void allReduce(double[] buf, Op op) throws MPIException {
        allReduce(buf, length(buf), MPI.DOUBLE, op);
    }

    /** Combines one value from each rank. */
    public final boolean allReduce(boolean value, Op op) throws MPIException {
        boolean[] result = new boolean[1];
        allReduce(new boolean[] {value}, result, 1, MPI.BOOLEAN, op);
        return result[0];
    }

    /** The root's value. */
    public final boolean bcast(boolean value, int root) throws MPIException {
        boolean[] buf = {value};
        bcast(buf, root);
        return buf[0];
    }

    /** Every rank's value, in rank order. */
    public final boolean[] allGather(boolean value) throws MPIException {
        boolean[] all = new boolean[resolve("allGather").remote().size()];
        allGather(new boolean[] {value}, 1, MPI.BOOLEAN, all, 1, MPI.BOOLEAN);
        return all;
    }

    /** Combines one value from each rank. */
    public final int allReduce(int value, Op op) throws MPIException {
        int[] result = new int[1];
        allReduce(new int[] {value}, result, 1, MPI.INT, op);
        return result[0];
    }

    /** The root's value. */
    public final int bcast(int value, int root) throws MPIException {
        int[] buf = {value};
        bcast(buf, root);
        return buf[0];
    }

    /** Every rank's value, in rank order. */
    public final int[] allGather(int value) throws MPIException {
        int[] all = new int[resolve("allGather").remote().size()];
        allGather(new int[] {value}, 1, MPI.INT, all, 1, MPI.INT);
        return all;
    }

    /** Combines one value from each rank. */
    public final long allReduce(long value, Op op) throws MPIException {
        long[] result = new long[1];
        allReduce(new long[] {value}, result, 1, MPI.LONG, op);
        return result[0];
    }

    /** The root's value. */
    public final long bcast(long value, int root) throws MPIException {
        long[] buf = {value};
        bcast(buf, root);
        return buf[0];
    }

    /** Every rank's value, in rank order. */
    public final long[] allGather(long value) throws MPIException {
        long[] all = new long[resolve("allGather").remote().size()];
        allGather(new long[] {value}, 1, MPI.LONG, all, 1, MPI.LONG);
        return all;
    }

    /** Combines one value from each rank. */
    public final float allReduce(float value, Op op) throws MPIException {
        float[] result = new float[1];
        allReduce(new float[] {value}, result, 1, MPI.FLOAT, op);
        return result[0];
    }

    /** The root's value. */
    public final float bcast(float value, int root) throws MPIException {
        float[] buf = {value};
        bcast(buf, root);
        return buf[0];
    }

    /** Every rank's value, in rank order. */
    public final float[] allGather(float value) throws MPIException {
        float[] all = new float[resolve("allGather").remote().size()];
        allGather(new float[] {value}, 1, MPI.FLOAT, all, 1, MPI.FLOAT);
        return all;
    }

    /** Combines one value from each rank. */
    public final double allReduce(double value, Op op) throws MPIException {
        double[] result = new double[1];
        allReduce(new double[] {value}, result, 1, MPI.DOUBLE, op);
        return result[0];
    }

    /** The root's value. */
    public final double bcast(double value, int root) throws MPIException {
        double[] buf = {value};
        bcast(buf, root);
        return buf[0];
    }

    /** Every rank's value, in rank order. */
    public final double[] allGather(double value) throws MPIException {
        double[] all = new double[resolve("allGather").remote().size()];
        allGather(new double[] {value}, 1, MPI.DOUBLE, all, 1, MPI.DOUBLE);
        return all;
    }

    /** Combines all ranks' arrays in place, in rank order, with an associative lambda. */
    public final void allReduce(int[] buf, IntBinaryOperator function) throws MPIException {
        allReduce(buf, Op.ofInts(function, false));
    }

    /** Combines all ranks' arrays in place, in rank order, with an associative lambda. */
    public final void allReduce(long[] buf, LongBinaryOperator function) throws MPIException {
        allReduce(buf, Op.ofLongs(function, false));
    }

    /** Combines all ranks' arrays in place, in rank order, with an associative lambda. */
    public final void allReduce(double[] buf, DoubleBinaryOperator function) throws MPIException {
        allReduce(buf, Op.ofDoubles(function, false));
    }

    /** A null array counts as one item, so that the full form reports it. */
    private static int length(@Nullable Object array) {
        return array == null ? 1 : Storage.capacity(Storage.kindOf(array), array);
    }

    // ---- Objects

    /** Sends a serializable object, or null, of any size. One of more than 64 KiB may wait for its receive. */
    public final void sendObject(@Nullable Object object, int dest, int tag) throws MPIException {
        run("sendObject", comm -> SingleObjects.send(comm, object, dest, tag));
    }

    /**
     * Receives what {@link #sendObject} sent, subject to the JVM's serialization filter; null from {@link
     * MPI#PROC_NULL}. To learn the sender and the tag, use {@link Message#mProbe} and {@link Message#mRecvObject}.
     */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
    public final <T extends @Nullable Object> T recvObject(int source, int tag) throws MPIException {
        return (T) call("recvObject", comm -> SingleObjects.receive(Probe.await(comm, source, tag, true)));
    }

    // ---- Translation for the service layer. A request is null for a blocking call, and otherwise a new one.

    private <R extends Request> R send(
            String call,
            @Nullable R request,
            SendMode mode,
            @Nullable Object buf,
            int count,
            Datatype type,
            int dest,
            int tag)
            throws MPIException {
        Communicator comm = resolve(call);
        Type items = Datatype.committed(comm, call, "type", type);
        MESSAGES.send(call, comm, request, mode, buf, 0, count, items, dest, tag);
        return Calls.same(request);
    }

    private <R extends Request> R receive(
            String call,
            @Nullable R request,
            @Nullable Status status,
            @Nullable Object buf,
            int count,
            Datatype type,
            int source,
            int tag)
            throws MPIException {
        Communicator comm = resolve(call);
        Type items = Datatype.committed(comm, call, "type", type);
        MESSAGES.receive(call, comm, request, status, buf, 0, count, items, source, tag);
        return Calls.same(request);
    }

    private @Nullable Status probe(String call, int source, int tag, boolean waiting) throws MPIException {
        Probe found = MESSAGES.probe(call, resolve(call), source, tag, waiting);
        return found == null ? null : StatusHandle.of(found, new Status());
    }

    private static String name(CollectiveKind kind, @Nullable Request request) {
        return request == null ? kind.methodName() : kind.methodName(request instanceof Prequest);
    }

    private <R extends Request> R barrier(@Nullable R request) throws MPIException {
        String call = name(CollectiveKind.BARRIER, request);
        COLLECTIVES.barrier(call, resolve(call), request);
        return Calls.same(request);
    }

    private <R extends Request> R bcast(@Nullable R request, @Nullable Object buf, int count, Datatype type, int root)
            throws MPIException {
        String call = name(CollectiveKind.BCAST, request);
        COLLECTIVES.bcast(call, resolve(call), request, buf, 0, count, Datatype.ifCommitted(type), root);
        return Calls.same(request);
    }

    private <R extends Request> R move(
            CollectiveKind kind,
            @Nullable R request,
            @Nullable Object out,
            int outCount,
            Datatype outType,
            @Nullable Object in,
            int inCount,
            Datatype inType,
            int root)
            throws MPIException {
        return move(kind, request, out, outCount, null, null, outType, in, inCount, null, null, inType, root);
    }

    private <R extends Request> R gatherv(
            CollectiveKind kind,
            @Nullable R request,
            @Nullable Object out,
            int outCount,
            Datatype outType,
            @Nullable Object in,
            int[] counts,
            int[] displs,
            Datatype inType,
            int root)
            throws MPIException {
        return move(kind, request, out, outCount, null, null, outType, in, 0, counts, displs, inType, root);
    }

    private <R extends Request> R scatterv(
            @Nullable R request,
            @Nullable Object out,
            int[] counts,
            int[] displs,
            Datatype outType,
            @Nullable Object in,
            int inCount,
            Datatype inType,
            int root)
            throws MPIException {
        return move(SCATTERV, request, out, 0, counts, displs, outType, in, inCount, null, null, inType, root);
    }

    private <R extends Request> R allToAllv(
            CollectiveKind kind,
            @Nullable R request,
            @Nullable Object out,
            int[] outCounts,
            int[] outDispls,
            Datatype outType,
            @Nullable Object in,
            int[] inCounts,
            int[] inDispls,
            Datatype inType)
            throws MPIException {
        return move(kind, request, out, 0, outCounts, outDispls, outType, in, 0, inCounts, inDispls, inType, 0);
    }

    private <R extends Request> R move(
            CollectiveKind kind,
            @Nullable R request,
            @Nullable Object out,
            int outCount,
            int @Nullable [] outCounts,
            int @Nullable [] outDispls,
            Datatype outType,
            @Nullable Object in,
            int inCount,
            int @Nullable [] inCounts,
            int @Nullable [] inDispls,
            Datatype inType,
            int root)
            throws MPIException {
        String call = name(kind, request);
        COLLECTIVES.move(
                call,
                resolve(call),
                request,
                kind,
                out,
                0,
                outCount,
                outCounts,
                outDispls,
                Datatype.ifCommitted(outType),
                in,
                0,
                inCount,
                inCounts,
                inDispls,
                Datatype.ifCommitted(inType),
                root);
        return Calls.same(request);
    }

    private <R extends Request> R allToAllw(
            CollectiveKind kind,
            @Nullable R request,
            @Nullable Object out,
            int[] outCounts,
            int[] outDispls,
            Datatype[] outTypes,
            @Nullable Object in,
            int[] inCounts,
            int[] inDispls,
            Datatype[] inTypes)
            throws MPIException {
        String call = name(kind, request);
        COLLECTIVES.moveTyped(
                call,
                resolve(call),
                request,
                kind,
                calls -> calls.sending(out, outCounts, outDispls, Datatype.ifCommitted(outTypes))
                        .receiving(in, inCounts, inDispls, Datatype.ifCommitted(inTypes)));
        return Calls.same(request);
    }

    final <R extends Request> R reduce(
            CollectiveKind kind,
            @Nullable R request,
            @Nullable Object out,
            @Nullable Object in,
            int count,
            int @Nullable [] shares,
            Datatype type,
            Op op,
            int root)
            throws MPIException {
        String call = name(kind, request);
        Communicator comm = resolve(call);
        Reduction by = Op.reduction(comm, call, op, type);
        COLLECTIVES.reduce(call, comm, request, kind, out, 0, in, 0, count, shares, by.type(), by, root);
        return Calls.same(request);
    }
}
