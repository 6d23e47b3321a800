package mpi;

import static org.braidmpi.base.CollectiveKind.EX_SCAN;
import static org.braidmpi.base.CollectiveKind.SCAN;

import java.nio.Buffer;
import java.util.List;
import java.util.function.Function;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.dpm.SpawnProgram;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.objects.SingleObjectCollectives;
import org.braidmpi.runtime.topology.DistributedGraph;
import org.braidmpi.runtime.topology.Graph;
import org.braidmpi.runtime.topology.Grid;
import org.jspecify.annotations.Nullable;

/** A communicator within one group. */
public class Intracomm extends Comm {
    Intracomm(Predefined predefined) {
        super(predefined);
    }

    Intracomm(@Nullable Communicator bound) {
        super(bound);
    }

    /** {@inheritDoc} */
    @Override
    public Intracomm dup() throws MPIException {
        return new Intracomm(call("dup", Communicators::duplicate));
    }

    /** {@inheritDoc} */
    @Override
    public Intracomm iDup() throws MPIException {
        return startDup(new Intracomm((Communicator) null));
    }

    /** {@inheritDoc} */
    @Override
    public Intracomm dupWithInfo(Info info) throws MPIException {
        return new Intracomm(duplicateWith(info));
    }

    /** {@inheritDoc} */
    @Override
    public Intracomm clone() {
        return Calls.unchecked(this::dup);
    }

    /** {@inheritDoc} */
    @Override
    public Intracomm shrink() throws MPIException {
        return new Intracomm(shrunk());
    }

    /** {@inheritDoc} */
    @Override
    public Intracomm iShrink() throws MPIException {
        return startShrink(new Intracomm((Communicator) null));
    }

    /** Collective. Joins the ranks of each colour, ordered by key. {@link MPI#UNDEFINED} gives a null communicator. */
    public final Intracomm split(int color, int key) throws MPIException {
        return call("split", comm -> new Intracomm(Communicators.split(comm, color, key)));
    }

    /**
     * As {@link #split}, by host if {@code splitType} is {@link #TYPE_SHARED}; it may also be {@link MPI#UNDEFINED}.
     */
    public final Intracomm splitType(int splitType, int key, Info info) throws MPIException {
        return call("splitType", comm -> {
            if (splitType == TYPE_SHARED) {
                return new Intracomm(Communicators.splitByHost(comm, key));
            }
            Communicator none = Communicators.split(comm, MPI.UNDEFINED, key);
            if (splitType != MPI.UNDEFINED) {
                throw new MpiError(
                        ErrorClass.ARG, "splitType is " + splitType + ", but must be TYPE_SHARED or UNDEFINED");
            }
            return new Intracomm(none);
        });
    }

    /** Collective. A communicator of the group's members; the other ranks get a null one. */
    public final Intracomm create(Group group) throws MPIException {
        return call("create", comm -> new Intracomm(Communicators.create(comm, Group.members("group", group))));
    }

    /** As {@link #create}, but only the members need call it. The tag keeps such calls of several threads apart. */
    public final Intracomm createGroup(Group group, int tag) throws MPIException {
        return call(
                "createGroup",
                comm -> new Intracomm(Communicators.createGroup(comm, Group.members("group", group), tag)));
    }

    /**
     * Opens a port at which other jobs can {@link #connect}, and returns its name. Whoever has the name can connect.
     */
    public static String openPort() throws MPIException {
        return openPort(null);
    }

    /** With the key {@code scope} set to {@code host}, only processes of this host can connect. */
    public static String openPort(@Nullable Info info) throws MPIException {
        return MPI.COMM_WORLD.call(
                "openPort", world -> Instance.of(world.rank()).dynamic().openPort(Info.hints(world.rank(), info)));
    }

    /** Turns away the callers that have not been accepted. */
    public static void closePort(String name) throws MPIException {
        MPI.COMM_WORLD.run(
                "closePort", world -> Instance.of(world.rank()).dynamic().closePort(name));
    }

    /** Collective. Waits for a group that connects to the port, which the root has opened. */
    public final Intercomm accept(@Nullable String port, int root) throws MPIException {
        return accept(port, null, root);
    }

    /** The key {@code timeout} limits the wait, in seconds. */
    public final Intercomm accept(@Nullable String port, @Nullable Info info, int root) throws MPIException {
        return call(
                "accept",
                comm -> new Intercomm(
                        Instance.of(comm.rank()).dynamic().accept(comm, port, Info.hints(comm.rank(), info), root)));
    }

    /** Collective. Waits until a group accepts at the port. Only the root's name counts. */
    public final Intercomm connect(@Nullable String port, int root) throws MPIException {
        return connect(port, null, root);
    }

