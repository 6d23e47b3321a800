package org.braidmpi;

import java.util.Arrays;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.runtime.comm.CommunicatorHandle;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.service.Outcome;
import org.braidmpi.runtime.values.Arrival;
import org.braidmpi.runtime.values.Packer;
import org.jspecify.annotations.Nullable;

/**
 * A group of ranks that exchange values.
 *
 * <p>A <b>value</b> is a boxed primitive, an array of primitives of any depth, an NIO buffer from its position to its
 * limit, a {@code MemorySegment}, a record, an array or a list of records, a {@link Slice}, or any Serializable object.
 * A call returns what has arrived, of whatever length. The form of a call that ends in {@code Into} fills the caller's
 * <b>memory</b> instead, and for numbers allocates nothing. A <b>count</b> is of elements, or of a nested array's rows.
 *
 * <p>All ranks must call the collectives in the same order, and in the same form. A receive takes any tag unless it
 * names one, and a send has tag 0.
 */
public sealed class Communicator implements AutoCloseable permits Grid {
    /** As the source of a receive. */
    public static final int ANY_SOURCE = org.braidmpi.runtime.comm.Communicator.ANY_SOURCE;

    /** As the tag of a receive. */
    public static final int ANY_TAG = org.braidmpi.runtime.comm.Communicator.ANY_TAG;

    /** A rank to which nothing is sent and from which nothing comes, as past the edge of a {@link Grid}. */
    public static final int NO_RANK = org.braidmpi.runtime.comm.Communicator.PROC_NULL;

    final Services services;
    private final Nonblocking nonblocking;

    Communicator(org.braidmpi.runtime.comm.Communicator comm, Packer packer) {
        services = new Services(comm, packer);
        nonblocking = new Nonblocking(services);
    }

    /** The same communicator as one of the package {@code mpi}. Close or free only one of the two. */
    public static Communicator of(Intracomm communicator) {
        org.braidmpi.runtime.comm.Communicator comm =
                communicator == null ? null : CommunicatorHandle.behind(communicator);
        return new Communicator(Calls.given(Calls.API.world("of"), "of", "communicator", comm), new Packer());
    }

    /** The same communicator in the package {@code mpi}, for windows, files, spawn and the rest. */
    public final Intracomm toIntracomm() {
        return (Intracomm) CommunicatorHandle.like(MPI.COMM_WORLD, services.open("toIntracomm"));
    }

    /** This rank's number, from 0. */
    public final int rank() {
        return services.comm().ownRank();
    }

    /** The number of ranks. */
    public final int size() {
        return services.comm().local().size();
    }

    /** The forms of the calls that return at once, with a {@link Request}. */
    public final Nonblocking nonblocking() {
        return nonblocking;
    }

    @SuppressWarnings("TypeParameterUnusedInFormals")
    private <T> T result(String call, Outcome outcome) {
        return Calls.result(services.comm(), call, outcome);
    }

    // ---- Messages

    /** Returns once the value may be changed. A long one may wait for its receive. */
    public final void send(@Nullable Object value, int dest) {
        send(value, dest, 0);
    }

    /** As {@link #send(Object, int)}, with a tag from 0 up. */
    public final void send(@Nullable Object value, int dest, int tag) {
        services.messages("send").send("send", null, value, dest, tag);
    }

    /** The next value from the source. If it is not of the type, the error names both. */
    public final <T> Received<T> receive(Class<? super T> type, int source) {
        return receive(type, source, ANY_TAG);
    }

    /** The next value from the source that has this tag. */
    public final <T> Received<T> receive(Class<? super T> type, int source, int tag) {
        Arrival arrival = services.messages("receive").receive("receive", null, type, source, tag);
        return new Received<>(result("receive", arrival::value), arrival.source(), arrival.tag());
    }

    /** Fills the memory from its start, in the order of its rows, and returns how many elements have come. */
    public final long receiveInto(Object memory, int source) {
        return receiveInto(memory, source, ANY_TAG, null);
    }

