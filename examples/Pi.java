import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Computes pi as the area under 4 / (1 + x * x), with the strips dealt out among the ranks.
 *
 * <pre>bin/mpirun -n 4 examples/Pi.java [STRIPS]</pre>
 */
public class Pi {
    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        int rank = world.getRank();
        int size = world.getSize();

        // One rank reads the input and tells the others.
        long[] strips = new long[1];
        if (rank == 0) {
            strips[0] = args.length > 0 ? Long.parseLong(args[0]) : 10_000_000;
        }
        world.bcast(strips, 1, MPI.LONG, 0);

        double width = 1.0 / strips[0];
        double[] part = {0};
        for (long strip = rank; strip < strips[0]; strip += size) {
            double x = (strip + 0.5) * width;
            part[0] += width * 4 / (1 + x * x);
        }

        double[] pi = new double[1];
        world.reduce(part, pi, 1, MPI.DOUBLE, MPI.SUM, 0);
        if (rank == 0) {
            System.out.println("pi is about " + pi[0]);
        }
        MPI.Finalize();
    }
}
