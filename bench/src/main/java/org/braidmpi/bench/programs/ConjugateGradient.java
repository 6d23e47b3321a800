package org.braidmpi.bench.programs;

import java.nio.DoubleBuffer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * Conjugate gradients for Poisson's equation, with the matrix in compressed rows and a strip of the grid a rank. It
 * starts over before it converges, so that every iteration costs the same. The argument is iterations.
 */
public final class ConjugateGradient {
    private static final int WIDTH = 256;
    private static final int UNKNOWNS = WIDTH * 64;
    private static final int RESTART_EVERY = 100;

    private final Intracomm world = MPI.COMM_WORLD;
    private final int rank = world.getRank();
    private final int above = rank == 0 ? MPI.PROC_NULL : rank - 1;
    private final int below = rank == world.getSize() - 1 ? MPI.PROC_NULL : rank + 1;
    private final int[] rowStarts = new int[UNKNOWNS + 1];
    private final int[] columns = new int[5 * UNKNOWNS];
    private final double[] entries = new double[5 * UNKNOWNS];
    private final double[] solution = new double[UNKNOWNS];
    private final double[] residual = new double[UNKNOWNS];
    private final double[] product = new double[UNKNOWNS];
    private final double[] sum = new double[1];

    /** This rank's part, then the row of the rank above, then that of the rank below. */
    private final double[] direction = new double[UNKNOWNS + 2 * WIDTH];

    private final DoubleBuffer lastRow = MPI.slice(direction, UNKNOWNS - WIDTH);
    private final DoubleBuffer rowAbove = MPI.slice(direction, UNKNOWNS);
    private final DoubleBuffer rowBelow = MPI.slice(direction, UNKNOWNS + WIDTH);

    private ConjugateGradient() throws MPIException {
        int used = 0;
        for (int i = 0; i < UNKNOWNS; i++) {
            int[] neighbours = {
                i < WIDTH ? UNKNOWNS + i : i - WIDTH,
                i % WIDTH == 0 ? -1 : i - 1,
                i,
                i % WIDTH == WIDTH - 1 ? -1 : i + 1,
                i + WIDTH < UNKNOWNS ? i + WIDTH : i + 2 * WIDTH
            };
            for (int column : neighbours) {
                if (column >= 0) {
                    columns[used] = column;
                    entries[used++] = column == i ? 4 : -1;
                }
            }
            rowStarts[i + 1] = used;
        }
    }

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        ConjugateGradient solver = new ConjugateGradient();
        Pace pace = new Pace();
        double norm = 0;
        int iterations = Integer.parseInt(args[0]);
        for (int i = 0; i < iterations; i++) {
            norm = solver.iterate(i % RESTART_EVERY == 0 ? solver.restart() : norm);
            pace.iterationDone();
        }
        pace.report(solver.dot(solver.solution, solver.solution));
        MPI.Finalize();
    }

    private double restart() throws MPIException {
        for (int i = 0; i < UNKNOWNS; i++) {
            solution[i] = 0;
            residual[i] = 1 + (rank + i) % 7;
            direction[i] = residual[i];
        }
        return dot(residual, residual);
    }

    /** Takes and returns the square of the residual's norm. */
    private double iterate(double norm) throws MPIException {
        world.sendRecv(direction, WIDTH, MPI.DOUBLE, above, 0, rowBelow, WIDTH, MPI.DOUBLE, below, 0);
        world.sendRecv(lastRow, WIDTH, MPI.DOUBLE, below, 0, rowAbove, WIDTH, MPI.DOUBLE, above, 0);
        multiply();
        double step = norm / dot(direction, product);
        combine(solution, 1, direction, step);
        combine(residual, 1, product, -step);
        double next = dot(residual, residual);
        combine(direction, next / norm, residual, 1);
        return next;
    }

    private void multiply() {
        for (int i = 0; i < UNKNOWNS; i++) {
            double total = 0;
            for (int k = rowStarts[i]; k < rowStarts[i + 1]; k++) {
                total += entries[k] * direction[columns[k]];
            }
            product[i] = total;
        }
    }

    private static void combine(double[] x, double a, double[] y, double b) {
        for (int i = 0; i < UNKNOWNS; i++) {
            x[i] = a * x[i] + b * y[i];
        }
    }

    private double dot(double[] x, double[] y) throws MPIException {
        double total = 0;
        for (int i = 0; i < UNKNOWNS; i++) {
            total += x[i] * y[i];
        }
        sum[0] = total;
        world.allReduce(sum, 1, MPI.DOUBLE, MPI.SUM);
        return sum[0];
    }
}
