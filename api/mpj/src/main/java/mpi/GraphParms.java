package mpi;

/** The arrays from which a graph was made. */
public class GraphParms {
    public int[] index = {};
    public int[] edges = {};

    public GraphParms() {}
}