    /** The key {@code timeout} limits the wait, in seconds. */
    public final Intercomm connect(@Nullable String port, @Nullable Info info, int root) throws MPIException {
        return call(
                "connect",
                comm -> new Intercomm(
                        Instance.of(comm.rank()).dynamic().connect(comm, port, Info.hints(comm.rank(), info), root)));
    }

    /** Lets any job of this user find the port by {@link #lookupName}, until it is unpublished or this rank ends. */
    public static void publishName(String service, String port) throws MPIException {
        publishName(service, null, port);
    }

    /** No key has a meaning here. */
    public static void publishName(String service, @Nullable Info info, String port) throws MPIException {
        MPI.COMM_WORLD.run(
                "publishName",
                world -> Instance.of(world.rank()).dynamic().names().publish(service, port));
    }

    /** Takes back a {@link #publishName}. */
    public static void unpublishName(String service, String port) throws MPIException {
        unpublishName(service, null, port);
    }

    /** No key has a meaning here. */
    public static void unpublishName(String service, @Nullable Info info, String port) throws MPIException {
        MPI.COMM_WORLD.run(
                "unpublishName",
                world -> Instance.of(world.rank()).dynamic().names().unpublish(service, port));
    }

    /** The port that is published under the name. If there is none, the error is {@link MPI#ERR_NAME}. */
    public static String lookupName(String service) throws MPIException {
        return lookupName(service, null);
    }

    /** The key {@code timeout} gives the seconds to wait for the name to appear. */
    public static String lookupName(String service, @Nullable Info info) throws MPIException {
        return MPI.COMM_WORLD.call(
                "lookupName",
                world -> Instance.of(world.rank()).dynamic().names().lookup(service, Info.hints(world.rank(), info)));
    }

    /**
     * Collective. Starts a job of {@code maxprocs} ranks, as mpirun would, and returns when all of them are in Init.
     * Only the root's command, arguments, count and info count. The keys are {@code host}, {@code hostfile}, {@code
     * wdir}, {@code path} and {@code env}.
     *
     * @param errcodes gets {@link MPI#SUCCESS} or {@link MPI#ERR_SPAWN} for each child; it may be null
     */
    public final Intercomm spawn(
            @Nullable String command,
            String @Nullable [] argv,
            int maxprocs,
            @Nullable Info info,
            int root,
            int @Nullable [] errcodes)
            throws MPIException {
        return startChildren(
                "spawn",
                rank -> List.of(new SpawnProgram(command, argv, maxprocs, Info.hints(rank, info))),
                root,
                errcodes);
    }

    /** As {@link #spawn}, with several programs in one job. {@code argv} and {@code info} may be null. */
    public final Intercomm spawnMultiple(
            String @Nullable [] commands,
            String @Nullable [][] argv,
            int @Nullable [] maxprocs,
            Info @Nullable [] info,
            int root,
            int @Nullable [] errcodes)
            throws MPIException {
        return startChildren(
                "spawnMultiple",
                rank -> SpawnProgram.listOf(commands, argv, maxprocs, info, each -> Info.hints(rank, each)),
                root,
                errcodes);
    }

    private Intercomm startChildren(
            String call, Function<Rank, List<SpawnProgram>> programs, int root, int @Nullable [] errcodes)
            throws MPIException {
        return call(
                call,
                comm -> new Intercomm(Instance.of(comm.rank())
                        .dynamic()
                        .spawn(comm, () -> programs.apply(comm.rank()), root, errcodes)));
    }

