package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.List;
import java.util.stream.IntStream;
import mpi.MPI;
import org.braidmpi.testing.Seed;

/** The one program that runs under every launcher. Each rank passes a long message round a ring and checks it. */
public final class ClusterProgram {
    /** What is reported if ranks 0 and 1 share a host, and rank 2 is on another. */
    static final String[] TRANSPORTS_OF_RANK_1 = {"uses sm to rank 0", "uses tcp to rank 2"};

    private static final int LENGTH = 300_000;

    private ClusterProgram() {}

    public static void main(String[] arguments) throws Exception {
        MPI.Init(arguments);
        int rank = MPI.COMM_WORLD.getRank();
        int size = MPI.COMM_WORLD.getSize();
        int before = (rank + size - 1) % size;
        byte[] received = new byte[LENGTH];
        for (int turn = 0; turn < 2; turn++) {
            if ((rank == 0) == (turn == 0)) {
                MPI.COMM_WORLD.send(messageOf(rank), LENGTH, MPI.BYTE, (rank + 1) % size, 0);
            } else {
                MPI.COMM_WORLD.recv(received, LENGTH, MPI.BYTE, before, 0);
            }
        }
        assertArrayEquals(messageOf(before), received);
        int[] sum = {rank + 1};
        MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
        System.out.println("rank " + rank + " of " + size + " on " + MPI.getProcessorName() + " has " + sum[0]);
        MPI.Finalize();
    }

    /** The sorted output of a job whose ranks are on these hosts. */
    static List<String> expected(String... hosts) {
        int size = hosts.length;
        return IntStream.range(0, size)
                .mapToObj(
                        rank -> "rank " + rank + " of " + size + " on " + hosts[rank] + " has " + size * (size + 1) / 2)
                .sorted()
                .toList();
    }

    private static byte[] messageOf(int rank) {
        byte[] message = new byte[LENGTH];
        Seed.random(rank).nextBytes(message);
        return message;
    }
}
