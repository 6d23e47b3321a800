package org.braidmpi.bench.programs;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Jacobi's five-point stencil on a strip of rows a rank, with a global sum every tenth sweep. The argument is sweeps.
 */
public final class JacobiStencil {
    private static final int ROWS = 256;
    private static final int COLUMNS = 1024;
    private static final int SUM_EVERY = 10;

    /** With its header a row fills whole cache lines, so all rows are aligned alike, as the C twin's are. */
    private static final int PADDED_COLUMNS = COLUMNS + 6;

    private JacobiStencil() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        int rank = world.getRank();
        int above = rank == 0 ? MPI.PROC_NULL : rank - 1;
        int below = rank == world.getSize() - 1 ? MPI.PROC_NULL : rank + 1;
        double[][] grid = newGrid(rank);
        double[][] next = newGrid(rank);
        double[] left = new double[PADDED_COLUMNS];
        double[] sum = new double[1];
        Pace pace = new Pace();
        int sweeps = Integer.parseInt(args[0]);
        for (int sweep = 0; sweep < sweeps; sweep++) {
            world.sendRecv(grid[1], COLUMNS, MPI.DOUBLE, above, 0, grid[ROWS + 1], COLUMNS, MPI.DOUBLE, below, 0);
            world.sendRecv(grid[ROWS], COLUMNS, MPI.DOUBLE, below, 0, grid[0], COLUMNS, MPI.DOUBLE, above, 0);
            for (int row = 1; row <= ROWS; row++) {
                relax(grid[row - 1], grid[row], grid[row + 1], left, next[row]);
            }
            double[][] swapped = grid;
            grid = next;
            next = swapped;
            if (sweep % SUM_EVERY == 0) {
                sum[0] = sumOfSquares(grid);
                world.allReduce(sum, 1, MPI.DOUBLE, MPI.SUM);
            }
            pace.iterationDone();
        }
        pace.report(sum[0]);
        MPI.Finalize();
    }

    private static double[][] newGrid(int rank) {
        double[][] grid = new double[ROWS + 2][PADDED_COLUMNS];
        for (int row = 0; row < ROWS + 2; row++) {
            for (int column = 0; column < COLUMNS; column++) {
                grid[row][column] = 1 + (double) ((rank * ROWS + row) * column % 1009) / 1009;
            }
        }
        return grid;
    }

    /** Java 17 vectorises a loop only if all its arrays share one index, so the middle row is shifted both ways. */
    private static void relax(double[] up, double[] middle, double[] down, double[] left, double[] out) {
        System.arraycopy(middle, 0, left, 1, COLUMNS - 2);
        System.arraycopy(middle, 2, out, 1, COLUMNS - 2);
        for (int i = 1; i < COLUMNS - 1; i++) {
            out[i] = 0.25 * (up[i] + down[i] + left[i] + out[i]);
        }
    }

    private static double sumOfSquares(double[][] grid) {
        double sum = 0;
        for (int row = 1; row <= ROWS; row++) {
            double[] values = grid[row];
            for (int column = 0; column < COLUMNS; column++) {
                sum += values[column] * values[column];
            }
        }
        return sum;
    }
}