    /** Collective. Lays the ranks out in a grid, never reordered. Those left over get a null communicator. */
    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        return call("createCart", comm -> new CartComm(Grid.create(comm, dims, periods)));
    }

    /**
     * Collective. Makes a graph in which {@code index[i]} is the number of edges of nodes 0 to i, and {@code edges}
     * lists their neighbours. The ranks left over get a null communicator.
     */
    public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) throws MPIException {
        return call("createGraph", comm -> new GraphComm(Graph.create(comm, index, edges)));
    }

    /** Collective. Makes a graph of which any rank may name any edges: {@code degrees[i]} leave {@code sources[i]}. */
    public final GraphComm createDistGraph(
            int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights, Info info, boolean reorder)
            throws MPIException {
        return call(
                "createDistGraph",
                comm -> new GraphComm(DistributedGraph.create(comm, sources, degrees, destinations, weights)));
    }

    /** The same, with no weights. */
    public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder)
            throws MPIException {
        return createDistGraph(sources, degrees, destinations, null, info, reorder);
    }

    /** Collective. Makes a graph of which each rank names its own edges, in and out. */
    public final GraphComm createDistGraphAdjacent(
            int[] sources,
            int @Nullable [] sourceWeights,
            int[] destinations,
            int @Nullable [] destWeights,
            Info info,
            boolean reorder)
            throws MPIException {
        return call(
                "createDistGraphAdjacent",
                comm -> new GraphComm(
                        DistributedGraph.createAdjacent(comm, sources, sourceWeights, destinations, destWeights)));
    }

    /** The same, with no weights. */
    public final GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info, boolean reorder)
            throws MPIException {
        return createDistGraphAdjacent(sources, null, destinations, null, info, reorder);
    }

    /** Combines the items of the ranks up to and including this one. */
    public final void scan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        reduce(SCAN, null, sendbuf, recvbuf, count, null, type, op, 0);
    }

    /** In place: the result replaces the input. */
    public final void scan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        scan(IN_PLACE, buf, count, type, op);
    }

    /** Starts the same form of {@code scan}. Leave its data alone until the request is done. */
    public final Request iScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return reduce(SCAN, new Request(), sendbuf, recvbuf, count, null, type, op, 0);
    }

    /** The same, for buffers. */
    public final Request iScan(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return iScan((Object) sendbuf, (Object) recvbuf, count, type, op);
    }

    /** Starts the same form of {@code scan}. Leave its data alone until the request is done. */
    public final Request iScan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        return iScan(IN_PLACE, buf, count, type, op);
    }

    /** The same, for buffers. */
    public final Request iScan(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return iScan((Object) buf, count, type, op);
    }

    /** Collective. Prepares the same form of {@code scan}, to be started many times. */
    public final Prequest scanInit(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return reduce(SCAN, new Prequest(), sendbuf, recvbuf, count, null, type, op, 0);
    }

    /** Collective. Prepares the same form of {@code scan}, to be started many times. */
    public final Prequest scanInit(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        return scanInit(IN_PLACE, buf, count, type, op);
    }

    /** Combines the items of the ranks below this one. Rank 0's buffer is left alone. */
    public final void exScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        reduce(EX_SCAN, null, sendbuf, recvbuf, count, null, type, op, 0);
    }

    /** In place: the result replaces the input. */
    public final void exScan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        exScan(IN_PLACE, buf, count, type, op);
    }

    /** Starts the same form of {@code exScan}. Leave its data alone until the request is done. */
    public final Request iExScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return reduce(EX_SCAN, new Request(), sendbuf, recvbuf, count, null, type, op, 0);
    }

    /** The same, for buffers. */
    public final Request iExScan(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return iExScan((Object) sendbuf, (Object) recvbuf, count, type, op);
    }

    /** Starts the same form of {@code exScan}. Leave its data alone until the request is done. */
    public final Request iExScan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        return iExScan(IN_PLACE, buf, count, type, op);
    }

    /** The same, for buffers. */
    public final Request iExScan(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return iExScan((Object) buf, count, type, op);
    }

    /** Collective. Prepares the same form of {@code exScan}, to be started many times. */
    public final Prequest exScanInit(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) throws MPIException {
        return reduce(EX_SCAN, new Prequest(), sendbuf, recvbuf, count, null, type, op, 0);
    }

    /** Collective. Prepares the same form of {@code exScan}, to be started many times. */
    public final Prequest exScanInit(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        return exScanInit(IN_PLACE, buf, count, type, op);
    }

    /** Gives every rank a copy of the root's serializable object; the root gets its own back. */
    @SuppressWarnings({"unchecked", "NullAway"})
    public final <T extends @Nullable Object> T bcastObject(@Nullable T object, int root) throws MPIException {
        return (T) call("bcastObject", comm -> new SingleObjectCollectives(comm).bcast(object, root));
    }

    /** Gives the root every rank's object, in rank order, and the others null. */
    @SuppressWarnings({"unchecked", "NullAway"})
    public final <T extends @Nullable Object> @Nullable List<T> gatherObjects(T object, int root) throws MPIException {
        return (List<T>) call("gatherObjects", comm -> new SingleObjectCollectives(comm).gather(object, root));
    }

    /** Gives each rank its entry of the root's list, which the others may pass as null. */
    @SuppressWarnings({"unchecked", "NullAway"})
    public final <T extends @Nullable Object> T scatterObjects(@Nullable List<? extends T> objects, int root)
            throws MPIException {
        return (T) call("scatterObjects", comm -> new SingleObjectCollectives(comm).scatter(objects, root));
    }

    /** Gives every rank all ranks' objects, in rank order. */
    @SuppressWarnings({"unchecked", "NullAway"})
    public final <T extends @Nullable Object> List<T> allGatherObjects(T object) throws MPIException {
        return (List<T>) call("allGatherObjects", comm -> new SingleObjectCollectives(comm).allGather(object));
    }
}
