package org.braidmpi.bench.programs;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** Times a job's first steps of a halo exchange and a sum, with no warm-up. The argument is how many. */
public final class FreshHalo {
    private static final int FACE = 96;

    private FreshHalo() {}

    public static void main(String[] args) throws MPIException {
        MPI.Init(args);
        Intracomm world = MPI.COMM_WORLD;
        int steps = Integer.parseInt(args[0]);
        int ranks = world.getSize();
        int left = (world.getRank() + ranks - 1) % ranks;
        int right = (world.getRank() + 1) % ranks;
        double[] toLeft = new double[FACE];
        double[] toRight = new double[FACE];
        double[] fromLeft = new double[FACE];
        double[] fromRight = new double[FACE];
        double[] own = new double[1];
        double[] sum = new double[1];
        Request[] requests = new Request[4];
        long start = System.nanoTime();
        for (int step = 0; step < steps; step++) {
            toLeft[0] = step;
            toRight[FACE - 1] = step;
            requests[0] = world.iRecv(fromLeft, FACE, MPI.DOUBLE, left, 0);
            requests[1] = world.iRecv(fromRight, FACE, MPI.DOUBLE, right, 1);
            requests[2] = world.iSend(toRight, FACE, MPI.DOUBLE, right, 0);
            requests[3] = world.iSend(toLeft, FACE, MPI.DOUBLE, left, 1);
            Request.waitAll(requests);
            own[0] = fromLeft[FACE - 1] + fromRight[0];
            world.allReduce(own, sum, 1, MPI.DOUBLE, MPI.SUM);
            if (sum[0] != 2.0 * step * ranks) {
                throw new IllegalStateException("the sum of step " + step + " is " + sum[0]);
            }
        }
        long nanos = System.nanoTime() - start;
        if (world.getRank() == 0) {
            System.out.println("@ loop=" + nanos);
        }
        MPI.Finalize();
    }
}
