package org.braidmpi.runtime.topology;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.Neighbors;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.CollectiveCalls;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.Topology;
import org.jspecify.annotations.Nullable;

/** A graph of which each rank knows its own edges. Without weights, each edge weighs 1. */
public record DistributedGraph(Neighbors neighbors, int[] sourceWeights, int[] destinationWeights, boolean weighted)
        implements Topology {
    /** An edge travels to each of its ends as whether it comes in there, the other end, and the weight. */
    private static final int EDGE_INTS = 3;

    public int[] sources() {
        return neighbors.sources();
    }

    public int[] destinations() {
        return neighbors.destinations();
    }

    /** Collective. Each rank names its own edges. */
    public static Communicator createAdjacent(
            Communicator parent,
            int[] sources,
            int @Nullable [] sourceWeights,
            int[] destinations,
            int @Nullable [] destinationWeights) {
        // A rank with bad arguments takes part first, so that the others do not wait for ever.
        Communicator comm = Communicators.sibling(parent);
        try {
            int size = comm.local().size();
            Graph.requireNodes("sources", sources, Arguments.given("sources", sources).length, size);
            Graph.requireNodes(
                    "destinations", destinations, Arguments.given("destinations", destinations).length, size);
            comm.setTopology(new DistributedGraph(
                    new Neighbors(sources.clone(), destinations.clone(), false),
                    weights("sourceWeights", sourceWeights, sources.length),
                    weights("destWeights", destinationWeights, destinations.length),
                    sourceWeights != null || destinationWeights != null));
        } catch (MpiError e) {
            comm.free();
            throw e;
        }
        return comm;
    }

    /** Collective. Any rank may name any edges: {@code degrees[i]} of them leave {@code sources[i]}. */
    public static Communicator create(
            Communicator parent, int[] sources, int[] degrees, int[] destinations, int @Nullable [] weights) {
        int size = parent.local().size();
        Graph.requireNodes("sources", sources, Arguments.given("sources", sources).length, size);
        int edges =
                Arrays.stream(nonNegative("degrees", degrees, sources.length)).sum();
        Graph.requireNodes("destinations", Arguments.entries("destinations", destinations, edges), edges, size);
        int[] weight = weights("weights", weights, edges);
        IntStream.Builder[] outgoing = new IntStream.Builder[size];
        Arrays.setAll(outgoing, rank -> IntStream.builder());
        int[] counts = new int[size];
        for (int i = 0, edge = 0; i < sources.length; i++) {
            for (int end = edge + degrees[i]; edge < end; edge++) {
                outgoing[sources[i]].add(0).add(destinations[edge]).add(weight[edge]);
                outgoing[destinations[edge]].add(1).add(sources[i]).add(weight[edge]);
                counts[sources[i]] += EDGE_INTS;
                counts[destinations[edge]] += EDGE_INTS;
            }
        }
        int[] own = exchange(
                parent,
                Arrays.stream(outgoing).flatMapToInt(IntStream.Builder::build).toArray(),
                counts);
        Communicator comm = Communicators.sibling(parent);
        comm.setTopology(new DistributedGraph(
                new Neighbors(column(own, 1, 1), column(own, 0, 1), false),
                column(own, 1, 2),
                column(own, 0, 2),
                weights != null));
        return comm;
    }

    public static DistributedGraph of(Communicator comm) {
        if (comm.topology() instanceof DistributedGraph graph) {
            return graph;
        }
        throw new MpiError(ErrorClass.TOPOLOGY, comm + " is not a distributed graph");
    }

    private static int[] exchange(Communicator comm, int[] out, int[] counts) {
        CollectiveCalls calls = comm.rank().collectives();
        int[] incoming = new int[counts.length];
        calls.sending(counts, 0, 1, Type.INT)
                .receiving(incoming, 0, 1, Type.INT)
                .run(CollectiveKind.ALL_TO_ALL, CallForm.BLOCKING, comm, 0);
        int[] in = new int[Arrays.stream(incoming).sum()];
        calls.sending(out, 0, counts, Arguments.starts(counts), Type.INT)
                .receiving(in, 0, incoming, Arguments.starts(incoming), Type.INT)
                .run(CollectiveKind.ALL_TO_ALLV, CallForm.BLOCKING, comm, 0);
        return in;
    }

    private static int[] column(int[] edges, int comesIn, int field) {
        return IntStream.range(0, edges.length / EDGE_INTS)
                .filter(i -> edges[i * EDGE_INTS] == comesIn)
                .map(i -> edges[i * EDGE_INTS + field])
                .toArray();
    }

    private static int[] weights(String name, int @Nullable [] given, int count) {
        return given == null ? IntStream.range(0, count).map(i -> 1).toArray() : nonNegative(name, given, count);
    }

    private static int[] nonNegative(String name, int[] given, int count) {
        int[] values = Arrays.copyOf(Arguments.entries(name, given, count), count);
        for (int i = 0; i < count; i++) {
            if (values[i] < 0) {
                throw new MpiError(ErrorClass.ARG, name + "[" + i + "] is " + values[i] + ", but must not be negative");
            }
        }
        return values;
    }
}
