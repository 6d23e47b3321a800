import java.util.Arrays;
import java.util.SplittableRandom;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Finds the centres of clusters of points in the plane. Each rank holds a share of the points, and one allReduce a
 * round moves the centres. Rank 0 then repeats the work alone, on COMM_SELF, and compares.
 *
 * <pre>bin/mpirun -n 4 examples/KMeans.java</pre>
 */
public class KMeans {
    static final int POINTS = 20_000;
    static final int CLUSTERS = 4;
    static final int MAX_ROUNDS = 100;

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        double[][] centres = cluster(MPI.COMM_WORLD);
        if (MPI.COMM_WORLD.getRank() == 0) {
            double[][] serial = cluster(MPI.COMM_SELF);
            for (int k = 0; k < CLUSTERS; k++) {
                // Sums in another order round differently, so the last digits may differ.
                if (!(distance(centres[k], serial[k]) < 1e-9)) {
                    throw new IllegalStateException("centre " + k + " is not " + Arrays.toString(serial[k]));
                }
                System.out.println("Centre near " + Math.round(centres[k][0]) + ", " + Math.round(centres[k][1]));
            }
            System.out.println("Clustered " + POINTS + " points; it equals the serial run");
        }
        MPI.Finalize();
    }

    static double[][] cluster(Intracomm comm) throws MPIException {
        int first = POINTS * comm.getRank() / comm.getSize();
        double[][] points = new double[POINTS * (comm.getRank() + 1) / comm.getSize() - first][];
        Arrays.setAll(points, i -> point(first + i));
        double[][] centres = new double[CLUSTERS][];
        Arrays.setAll(centres, KMeans::point);

        boolean moved = true;
        for (int round = 0; moved && round < MAX_ROUNDS; round++) {
            // For each centre: the sum of x, the sum of y, and the number of the points nearest to it.
            double[] sums = new double[3 * CLUSTERS];
            for (double[] point : points) {
                int k = nearest(centres, point);
                sums[3 * k] += point[0];
                sums[3 * k + 1] += point[1];
                sums[3 * k + 2]++;
            }
            comm.allReduce(sums, sums.length, MPI.DOUBLE, MPI.SUM);

            // Every rank has the same sums, so all stop in the same round.
            moved = false;
            for (int k = 0; k < CLUSTERS; k++) {
                double count = sums[3 * k + 2];
                double[] mean = count == 0 ? centres[k] : new double[] {sums[3 * k] / count, sums[3 * k + 1] / count};
                moved |= distance(mean, centres[k]) > 0;
                centres[k] = mean;
            }
        }
        return centres;
    }

    static int nearest(double[][] centres, double[] point) {
        int nearest = 0;
        for (int k = 1; k < centres.length; k++) {
            if (distance(centres[k], point) < distance(centres[nearest], point)) {
                nearest = k;
            }
        }
        return nearest;
    }

    static double distance(double[] a, double[] b) {
        return Math.sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]));
    }

    /** The points scatter around the corners of a square of side 10. */
    static double[] point(int index) {
        SplittableRandom random = new SplittableRandom(index);
        return new double[] {
            10 * (index % 2) + 2 * random.nextGaussian(), 10 * (index / 2 % 2) + 2 * random.nextGaussian()
        };
    }
}
