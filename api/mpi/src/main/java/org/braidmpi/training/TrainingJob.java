package org.braidmpi.training;

import mpi.MPI;
import mpi.MPIException;

/** A rank of the small job that mpirun watches to learn which classes a start needs. */
public final class TrainingJob {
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
        System.out.printf("rank %d has %.1f%n", rank, sum[0]);
        MPI.Finalize();
    }
}
