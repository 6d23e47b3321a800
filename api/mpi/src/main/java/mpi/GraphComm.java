package mpi;

import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Communicators;
import org.braidmpi.runtime.topology.DistributedGraph;
import org.braidmpi.runtime.topology.Graph;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks form a graph, either known whole to each or distributed. */
public final class GraphComm extends Intracomm {
    GraphComm(@Nullable Communicator bound) {
        super(bound);
    }

    /** {@inheritDoc} */
    @Override
    public GraphComm dup() throws MPIException {
        return new GraphComm(call("dup", Communicators::duplicate));
    }

    /** {@inheritDoc} */
    @Override
    public GraphComm iDup() throws MPIException {
        return startDup(new GraphComm((Communicator) null));
    }

    /** {@inheritDoc} */
    @Override
    public GraphComm dupWithInfo(Info info) throws MPIException {
        return new GraphComm(duplicateWith(info));
    }

    /** {@inheritDoc} */
    @Override
    public GraphComm clone() {
        return Calls.unchecked(this::dup);
    }

    /** The arrays from which {@link #createGraph} made this. */
    public GraphParms getDims() throws MPIException {
        return call(
                "getDims",
                comm -> new GraphParms(Graph.of(comm).index(), Graph.of(comm).edges()));
    }

    /** A rank's neighbours in a graph from {@link #createGraph}. */
    public int[] getNeighbors(int rank) throws MPIException {
        return call("getNeighbors", comm -> Graph.of(comm).neighborsOf(rank));
    }

    /** This rank's edges in a distributed graph. */
    public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
        return call("getDistGraphNeighbors", comm -> {
            DistributedGraph graph = DistributedGraph.of(comm);
            return new DistGraphNeighbors(
                    graph.sources(),
                    graph.sourceWeights(),
                    graph.destinations(),
                    graph.destinationWeights(),
                    graph.weighted());
        });
    }

    /** The rank that the caller would have in such a graph, or {@link MPI#UNDEFINED}. */
    public int map(int[] index, int[] edges) throws MPIException {
        return call("map", comm -> Graph.map(comm, index, edges));
    }
}