    /** As {@link #receiveInto(Object, int)}, for a message that has this tag. */
    public final long receiveInto(Object memory, int source, int tag) {
        return receiveInto(memory, source, tag, null);
    }

    /** As {@link #receiveInto(Object, int, int)}, and fills the status with the source and the tag. */
    public final long receiveInto(Object memory, int source, int tag, @Nullable Status status) {
        return services.messages("receiveInto").receiveInto("receiveInto", memory, source, tag, status);
    }

    /**
     * Sends and receives at once, both with tag 0, so that a ring cannot deadlock. From {@link #NO_RANK} comes null.
     */
    public final <T> T sendReceive(T value, int dest, int source) {
        return sendReceive(value, dest, source, 0);
    }

    /** As {@link #sendReceive(Object, int, int)}, with this tag both ways. */
    @SuppressWarnings({"unchecked", "NullAway"})
    public final <T> T sendReceive(T value, int dest, int source, int tag) {
        return (T) services.messages("sendReceive").sendReceive("sendReceive", value, dest, source, tag);
    }

    /** Sends while it fills the memory, which may be the value. Returns how many elements have come. */
    public final long sendReceiveInto(@Nullable Object value, int dest, Object memory, int source) {
        return sendReceiveInto(value, dest, memory, source, 0);
    }

    /** As {@link #sendReceiveInto(Object, int, Object, int)}, with this tag both ways. */
    public final long sendReceiveInto(@Nullable Object value, int dest, Object memory, int source, int tag) {
        return services.messages("sendReceiveInto")
                .sendReceiveInto("sendReceiveInto", value, dest, memory, source, tag);
    }

    /** Waits for a message, and leaves it to be received. */
    public final Status probe(int source, int tag) {
        Status status = new Status();
        services.messages("probe").probe("probe", source, tag, true, status);
        return status;
    }

    // ---- Collectives

    /** Returns once every rank has called it. */
    public final void barrier() {
        services.collectives("barrier").barrier("barrier", null);
    }

    /** The root's value, at every rank. What the others give is ignored, and may be null. */
    public final <T> T broadcast(@Nullable T value, int root) {
        return result(
                "broadcast",
                services.collectives("broadcast").values("broadcast", null, CollectiveKind.BCAST, value, root));
    }

    /** Fills every rank's memory with the root's. */
    public final void broadcastInto(Object memory, int root) {
        result(
                "broadcastInto",
                services.collectives("broadcastInto").broadcastInto("broadcastInto", null, memory, root));
    }

    /** Every rank's value, in the order of the ranks. Away from the root the list is empty. */
    public final <T> List<T> gather(T value, int root) {
        return result(
                "gather", services.collectives("gather").values("gather", null, CollectiveKind.GATHER, value, root));
    }

    /** Every rank's array or list, of any length, joined into one. Away from the root it is null. */
    public final <T> @Nullable T gatherJoined(T values, int root) {
        return result(
                "gatherJoined",
                services.collectives("gatherJoined")
                        .joined("gatherJoined", null, CollectiveKind.GATHER, values, null, root));
    }

    /** Fills the root's memory with every rank's values, which are equally many. */
    public final void gatherInto(Object values, @Nullable Object memory, int root) {
        result(
                "gatherInto",
                services.collectives("gatherInto")
                        .into("gatherInto", null, CollectiveKind.GATHER, false, values, null, memory, null, root));
    }

    /** Fills the root's memory with every rank's values, whose numbers the root gives. */
    public final void gatherInto(Object values, @Nullable Object memory, long @Nullable [] counts, int root) {
        result(
                "gatherInto",
                services.collectives("gatherInto")
                        .into("gatherInto", null, CollectiveKind.GATHER, true, values, null, memory, counts, root));
    }

    /** Every rank's value, in the order of the ranks. */
    public final <T> List<T> allGather(T value) {
        return result(
                "allGather",
                services.collectives("allGather").values("allGather", null, CollectiveKind.ALL_GATHER, value, 0));
    }

