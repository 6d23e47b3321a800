package org.braidmpi.training;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/**
 * A rank of the small job that mpirun watches to learn which classes a start needs. With an argument it also repeats
 * the everyday calls until they are compiled, so that the JVM can keep their profiles.
 */
public final class TrainingJob {
    private static final int ROUNDS = 30_000;

    private TrainingJob() {}

    public static void main(String[] arguments) throws MPIException {
        MPI.Init(arguments);
        byte[] values = new byte[1 << 18];
        int rank = MPI.COMM_WORLD.getRank();
        for (int count : new int[] {1, values.length}) {
            if (rank == 0) {
                MPI.COMM_WORLD.send(values, count, MPI.BYTE, 1, 0);
            } else {
                MPI.COMM_WORLD.recv(values, count, MPI.BYTE, 0, 0);
            }
        }
        double[] sum = {rank};
        MPI.COMM_WORLD.barrier();
        MPI.COMM_WORLD.bcast(sum, 1, MPI.DOUBLE, 0);
        MPI.COMM_WORLD.allReduce(sum, 1, MPI.DOUBLE, MPI.SUM);
        double[] out = new double[256];
        double[] in = new double[out.length];
        for (int round = 0; round < ROUNDS * arguments.length; round++) {
            everydayCalls(out, in, 1 << (round % 9), rank);
        }
        System.out.printf("rank %d has %.1f%n", rank, sum[0]);
        MPI.Finalize();
    }

    private static void everydayCalls(double[] out, double[] in, int count, int rank) throws MPIException {
        Intracomm world = MPI.COMM_WORLD;
        int other = 1 - rank;
        world.send(out, count, MPI.DOUBLE, other, 0);
        Request[] requests = {
            world.iRecv(in, count, MPI.DOUBLE, other, 1), world.iSend(out, count, MPI.DOUBLE, other, 1)
        };
        Request.waitAll(requests);
        world.recv(in, count, MPI.DOUBLE, other, 0);
        world.allReduce(out, in, 1, MPI.DOUBLE, MPI.SUM);
        world.bcast(out, count, MPI.DOUBLE, 0);
        world.barrier();
    }
}
