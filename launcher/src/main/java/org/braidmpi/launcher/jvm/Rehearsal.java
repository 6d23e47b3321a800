package org.braidmpi.launcher.jvm;

import mpi.MPI;
import mpi.MPIException;

/** A rank of the small job that {@link ClassArchive} watches to learn which classes a start needs. */
public final class Rehearsal {
    private Rehearsal() {}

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
        System.out.printf("rank %d has %.1f%n", rank, values[0] * 0.5);
        MPI.Finalize();
    }
}