    /** Every rank's array or list, of any length, joined into one. */
    public final <T> T allGatherJoined(T values) {
        return result(
                "allGatherJoined",
                services.collectives("allGatherJoined")
                        .joined("allGatherJoined", null, CollectiveKind.ALL_GATHER, values, null, 0));
    }

    /** Fills the memory with every rank's values, which are equally many. */
    public final void allGatherInto(Object values, Object memory) {
        result(
                "allGatherInto",
                services.collectives("allGatherInto")
                        .into("allGatherInto", null, CollectiveKind.ALL_GATHER, false, values, null, memory, null, 0));
    }

    /** Fills the memory with every rank's values, of which there are so many. */
    public final void allGatherInto(Object values, Object memory, long[] counts) {
        result(
                "allGatherInto",
                services.collectives("allGatherInto")
                        .into("allGatherInto", null, CollectiveKind.ALL_GATHER, true, values, null, memory, counts, 0));
    }

    /** This rank's entry in the root's list. */
    public final <T> T scatter(@Nullable List<? extends T> values, int root) {
        return result(
                "scatter",
                services.collectives("scatter").valueForEach("scatter", null, CollectiveKind.SCATTER, values, root));
    }

    /** This rank's share of the root's array or list, which the root's counts cut into shares. */
    public final <T> T scatter(@Nullable T values, long @Nullable [] counts, int root) {
        return result(
                "scatter",
                services.collectives("scatter").joined("scatter", null, CollectiveKind.SCATTER, values, counts, root));
    }

    /** Fills the memory, which must be just as long, with this rank's equal share of the root's values. */
    public final void scatterInto(@Nullable Object values, Object memory, int root) {
        result(
                "scatterInto",
                services.collectives("scatterInto")
                        .into("scatterInto", null, CollectiveKind.SCATTER, false, values, null, memory, null, root));
    }

    /** Fills the memory, which must be just as long, with this rank's share by the root's counts. */
    public final void scatterInto(@Nullable Object values, long @Nullable [] counts, Object memory, int root) {
        result(
                "scatterInto",
                services.collectives("scatterInto")
                        .into("scatterInto", null, CollectiveKind.SCATTER, true, values, counts, memory, null, root));
    }

    /** Sends each rank its entry in the list, and returns what each has sent to this one. */
    public final <T> List<T> allToAll(List<? extends T> values) {
        return result(
                "allToAll",
                services.collectives("allToAll").valueForEach("allToAll", null, CollectiveKind.ALL_TO_ALL, values, 0));
    }

    /** Cuts an array or a list into a share for each rank, and returns the shares that come here, joined. */
    public final <T> T allToAll(T values, long[] counts) {
        return result(
                "allToAll",
                services.collectives("allToAll")
                        .joined("allToAll", null, CollectiveKind.ALL_TO_ALL, values, counts, 0));
    }

    /** As {@link #allToAll(Object, long[])}. */
    public final <T> T allToAll(T values, int[] counts) {
        return allToAll(
                values,
                Arrays.stream(Calls.given(services.comm(), "allToAll", "counts", counts))
                        .asLongStream()
                        .toArray());
    }

    /** Sends each rank an equal share, and fills the memory with theirs. With one array for both, it works in place. */
    public final void allToAllInto(Object values, Object memory) {
        result(
                "allToAllInto",
                services.collectives("allToAllInto")
                        .into("allToAllInto", null, CollectiveKind.ALL_TO_ALL, false, values, null, memory, null, 0));
    }

    /** Sends each rank a share, and fills the memory with theirs. */
    public final void allToAllInto(Object values, long[] sendCounts, Object memory, long[] receiveCounts) {
        result(
                "allToAllInto",
                services.collectives("allToAllInto")
                        .into(
                                "allToAllInto",
                                null,
                                CollectiveKind.ALL_TO_ALL,
                                true,
                                values,
                                sendCounts,
                                memory,
                                receiveCounts,
                                0));
    }

