package org.braidmpi;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.runtime.comm.PendingCommunicator;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.service.Outcome;
import org.braidmpi.runtime.values.Arrival;
import org.braidmpi.runtime.values.Filling;
import org.jspecify.annotations.Nullable;

/**
 * The calls of a {@link Communicator} in the form that returns at once. Numbers are sent from where they lie, so leave
 * them and any memory alone until the {@link Request} is done. Records and other objects are packed before a call
 * returns.
 */
public final class Nonblocking {
    private final Services services;

    Nonblocking(Services services) {
        this.services = services;
    }

    /** Starts {@link Communicator#send(Object, int)}. */
    public Request<Void> send(@Nullable Object value, int dest) {
        return send(value, dest, 0);
    }

    /** Starts {@link Communicator#send(Object, int, int)}. */
    public Request<Void> send(@Nullable Object value, int dest, int tag) {
        Request<Void> request = new Request<>(services, "nonblocking.send");
        services.messages(request.call()).send(request.call(), request, value, dest, tag);
        return request.sent();
    }

    /** Starts {@link Communicator#receive(Class, int)}. */
    public <T> Request<Received<T>> receive(Class<? super T> type, int source) {
        return receive(type, source, Communicator.ANY_TAG);
    }

    /** Starts {@link Communicator#receive(Class, int, int)}. */
    public <T> Request<Received<T>> receive(Class<? super T> type, int source, int tag) {
        Request<Received<T>> request = new Request<>(services, "nonblocking.receive");
        Arrival arrival = services.messages(request.call()).receive(request.call(), request, type, source, tag);
        return request.giving(() -> new Received<T>(
                Calls.result(services.comm(), request.call(), arrival::value), arrival.source(), arrival.tag()));
    }

    /** Starts {@link Communicator#receiveInto(Object, int)}. */
    public Request<Status> receiveInto(Object memory, int source) {
        return receiveInto(memory, source, Communicator.ANY_TAG);
    }

    /** Starts {@link Communicator#receiveInto(Object, int, int)}. */
    public Request<Status> receiveInto(Object memory, int source, int tag) {
        Request<Status> request = new Request<>(services, "nonblocking.receiveInto");
        return request.giving(
                new Filled(services.messages(request.call()).startInto(request.call(), request, memory, source, tag)));
    }

    /** No lambda, since the first one costs a JVM tens of milliseconds. */
    private record Filled(Filling filling) implements Outcome {
        @Override
        public Status get() {
            Status status = new Status();
            status.fill(filling.source(), filling.tag(), filling.finish());
            return status;
        }
    }

    /** As {@link Communicator#probe}, but empty if there is no such message yet. */
    public Optional<Status> probe(int source, int tag) {
        Status status = new Status();
        String call = "nonblocking.probe";
        return services.messages(call).probe(call, source, tag, false, status) ? Optional.of(status) : Optional.empty();
    }

    /** Starts {@link Communicator#barrier}. */
    public Request<Void> barrier() {
        Request<Void> request = new Request<>(services, "nonblocking.barrier");
        services.collectives(request.call()).barrier(request.call(), request);
        return request;
    }

    /** Starts {@link Communicator#broadcast(Object, int)}. */
    public <T> Request<T> broadcast(@Nullable T value, int root) {
        Request<T> request = new Request<>(services, "nonblocking.broadcast");
        return request.giving(services.collectives(request.call())
                .values(request.call(), request, CollectiveKind.BCAST, value, root));
    }

    /** Starts {@link Communicator#broadcastInto(Object, int)}. */
    public Request<Void> broadcastInto(Object memory, int root) {
        Request<Void> request = new Request<>(services, "nonblocking.broadcastInto");
        return request.giving(
                services.collectives(request.call()).broadcastInto(request.call(), request, memory, root));
    }

    /** Starts {@link Communicator#gather(Object, int)}. */
    public <T> Request<List<T>> gather(T value, int root) {
        Request<List<T>> request = new Request<>(services, "nonblocking.gather");
        return request.giving(services.collectives(request.call())
                .values(request.call(), request, CollectiveKind.GATHER, value, root));
    }

