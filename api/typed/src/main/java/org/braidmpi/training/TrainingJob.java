package org.braidmpi.training;

import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.braidmpi.Braid;
import org.braidmpi.Communicator;
import org.braidmpi.Op;

/**
 * A rank of the small job that mpirun watches to learn which classes a start needs. With an argument it also repeats
 * the everyday calls until they are compiled, so that the JVM can keep their profiles.
 */
public final class TrainingJob {
    private static final int ROUNDS = 30_000;

    private TrainingJob() {}

    public static void main(String[] arguments) throws MPIException {
        try (Braid job = Braid.start()) {
            dialectCalls(arguments.length);
            typedCalls(job.world(), arguments.length);
        }
    }

    private static void typedCalls(Communicator world, int repeats) {
        int other = 1 - world.rank();
        double[] out = new double[96];
        double[] in = new double[out.length];
        double[] one = {1};
        for (int round = 0; round <= ROUNDS * repeats; round++) {
            world.send(out, other, 0);
            org.braidmpi.Request.awaitAll(List.of(
                    world.nonblocking().receiveInto(in, other, 1),
                    world.nonblocking().send(out, other, 1)));
            world.receiveInto(in, other, 0);
            world.allReduceInto(one, in, Op.SUM);
            world.broadcastInto(out, 0);
        }
        world.allReduce(one[0], Op.SUM);
        world.allGather(world.sendReceive(world.broadcast(out, 0), other, other));
    }

    private static void dialectCalls(int repeats) throws MPIException {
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
        for (int round = 0; round < ROUNDS * repeats; round++) {
            everydayCalls(out, in, 1 << (round % 9), rank);
        }
        System.out.printf("rank %d has %.1f%n", rank, sum[0]);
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
