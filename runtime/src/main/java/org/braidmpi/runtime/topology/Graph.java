package org.braidmpi.runtime.topology;

import java.util.Arrays;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.call.Neighbors;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Topology;
import org.jspecify.annotations.Nullable;

/** A graph that every rank knows whole. Node {@code i}'s neighbours end at {@code edges[index[i]]}. */
public record Graph(int[] index, int[] edges, Neighbors neighbors) implements Topology {
    /** Collective. The ranks beyond the graph get null. */
    public static @Nullable Communicator create(Communicator parent, int[] index, int[] edges) {
        int own = map(parent, index, edges);
        Communicator comm = Communicators.split(parent, own == Group.UNDEFINED ? own : 0, 0);
        if (comm != null) {
            int[] around = around(index, edges, own);
            comm.setTopology(new Graph(
                    index.clone(),
                    Arrays.copyOf(edges, index[index.length - 1]),
                    new Neighbors(around, around, false)));
        }
        return comm;
    }

    /** The rank that the caller would have in such a graph, or {@link Group#UNDEFINED}. */
    public static int map(Communicator comm, int[] index, int[] edges) {
        if (Arguments.given("index", index).length > comm.local().size()) {
            throw new MpiError(
                    ErrorClass.ARG,
                    "index has " + index.length + " nodes, but " + comm + " has only "
                            + comm.local().size() + " ranks");
        }
        int count = 0;
        for (int i = 0; i < index.length; i++) {
            if (index[i] < count) {
                throw new MpiError(
                        ErrorClass.ARG, "index[" + i + "] is " + index[i] + ", but must be at least " + count);
            }
            count = index[i];
        }
        requireNodes("edges", Arguments.entries("edges", edges, count), count, index.length);
        return comm.ownRank() < index.length ? comm.ownRank() : Group.UNDEFINED;
    }

    public static Graph of(Communicator comm) {
        if (comm.topology() instanceof Graph graph) {
            return graph;
        }
        throw new MpiError(ErrorClass.TOPOLOGY, comm + " is not a graph that every rank knows whole");
    }

    public int[] neighborsOf(int rank) {
        if (rank < 0 || rank >= index.length) {
            throw Arguments.outOfRange(ErrorClass.RANK, "rank", rank, "the graph has nodes", index.length);
        }
        return around(index, edges, rank);
    }

    static void requireNodes(String name, int[] nodes, int count, int size) {
        for (int i = 0; i < count; i++) {
            if (nodes[i] < 0 || nodes[i] >= size) {
                throw Arguments.outOfRange(ErrorClass.ARG, name + "[" + i + "]", nodes[i], "the graph has nodes", size);
            }
        }
    }

    private static int[] around(int[] index, int[] edges, int node) {
        return Arrays.copyOfRange(edges, node == 0 ? 0 : index[node - 1], index[node]);
    }
}