    /** Starts {@link Communicator#gatherJoined(Object, int)}. */
    public <T> Request<T> gatherJoined(T values, int root) {
        Request<T> request = new Request<>(services, "nonblocking.gatherJoined");
        return request.giving(services.collectives(request.call())
                .joined(request.call(), request, CollectiveKind.GATHER, values, null, root));
    }

    /** Starts {@link Communicator#gatherInto(Object, Object, int)}. */
    public Request<Void> gatherInto(Object values, @Nullable Object memory, int root) {
        Request<Void> request = new Request<>(services, "nonblocking.gatherInto");
        return request.giving(services.collectives(request.call())
                .into(request.call(), request, CollectiveKind.GATHER, false, values, null, memory, null, root));
    }

    /** Starts {@link Communicator#gatherInto(Object, Object, long[], int)}. */
    public Request<Void> gatherInto(Object values, @Nullable Object memory, long @Nullable [] counts, int root) {
        Request<Void> request = new Request<>(services, "nonblocking.gatherInto");
        return request.giving(services.collectives(request.call())
                .into(request.call(), request, CollectiveKind.GATHER, true, values, null, memory, counts, root));
    }

    /** Starts {@link Communicator#allGather(Object)}. */
    public <T> Request<List<T>> allGather(T value) {
        Request<List<T>> request = new Request<>(services, "nonblocking.allGather");
        return request.giving(services.collectives(request.call())
                .values(request.call(), request, CollectiveKind.ALL_GATHER, value, 0));
    }

    /** Starts {@link Communicator#allGatherJoined(Object)}. */
    public <T> Request<T> allGatherJoined(T values) {
        Request<T> request = new Request<>(services, "nonblocking.allGatherJoined");
        return request.giving(services.collectives(request.call())
                .joined(request.call(), request, CollectiveKind.ALL_GATHER, values, null, 0));
    }

    /** Starts {@link Communicator#allGatherInto(Object, Object)}. */
    public Request<Void> allGatherInto(Object values, Object memory) {
        Request<Void> request = new Request<>(services, "nonblocking.allGatherInto");
        return request.giving(services.collectives(request.call())
                .into(request.call(), request, CollectiveKind.ALL_GATHER, false, values, null, memory, null, 0));
    }

    /** Starts {@link Communicator#allGatherInto(Object, Object, long[])}. */
    public Request<Void> allGatherInto(Object values, Object memory, long[] counts) {
        Request<Void> request = new Request<>(services, "nonblocking.allGatherInto");
        return request.giving(services.collectives(request.call())
                .into(request.call(), request, CollectiveKind.ALL_GATHER, true, values, null, memory, counts, 0));
    }

    /** Starts {@link Communicator#scatter(List, int)}. */
    public <T> Request<T> scatter(@Nullable List<? extends T> values, int root) {
        Request<T> request = new Request<>(services, "nonblocking.scatter");
        return request.giving(services.collectives(request.call())
                .valueForEach(request.call(), request, CollectiveKind.SCATTER, values, root));
    }

    /** Starts {@link Communicator#scatter(Object, long[], int)}. */
    public <T> Request<T> scatter(@Nullable T values, long @Nullable [] counts, int root) {
        Request<T> request = new Request<>(services, "nonblocking.scatter");
        return request.giving(services.collectives(request.call())
                .joined(request.call(), request, CollectiveKind.SCATTER, values, counts, root));
    }

    /** Starts {@link Communicator#scatterInto(Object, Object, int)}. */
    public Request<Void> scatterInto(@Nullable Object values, Object memory, int root) {
        Request<Void> request = new Request<>(services, "nonblocking.scatterInto");
        return request.giving(services.collectives(request.call())
                .into(request.call(), request, CollectiveKind.SCATTER, false, values, null, memory, null, root));
    }

    /** Starts {@link Communicator#scatterInto(Object, long[], Object, int)}. */
    public Request<Void> scatterInto(@Nullable Object values, long @Nullable [] counts, Object memory, int root) {
        Request<Void> request = new Request<>(services, "nonblocking.scatterInto");
        return request.giving(services.collectives(request.call())
                .into(request.call(), request, CollectiveKind.SCATTER, true, values, counts, memory, null, root));
    }

