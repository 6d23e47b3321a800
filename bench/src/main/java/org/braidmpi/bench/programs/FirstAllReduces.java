package org.braidmpi.bench.programs;

import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;

/** Times the first 10,000 allReduces of a job, and the same later on. The argument is how many milliseconds later. */
public final class FirstAllReduces {
    private static final int CALLS = 10_000;
    private static final int WARM_BLOCKS = 9;

    private final double[] out = new double[1];
    private final double[] in = new double[1];
    private final int ranks = MPI.COMM_WORLD.getSize();

    private FirstAllReduces() throws MPIException {}

    public static void main(String[] args) throws MPIException {
        long start = System.nanoTime();
        MPI.Init(args);
        long init = System.nanoTime() - start;
        FirstAllReduces program = new FirstAllReduces();
        double first = program.timeBlock();
        double spent = first;
        while (spent * CALLS < Integer.parseInt(args[0]) * 1e6) {
            spent += program.timeBlock();
        }
        double[] warm = new double[WARM_BLOCKS];
        for (int i = 0; i < warm.length; i++) {
            warm[i] = program.timeBlock();
        }
        Arrays.sort(warm);
        if (MPI.COMM_WORLD.getRank() == 0) {
            System.out.println("@ init=" + init + " first=" + first + " warm=" + warm[WARM_BLOCKS / 2]);
        }
        MPI.Finalize();
    }

    /** The slowest rank's nanoseconds a call. */
    private double timeBlock() throws MPIException {
        long start = System.nanoTime();
        for (int i = 0; i < CALLS; i++) {
            out[0] = i;
            MPI.COMM_WORLD.allReduce(out, in, 1, MPI.DOUBLE, MPI.SUM);
            if (in[0] != (double) i * ranks) {
                throw new IllegalStateException("the sum of call " + i + " is " + in[0]);
            }
        }
        out[0] = (double) (System.nanoTime() - start) / CALLS;
        MPI.COMM_WORLD.allReduce(out, in, 1, MPI.DOUBLE, MPI.MAX);
        return in[0];
    }
}
