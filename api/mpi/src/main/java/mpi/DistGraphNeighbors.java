package mpi;

/** One rank's edges in a distributed graph, in the order of a neighbour collective's blocks. */
public final class DistGraphNeighbors {
    private final int[] sources;
    private final int[] sourceWeights;
    private final int[] destinations;
    private final int[] destinationWeights;
    private final boolean weighted;

    DistGraphNeighbors(
            int[] sources, int[] sourceWeights, int[] destinations, int[] destinationWeights, boolean weighted) {
        this.sources = sources;
        this.sourceWeights = sourceWeights;
        this.destinations = destinations;
        this.destinationWeights = destinationWeights;
        this.weighted = weighted;
    }

    /** The number of incoming edges. */
    public int getInDegree() {
        return sources.length;
    }

    /** The number of outgoing edges. */
    public int getOutDegree() {
        return destinations.length;
    }

    /** Whether the graph was made with weights; if not, each is 1. */
    public boolean isWeighted() {
        return weighted;
    }

    /** Where an incoming edge starts. */
    public int getSource(int i) {
        return sources[i];
    }

    /** An incoming edge's weight. */
    public int getSourceWeight(int i) {
        return sourceWeights[i];
    }

    /** Where an outgoing edge ends. */
    public int getDestination(int i) {
        return destinations[i];
    }

    /** An outgoing edge's weight. */
    public int getDestinationWeight(int i) {
        return destinationWeights[i];
    }
}
