package mpi;

import static mpi.Calls.API;
import static mpi.Calls.COLLECTIVES;

import org.braidmpi.base.CollectiveKind;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.topology.Graph;
import org.braidmpi.runtime.topology.Grid;
import org.jspecify.annotations.Nullable;

/**
 * A communicator of one group, and its collectives, which every rank must call in the same order. One array may be both
 * buffers of a call. A displacement counts extents of its datatype, from the offset.
 */
public class Intracomm extends Comm {
    Intracomm(Predefined predefined) {
        super(predefined);
    }

    Intracomm(Communicator bound) {
        super(bound);
    }

    /** The same as {@link Comm#Compare}. */
    public static int Compare(Comm comm1, Comm comm2) throws MPIException {
        return Comm.Compare(comm1, comm2);
    }

    @Override
    public Object clone() throws MPIException {
        return super.clone();
    }

    @Override
    Comm wrap(Communicator duplicate) {
        return new Intracomm(duplicate);
    }

    /** Joins the ranks of each colour, ordered by key and then by rank. {@link MPI#UNDEFINED} gives null. */
    public @Nullable Intracomm Split(int color, int key) throws MPIException {
        int own = color == Codes.UNDEFINED ? org.braidmpi.runtime.comm.Group.UNDEFINED : color;
        Communicator made = this.<@Nullable Communicator>call("Split", comm -> Communicators.split(comm, own, key));
        return made == null ? null : new Intracomm(made);
    }

    /** A communicator of the group's members; the other ranks get null. */
    public @Nullable Intracomm Create(Group members) throws MPIException {
        Communicator made = this.<@Nullable Communicator>call(
                "Create", comm -> Communicators.create(comm, Group.members("group", members)));
        return made == null ? null : new Intracomm(made);
    }

    /** mpiJava's name for {@link #Create}. */
    public @Nullable Intracomm Creat(Group members) throws MPIException {
        return Create(members);
    }

