import java.util.Arrays;
import mpi.MPI;

/** A course's exercise: rows of a matrix as objects, one array for both buffers, and its argument at args[3]. */
public class MatrixProduct {
    public static void main(String[] args) {
        MPI.Init(args);
        int rank = MPI.COMM_WORLD.Rank();
        int rows = Integer.parseInt(args[3]);
        int n = rows * MPI.COMM_WORLD.Size();
        double[][] a = new double[n][n];
        double[][] b = new double[n][n];
        for (int i = 0; rank == 0 && i < n; i++) {
            Arrays.fill(a[i], i);
            b[i][n - 1 - i] = 2;
        }
        MPI.COMM_WORLD.Bcast(b, 0, n, MPI.OBJECT, 0);
        MPI.COMM_WORLD.Scatter(a, 0, rows, MPI.OBJECT, a, 0, rows, MPI.OBJECT, 0);
        double[][] c = new double[n][n];
        for (int i = 0; i < rows; i++) {
            for (int k = 0; k < n; k++) {
                for (int j = 0; j < n; j++) {
                    c[i][j] += a[i][k] * b[k][j];
                }
            }
        }
        MPI.COMM_WORLD.Gather(c, 0, rows, MPI.OBJECT, c, 0, rows, MPI.OBJECT, 0);
        MPI.Finalize();
        if (MPI.COMM_WORLD.Rank() == 0) {
            int right = 0;
            for (int i = 0; i < n; i++) {
                for (double value : c[i]) {
                    right += value == 2 * i ? 1 : 0;
                }
            }
            System.out.println(right + " of " + n * n + " right");
        }
    }
}
