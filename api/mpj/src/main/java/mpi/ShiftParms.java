package mpi;

/** The two ranks of a shift; {@link MPI#PROC_NULL} past an edge. */
public class ShiftParms {
    public int rank_source;
    public int rank_dest;

    ShiftParms(int source, int dest) {
        rank_source = source;
        rank_dest = dest;
    }
}