    /** On a {@link Grid}: the value of each neighbour, and null past an edge. */
    public final <T> List<T> neighborAllGather(T value) {
        return result(
                "neighborAllGather",
                services.collectives("neighborAllGather")
                        .values("neighborAllGather", null, CollectiveKind.NEIGHBOR_ALL_GATHER, value, 0));
    }

    /** On a {@link Grid}: fills a block of the memory with each neighbour's values, which are equally many. */
    public final void neighborAllGatherInto(Object values, Object memory) {
        result(
                "neighborAllGatherInto",
                services.collectives("neighborAllGatherInto")
                        .into(
                                "neighborAllGatherInto",
                                null,
                                CollectiveKind.NEIGHBOR_ALL_GATHER,
                                false,
                                values,
                                null,
                                memory,
                                null,
                                0));
    }

    /** On a {@link Grid}: sends each neighbour its entry, and returns what each has sent, or null past an edge. */
    public final <T> List<T> neighborAllToAll(List<? extends T> values) {
        return result(
                "neighborAllToAll",
                services.collectives("neighborAllToAll")
                        .valueForEach("neighborAllToAll", null, CollectiveKind.NEIGHBOR_ALL_TO_ALL, values, 0));
    }

    /** On a {@link Grid}: sends each neighbour an equal share, and fills a block of the memory with each one's. */
    public final void neighborAllToAllInto(Object values, Object memory) {
        result(
                "neighborAllToAllInto",
                services.collectives("neighborAllToAllInto")
                        .into(
                                "neighborAllToAllInto",
                                null,
                                CollectiveKind.NEIGHBOR_ALL_TO_ALL,
                                false,
                                values,
                                null,
                                memory,
                                null,
                                0));
    }

    /** All ranks' values, combined. Away from the root it is null. */
    public final <T> @Nullable T reduce(T value, Op<? super T> op, int root) {
        return result("reduce", services.reduce("reduce", null, CollectiveKind.REDUCE, value, op, null, root));
    }

    /** Fills the root's memory, which may be its values, with all ranks' values, combined. */
    public final void reduceInto(Object values, @Nullable Object memory, Op<Object> op, int root) {
        result(
                "reduceInto",
                services.reduceInto("reduceInto", null, CollectiveKind.REDUCE, values, memory, op, null, root));
    }

    /** All ranks' values, combined. */
    public final <T> T allReduce(T value, Op<? super T> op) {
        return result("allReduce", services.reduce("allReduce", null, CollectiveKind.ALL_REDUCE, value, op, null, 0));
    }

    /** Fills the memory, which may be the values, with all ranks' values, combined. */
    public final void allReduceInto(Object values, Object memory, Op<Object> op) {
        result(
                "allReduceInto",
                services.reduceInto("allReduceInto", null, CollectiveKind.ALL_REDUCE, values, memory, op, null, 0));
    }

    /** The values of the ranks up to this one, combined. */
    public final <T> T scan(T value, Op<? super T> op) {
        return result("scan", services.reduce("scan", null, CollectiveKind.SCAN, value, op, null, 0));
    }

    /** Fills the memory with the values of the ranks up to this one, combined. */
    public final void scanInto(Object values, Object memory, Op<Object> op) {
        result("scanInto", services.reduceInto("scanInto", null, CollectiveKind.SCAN, values, memory, op, null, 0));
    }

    /** The values of the ranks below this one, combined. Rank 0 has none, and gets the last argument. */
    public final <T> T exclusiveScan(T value, Op<? super T> op, T atRankZero) {
        T below = result(
                "exclusiveScan", services.reduce("exclusiveScan", null, CollectiveKind.EX_SCAN, value, op, null, 0));
        return rank() == 0 ? atRankZero : below;
    }

    /** Fills the memory with the values of the ranks below this one, combined. That of rank 0 stays as it is. */
    public final void exclusiveScanInto(Object values, Object memory, Op<Object> op) {
        result(
                "exclusiveScanInto",
                services.reduceInto("exclusiveScanInto", null, CollectiveKind.EX_SCAN, values, memory, op, null, 0));
    }

