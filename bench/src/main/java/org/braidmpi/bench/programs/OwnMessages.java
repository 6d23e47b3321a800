package org.braidmpi.bench.programs;

import java.util.Arrays;
import mpi.MPI;
import mpi.MPIException;

/**
 * One rank sends to itself and receives, so that no other core's distance is in the figure. The argument is the number
 * of blocks. It prints the median time of a send and its receive, in the later half of the blocks.
 */
public final class OwnMessages {
    private static final int MESSAGES = 2000;
    /** Lets the compiler and the tracer's thread keep up, even on one core. */
    private static final int PAUSE_MILLIS = 10;

    private final long[] out = new long[1];
    private final long[] in = new long[1];

    private OwnMessages() {}

    public static void main(String[] args) throws MPIException, InterruptedException {
        MPI.Init(args);
        OwnMessages program = new OwnMessages();
        double[] blocks = new double[Integer.parseInt(args[0])];
        for (int block = 0; block < blocks.length; block++) {
            long start = System.nanoTime();
            for (int i = 0; i < MESSAGES; i++) {
                program.exchange();
            }
            blocks[block] = (double) (System.nanoTime() - start) / MESSAGES;
            Thread.sleep(PAUSE_MILLIS);
        }
        Arrays.sort(blocks, blocks.length / 2, blocks.length);
        System.out.println("@ pace=" + blocks[3 * blocks.length / 4]);
        MPI.Finalize();
    }

    private void exchange() throws MPIException {
        out[0]++;
        MPI.COMM_WORLD.send(out, 1, MPI.LONG, 0, 0);
        MPI.COMM_WORLD.recv(in, 1, MPI.LONG, 0, 0);
        if (in[0] != out[0]) {
            throw new IllegalStateException("message " + out[0] + " arrived as " + in[0]);
        }
    }
}
