package mpi;

import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.Communicators;
import org.braidmpi.runtime.Rank;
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
        int own = color == Codes.UNDEFINED ? org.braidmpi.runtime.Group.UNDEFINED : color;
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
        Communicator comm = enter("Barrier");
        Rank rank = comm.rank();
        try {
            comm.rank().collectives().barrier(CallForm.BLOCKING, comm);
        } catch (MpiError e) {
            throw Calls.raise(rank, "Barrier", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Gives every rank the root's items. */
    public void Bcast(@Nullable Object buf, int offset, int count, Datatype datatype, int root) throws MPIException {
        Communicator comm = enter("Bcast");
        Rank rank = comm.rank();
        try {
            Exchanges.bcast(comm, buf, offset, count, datatype, root);
        } catch (MpiError e) {
            throw Calls.raise(rank, "Bcast", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        amongAll(
                "Allgather",
                CollectiveKind.ALL_GATHER,
                sendbuf,
                sendoffset,
                sendcount,
                sendtype,
                recvbuf,
                recvoffset,
                recvcount,
                recvtype);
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
        amongAll(
                "Alltoall",
                CollectiveKind.ALL_TO_ALL,
                sendbuf,
                sendoffset,
                sendcount,
                sendtype,
                recvbuf,
                recvoffset,
                recvcount,
                recvtype);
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

    private void amongAll(
            String call,
            CollectiveKind kind,
            @Nullable Object from,
            int fromOffset,
            int fromCount,
            @Nullable Datatype sent,
            @Nullable Object to,
            int toOffset,
            int toCount,
            @Nullable Datatype received) {
        Communicator comm = enter(call);
        Rank rank = comm.rank();
        try {
            Exchanges.amongAll(comm, kind, from, fromOffset, fromCount, sent, to, toOffset, toCount, received);
        } catch (MpiError e) {
            throw Calls.raise(rank, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    private void exchange(String call, CollectiveKind kind, Side send, Side receive, int root) {
        Communicator comm = enter(call);
        Rank rank = comm.rank();
        try {
            Exchanges.run(comm, kind, send, receive, root);
        } catch (MpiError e) {
            throw Calls.raise(rank, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        reduce("Reduce", CollectiveKind.REDUCE, sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op, root);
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
        reduce(
                "Allreduce",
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
        reduce("Scan", CollectiveKind.SCAN, sendbuf, sendoffset, recvbuf, recvoffset, count, datatype, op, 0);
    }

    private void reduce(
            String call,
            CollectiveKind kind,
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype type,
            Op op,
            int root) {
        Communicator comm = enter(call);
        Rank rank = comm.rank();
        try {
            Reductions.run(comm, kind, sendbuf, sendoffset, recvbuf, recvoffset, count, type, op, root);
        } catch (MpiError e) {
            throw Calls.raise(rank, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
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
        Communicator comm = enter("Reduce_scatter");
        Rank rank = comm.rank();
        try {
            Reductions.scatter(comm, sendbuf, sendoffset, recvbuf, recvoffset, recvcounts, datatype, op);
        } catch (MpiError e) {
            throw Calls.raise(rank, "Reduce_scatter", e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Sets {@code inoutbuf} to {@code inbuf op inoutbuf}, on this rank alone. */
    public void Reduce_local(Object inbuf, Object inoutbuf, int count, Datatype datatype, Op op) throws MPIException {
        Communicator comm = resolve("Reduce_local");
        Calls.run(comm.rank(), "Reduce_local", () -> Reductions.local(comm, inbuf, inoutbuf, count, datatype, op));
    }
}