    /** This rank's share, by the counts, of all ranks' values, combined. */
    public final <T> T reduceScatter(T values, long[] counts, Op<Object> op) {
        return result(
                "reduceScatter",
                services.reduce("reduceScatter", null, CollectiveKind.REDUCE_SCATTER, values, op, counts, 0));
    }

    /** Fills the memory with this rank's share, by the counts, of all ranks' values, combined. */
    public final void reduceScatterInto(Object values, long[] counts, Object memory, Op<Object> op) {
        result(
                "reduceScatterInto",
                services.reduceInto(
                        "reduceScatterInto", null, CollectiveKind.REDUCE_SCATTER, values, memory, op, counts, 0));
    }

    // ---- New communicators

    /** Collective. The same ranks, with messages that never meet this one's. A library should use one. */
    public final Communicator duplicate() {
        return new Communicator(services.call("duplicate", Communicators::duplicate), services.packer());
    }

    /** Collective. The ranks that give the same colour, from 0 up, ordered by key and then by their rank here. */
    public final Communicator split(int color, int key) {
        return made("split", services.call("split", comm -> Communicators.split(comm, color, key)));
    }

    /** Collective. The ranks of this rank's host. */
    public final Communicator splitByHost() {
        return made("splitByHost", services.call("splitByHost", comm -> Communicators.splitByHost(comm, 0)));
    }

    /**
     * Collective. The same ranks on a grid with so many in each dimension, where 0 lets Braid choose. In a periodic
     * dimension the last rank is next to the first.
     */
    public final Grid grid(int[] shape, boolean[] periodic) {
        return new Grid(
                services.call("grid", comm -> org.braidmpi.runtime.topology.Grid.ofAll(comm, shape, periodic)),
                services.packer());
    }

    private Communicator made(String call, org.braidmpi.runtime.comm.@Nullable Communicator comm) {
        return new Communicator(Calls.given(services.comm(), call, "the new communicator", comm), services.packer());
    }

    /** Lets go of a communicator that the program has made. It waits for nobody, and what is in flight goes on. */
    @Override
    public void close() {
        services.close();
    }

    // ---- Going on after a death

    /** Makes every member's calls throw {@link BraidException.Kind#REVOKED}, but for those below. One rank calls it. */
    public void revoke() {
        Calls.API.run(
                services.open("revoke"), "revoke", () -> services.survival().revoke(services.comm()));
    }

    /** Whether this rank has heard that the communicator is revoked. */
    public final boolean isRevoked() {
        return services.call("isRevoked", comm -> {
            services.survival().catchUp();
            return comm.isRevoked();
        });
    }

    /** The ranks that this one knows to be dead, in the order in which it heard of them. */
    public final int[] failedRanks() {
        return services.call("failedRanks", this::failed);
    }

    /** As {@link #failedRanks}, and lets receives from {@link #ANY_SOURCE} wait again, until the next death. */
    public final int[] acknowledgeFailures() {
        return services.call("acknowledgeFailures", comm -> {
            int[] failed = failed(comm);
            services.survival().acknowledge(comm, failed.length);
            return failed;
        });
    }

    private int[] failed(org.braidmpi.runtime.comm.Communicator comm) {
        services.survival().catchUp();
        return services.survival()
                .failed(comm)
                .peers()
                .map(comm.local()::rankOf)
                .toArray();
    }

    /**
     * Collective, whoever dies. Every survivor gets the same answer: whether all said yes, and no member has died whose
     * death was not acknowledged by all.
     */
    public final boolean agree(boolean yes) {
        return nonblocking.agree("agree", yes).await("agree");
    }

    /** Collective, whoever dies. A new communicator of the survivors, in their order. */
    public final Communicator shrink() {
        return nonblocking.shrink("shrink").await("shrink");
    }

    @Override
    public final String toString() {
        return "rank " + rank() + " of " + size() + " in " + services.comm();
    }
}
