import mpi.MPI;
import mpi.MPIException;

/** The twin, as a source file, of the shortest job in which ranks meet. */
public final class Startup {
    private Startup() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        MPI.COMM_WORLD.barrier();
        MPI.Finalize();
    }
}