    /** Starts {@link Communicator#allToAll(List)}. */
    public <T> Request<List<T>> allToAll(List<? extends T> values) {
        Request<List<T>> request = new Request<>(services, "nonblocking.allToAll");
        return request.giving(services.collectives(request.call())
                .valueForEach(request.call(), request, CollectiveKind.ALL_TO_ALL, values, 0));
    }

    /** Starts {@link Communicator#allToAll(Object, long[])}. */
    public <T> Request<T> allToAll(T values, long[] counts) {
        Request<T> request = new Request<>(services, "nonblocking.allToAll");
        return request.giving(services.collectives(request.call())
                .joined(request.call(), request, CollectiveKind.ALL_TO_ALL, values, counts, 0));
    }

    /** Starts {@link Communicator#allToAllInto(Object, Object)}. */
    public Request<Void> allToAllInto(Object values, Object memory) {
        Request<Void> request = new Request<>(services, "nonblocking.allToAllInto");
        return request.giving(services.collectives(request.call())
                .into(request.call(), request, CollectiveKind.ALL_TO_ALL, false, values, null, memory, null, 0));
    }

    /** Starts {@link Communicator#allToAllInto(Object, long[], Object, long[])}. */
    public Request<Void> allToAllInto(Object values, long[] sendCounts, Object memory, long[] receiveCounts) {
        Request<Void> request = new Request<>(services, "nonblocking.allToAllInto");
        return request.giving(services.collectives(request.call())
                .into(
                        request.call(),
                        request,
                        CollectiveKind.ALL_TO_ALL,
                        true,
                        values,
                        sendCounts,
                        memory,
                        receiveCounts,
                        0));
    }

    /** Starts {@link Communicator#neighborAllGather(Object)}. */
    public <T> Request<List<T>> neighborAllGather(T value) {
        Request<List<T>> request = new Request<>(services, "nonblocking.neighborAllGather");
        return request.giving(services.collectives(request.call())
                .values(request.call(), request, CollectiveKind.NEIGHBOR_ALL_GATHER, value, 0));
    }

    /** Starts {@link Communicator#neighborAllGatherInto(Object, Object)}. */
    public Request<Void> neighborAllGatherInto(Object values, Object memory) {
        Request<Void> request = new Request<>(services, "nonblocking.neighborAllGatherInto");
        return request.giving(services.collectives(request.call())
                .into(
                        request.call(),
                        request,
                        CollectiveKind.NEIGHBOR_ALL_GATHER,
                        false,
                        values,
                        null,
                        memory,
                        null,
                        0));
    }

    /** Starts {@link Communicator#neighborAllToAll(List)}. */
    public <T> Request<List<T>> neighborAllToAll(List<? extends T> values) {
        Request<List<T>> request = new Request<>(services, "nonblocking.neighborAllToAll");
        return request.giving(services.collectives(request.call())
                .valueForEach(request.call(), request, CollectiveKind.NEIGHBOR_ALL_TO_ALL, values, 0));
    }

    /** Starts {@link Communicator#neighborAllToAllInto(Object, Object)}. */
    public Request<Void> neighborAllToAllInto(Object values, Object memory) {
        Request<Void> request = new Request<>(services, "nonblocking.neighborAllToAllInto");
        return request.giving(services.collectives(request.call())
                .into(
                        request.call(),
                        request,
                        CollectiveKind.NEIGHBOR_ALL_TO_ALL,
                        false,
                        values,
                        null,
                        memory,
                        null,
                        0));
    }

    /** Starts {@link Communicator#reduce(Object, Op, int)}. */
    public <T> Request<T> reduce(T value, Op<? super T> op, int root) {
        Request<T> request = new Request<>(services, "nonblocking.reduce");
        return request.giving(services.reduce(request.call(), request, CollectiveKind.REDUCE, value, op, null, root));
    }

    /** Starts {@link Communicator#reduceInto(Object, Object, Op, int)}. */
    public Request<Void> reduceInto(Object values, @Nullable Object memory, Op<Object> op, int root) {
        Request<Void> request = new Request<>(services, "nonblocking.reduceInto");
        return request.giving(
                services.reduceInto(request.call(), request, CollectiveKind.REDUCE, values, memory, op, null, root));
    }

