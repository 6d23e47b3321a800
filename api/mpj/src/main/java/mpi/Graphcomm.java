package mpi;

import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.topology.Graph;

/** A communicator whose ranks form a graph. */
public class Graphcomm extends Intracomm {
    Graphcomm(Communicator bound) {
        super(bound);
    }

    @Override
    public Object clone() throws MPIException {
        return super.clone();
    }

    @Override
    Comm wrap(Communicator duplicate) {
        return new Graphcomm(duplicate);
    }

    /** The arrays from which {@link #Create_graph} made this. */
    public GraphParms Get() throws MPIException {
        Graph graph = call("Get", Graph::of);
        GraphParms parms = new GraphParms();
        parms.index = graph.index().clone();
        parms.edges = graph.edges().clone();
        return parms;
    }

    /** A rank's neighbours. */
    public int[] Neighbours(int rank) throws MPIException {
        return call("Neighbours", comm -> Graph.of(comm).neighborsOf(rank));
    }

    /** The rank that the caller would have in such a graph, or {@link MPI#UNDEFINED}. */
    public int Map(int[] index, int[] edges) throws MPIException {
        return call("Map", comm -> Codes.shown(Graph.map(comm, index, edges)));
    }

    @Override
    public int Topo_test() throws MPIException {
        resolve("Topo_test");
        return MPI.GRAPH;
    }
}
