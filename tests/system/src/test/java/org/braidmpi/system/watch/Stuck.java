package org.braidmpi.system.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import mpi.MPI;
import org.braidmpi.system.harness.Running;

/**
 * A job of four that stands still until rank 0 reads a byte. Rank 1 waits for rank 0 with a message unread and a second
 * receive posted, and ranks 2 and 3 play ping-pong for as long as it lasts.
 */
final class Stuck {
    static final int BALL = 1000;

    private Stuck() {}

    public static void main(String[] arguments) throws Exception {
        MPI.Init(arguments);
        mpi.Comm world = MPI.COMM_WORLD;
        int rank = world.getRank();
        int[] one = new int[1];
        if (rank == 0) {
            world.send(one, 1, MPI.INT, 1, 1);
        }
        world.barrier();
        System.out.println("ready " + rank + " " + ProcessHandle.current().pid());
        if (rank == 0) {
            readInput();
            world.send(one, 1, MPI.INT, 1, 2);
            world.send(one, 1, MPI.INT, 1, 3);
            world.send(one, 1, MPI.INT, 2, 0);
        } else if (rank == 1) {
            mpi.Request later = world.iRecv(new int[1], 1, MPI.INT, 0, 3);
            world.recv(one, 1, MPI.INT, 0, 2);
            later.waitFor();
            world.recv(one, 1, MPI.INT, 0, 1);
        } else {
            play(world, rank);
        }
        MPI.Finalize();
    }

    private static void readInput() throws IOException {
        assertEquals('g', System.in.read());
    }

    private static void play(mpi.Comm world, int rank) throws Exception {
        byte[] ball = new byte[BALL];
        while (ball[0] == 0) {
            if (rank == 2) {
                Thread.sleep(2);
                ball[0] = (byte) (world.iProbe(0, 0) == null ? 0 : 1);
                world.send(ball, BALL, MPI.BYTE, 3, 0);
            } else {
                world.recv(ball, BALL, MPI.BYTE, 2, 0);
            }
        }
        if (rank == 2) {
            world.recv(new int[1], 1, MPI.INT, 0, 0);
        }
    }

    static long pidOf(Running job, int rank) {
        return Long.parseLong(job.awaitLines("ready " + rank + " ", 1).get(0));
    }

    static void release(Running job) throws IOException {
        job.input().write('g');
        job.input().close();
    }
}