    /** Starts {@link Communicator#allReduce(Object, Op)}. */
    public <T> Request<T> allReduce(T value, Op<? super T> op) {
        Request<T> request = new Request<>(services, "nonblocking.allReduce");
        return request.giving(services.reduce(request.call(), request, CollectiveKind.ALL_REDUCE, value, op, null, 0));
    }

    /** Starts {@link Communicator#allReduceInto(Object, Object, Op)}. */
    public Request<Void> allReduceInto(Object values, Object memory, Op<Object> op) {
        Request<Void> request = new Request<>(services, "nonblocking.allReduceInto");
        return request.giving(
                services.reduceInto(request.call(), request, CollectiveKind.ALL_REDUCE, values, memory, op, null, 0));
    }

    /** Starts {@link Communicator#scan(Object, Op)}. */
    public <T> Request<T> scan(T value, Op<? super T> op) {
        Request<T> request = new Request<>(services, "nonblocking.scan");
        return request.giving(services.reduce(request.call(), request, CollectiveKind.SCAN, value, op, null, 0));
    }

    /** Starts {@link Communicator#scanInto(Object, Object, Op)}. */
    public Request<Void> scanInto(Object values, Object memory, Op<Object> op) {
        Request<Void> request = new Request<>(services, "nonblocking.scanInto");
        return request.giving(
                services.reduceInto(request.call(), request, CollectiveKind.SCAN, values, memory, op, null, 0));
    }

    /** Starts {@link Communicator#exclusiveScan(Object, Op, Object)}. */
    public <T> Request<T> exclusiveScan(T value, Op<? super T> op, T atRankZero) {
        Request<T> request = new Request<>(services, "nonblocking.exclusiveScan");
        Outcome below = services.reduce(request.call(), request, CollectiveKind.EX_SCAN, value, op, null, 0);
        return request.giving(services.comm().ownRank() == 0 ? () -> atRankZero : below);
    }

    /** Starts {@link Communicator#exclusiveScanInto(Object, Object, Op)}. */
    public Request<Void> exclusiveScanInto(Object values, Object memory, Op<Object> op) {
        Request<Void> request = new Request<>(services, "nonblocking.exclusiveScanInto");
        return request.giving(
                services.reduceInto(request.call(), request, CollectiveKind.EX_SCAN, values, memory, op, null, 0));
    }

    /** Starts {@link Communicator#reduceScatter(Object, long[], Op)}. */
    public <T> Request<T> reduceScatter(T values, long[] counts, Op<Object> op) {
        Request<T> request = new Request<>(services, "nonblocking.reduceScatter");
        return request.giving(
                services.reduce(request.call(), request, CollectiveKind.REDUCE_SCATTER, values, op, counts, 0));
    }

    /** Starts {@link Communicator#reduceScatterInto(Object, long[], Object, Op)}. */
    public Request<Void> reduceScatterInto(Object values, long[] counts, Object memory, Op<Object> op) {
        Request<Void> request = new Request<>(services, "nonblocking.reduceScatterInto");
        return request.giving(services.reduceInto(
                request.call(), request, CollectiveKind.REDUCE_SCATTER, values, memory, op, counts, 0));
    }

    /** Starts {@link Communicator#agree}. */
    public Request<Boolean> agree(boolean yes) {
        return agree("nonblocking.agree", yes);
    }

    Request<Boolean> agree(String call, boolean yes) {
        int[] flag = {yes ? 1 : 0};
        Request<Boolean> request = new Request<>(services, call);
        services.call(
                call, comm -> Requests.attach(request, comm, services.survival().agree(comm, flag)));
        return request.givingAfterDeath(false).giving(() -> flag[0] == 1);
    }

    /** Starts {@link Communicator#shrink}. */
    public Request<Communicator> shrink() {
        return shrink("nonblocking.shrink");
    }

    Request<Communicator> shrink(String call) {
        Request<Communicator> request = new Request<>(services, call);
        return request.giving(services.<Outcome>call(call, comm -> {
            PendingCommunicator making = services.survival().shrink(comm);
            Requests.attach(request, comm, making);
            return () -> new Communicator(Objects.requireNonNull(making.made()), services.packer());
        }));
    }
}