    /** Lays the ranks out in a grid, never reordered. Those left over get null. */
    public @Nullable Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        Communicator made = this.<@Nullable Communicator>call("Create_cart", comm -> Grid.create(comm, dims, periods));
        return made == null ? null : new Cartcomm(made);
    }

    /** {@code index[i]} counts the edges of ranks 0 to i, and {@code edges} lists them. Ranks left over get null. */
    public @Nullable Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) {
        Communicator made = this.<@Nullable Communicator>call("Create_graph", comm -> Graph.create(comm, index, edges));
        return made == null ? null : new Graphcomm(made);
    }

    /** Returns when every rank has called it. */
    public void Barrier() throws MPIException {
        COLLECTIVES.barrier("Barrier", resolve("Barrier"), null);
    }

    /** Gives every rank the root's items. */
    public void Bcast(@Nullable Object buf, int offset, int count, Datatype datatype, int root) throws MPIException {
        Exchanges.bcast(resolve("Bcast"), buf, offset, count, datatype, root);
    }

    /** The root receives {@code recvcount} items from each rank, in rank order. */
    public void Gather(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        Side send = Side.regular(sendbuf, sendoffset, sendcount, sendtype);
        Side receive = Side.regular(recvbuf, recvoffset, recvcount, recvtype);
        exchange("Gather", CollectiveKind.GATHER, send, receive, root);
    }

    /** As {@link #Gather}, with a count and a displacement for each rank. */
    public void Gatherv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            int root)
            throws MPIException {
        Side send = Side.regular(sendbuf, sendoffset, sendcount, sendtype);
        Side receive = Side.irregular(recvbuf, recvoffset, recvcounts, displs, recvtype);
        exchange("Gatherv", CollectiveKind.GATHERV, send, receive, root);
    }

    /** The root sends {@code sendcount} items to each rank, in rank order. */
    public void Scatter(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        Side send = Side.regular(sendbuf, sendoffset, sendcount, sendtype);
        Side receive = Side.regular(recvbuf, recvoffset, recvcount, recvtype);
        exchange("Scatter", CollectiveKind.SCATTER, send, receive, root);
    }

    /** As {@link #Scatter}, with a count and a displacement for each rank. */
    public void Scatterv(
            @Nullable Object sendbuf,
            int sendoffset,
            int[] sendcounts,
            int[] displs,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        Side send = Side.irregular(sendbuf, sendoffset, sendcounts, displs, sendtype);
        Side receive = Side.regular(recvbuf, recvoffset, recvcount, recvtype);
        exchange("Scatterv", CollectiveKind.SCATTERV, send, receive, root);
    }

    /** As {@link #Gather}, to every rank. */
    public void Allgather(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        Side send = Side.regular(sendbuf, sendoffset, sendcount, sendtype);
        Side receive = Side.regular(recvbuf, recvoffset, recvcount, recvtype);
        exchange("Allgather", CollectiveKind.ALL_GATHER, send, receive, 0);
    }

    /** As {@link #Gatherv}, to every rank. */
    public void Allgatherv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        Side send = Side.regular(sendbuf, sendoffset, sendcount, sendtype);
        Side receive = Side.irregular(recvbuf, recvoffset, recvcounts, displs, recvtype);
        exchange("Allgatherv", CollectiveKind.ALL_GATHERV, send, receive, 0);
    }

    /** Every rank sends a block of its own to each. */
    public void Alltoall(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        Side send = Side.regular(sendbuf, sendoffset, sendcount, sendtype);
        Side receive = Side.regular(recvbuf, recvoffset, recvcount, recvtype);
        exchange("Alltoall", CollectiveKind.ALL_TO_ALL, send, receive, 0);
    }

    /** As {@link #Alltoall}, with a count and a displacement for each block. */
    public void Alltoallv(
            @Nullable Object sendbuf,
            int sendoffset,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        Side send = Side.irregular(sendbuf, sendoffset, sendcounts, sdispls, sendtype);
        Side receive = Side.irregular(recvbuf, recvoffset, recvcounts, rdispls, recvtype);
        exchange("Alltoallv", CollectiveKind.ALL_TO_ALLV, send, receive, 0);
    }

    private void exchange(String call, CollectiveKind kind, Side send, Side receive, int root) {
        Exchanges.run(call, resolve(call), kind, send, receive, root);
    }

    /** Combines all ranks' items, one by one, at the root. */
    public void Reduce(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype datatype,
            Op op,
            int root)
            throws MPIException {
        Reductions.run(
                "Reduce",
                resolve("Reduce"),
                CollectiveKind.REDUCE,
                sendbuf,
                sendoffset,
                recvbuf,
                recvoffset,
                count,
                datatype,
                op,
                root);
    }

    /** As {@link #Reduce}, at every rank. */
    public void Allreduce(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype datatype,
            Op op)
            throws MPIException {
        Reductions.run(
                "Allreduce",
                resolve("Allreduce"),
                CollectiveKind.ALL_REDUCE,
                sendbuf,
                sendoffset,
                recvbuf,
                recvoffset,
                count,
                datatype,
                op,
                0);
    }

    /** Gives each rank the combination of the items of ranks 0 to itself. */
    public void Scan(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype datatype,
            Op op)
            throws MPIException {
        Reductions.run(
                "Scan",
                resolve("Scan"),
                CollectiveKind.SCAN,
                sendbuf,
                sendoffset,
                recvbuf,
                recvoffset,
                count,
                datatype,
                op,
                0);
    }

    /** Combines as many items as the counts add up to, and gives each rank its share of the result. */
    public void Reduce_scatter(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            Datatype datatype,
            Op op)
            throws MPIException {
        Reductions.scatter(
                resolve("Reduce_scatter"), sendbuf, sendoffset, recvbuf, recvoffset, recvcounts, datatype, op);
    }

    /** Sets {@code inoutbuf} to {@code inbuf op inoutbuf}, on this rank alone. */
    public void Reduce_local(Object inbuf, Object inoutbuf, int count, Datatype datatype, Op op) throws MPIException {
        Communicator comm = resolve("Reduce_local");
        API.run(comm, "Reduce_local", () -> Reductions.local(comm, inbuf, inoutbuf, count, datatype, op));
    }
}
