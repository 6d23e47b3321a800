package org.braidmpi.system.rdma;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;
import org.braidmpi.testing.Seed;

/** A rank that checks messages of 0 bytes up to its argument, in arrays and direct buffers, and then collectives. */
final class Traffic {
    private final Intracomm world = MPI.COMM_WORLD;
    private final int rank;
    private final int size;

    private Traffic() throws MPIException {
        rank = world.getRank();
        size = world.getSize();
    }

    public static void main(String[] arguments) throws MPIException {
        MPI.Init(arguments);
        Traffic traffic = new Traffic();
        int largest = Integer.parseInt(arguments[0]);
        for (int peer = 0; peer < traffic.size; peer++) {
            traffic.world.sendRecv(new int[1], 1, MPI.INT, peer, 1, new int[1], 1, MPI.INT, peer, 1);
        }
        for (int bytes : new int[] {0, 1, 224, 225, 16_384, 16_385, 65_535, 65_536, (1 << 20) + 3, largest}) {
            traffic.firstToLastAndBack(bytes);
        }
        for (int count : new int[] {1, 50_000}) {
            traffic.moveData(count);
            traffic.reduce(count);
        }
        MPI.Finalize();
    }

    /** Each of the four pairings of array and direct buffer, as the message goes there and back twice. */
    private void firstToLastAndBack(int bytes) throws MPIException {
        if (rank != 0 && rank != size - 1) {
            return;
        }
        byte[] expected = new byte[bytes];
        new SplittableRandom(Seed.VALUE + bytes).nextBytes(expected);
        int other = size - 1 - rank;
        for (int pairing = 0; pairing < 4; pairing++) {
            boolean sending = (rank == 0) == (pairing % 2 == 0);
            boolean direct = sending ? pairing < 2 : pairing % 2 == 0;
            ByteBuffer memory = direct ? ByteBuffer.allocateDirect(bytes) : ByteBuffer.allocate(bytes);
            Object buffer = direct ? memory : memory.array();
            if (sending) {
                memory.put(0, expected);
                world.send(buffer, bytes, MPI.BYTE, other, 0);
            } else {
                Status status = world.recv(buffer, bytes, MPI.BYTE, other, 0);
                assertEquals(bytes, status.getCount(MPI.BYTE));
                assertEquals(-1, memory.mismatch(ByteBuffer.wrap(expected)), bytes + " bytes, pairing " + pairing);
            }
        }
    }

    private static int[] range(int first, int count) {
        return IntStream.range(first, first + count).toArray();
    }

    private void moveData(int count) throws MPIException {
        int[] all = range(0, size * count);
        int[] own = new int[count];
        world.barrier();
        world.scatter(all, count, MPI.INT, own, count, MPI.INT, size - 1);
        assertArrayEquals(range(rank * count, count), own);

        int[] got = new int[all.length];
        world.gather(own, count, MPI.INT, got, count, MPI.INT, 0);
        world.bcast(got, got.length, MPI.INT, 0);
        assertArrayEquals(all, got);

        IntBuffer direct = MPI.newIntBuffer(all.length);
        world.allGather(own, count, MPI.INT, direct, count, MPI.INT);
        assertEquals(IntBuffer.wrap(all), direct);

        world.allToAll(direct, count, MPI.INT, got, count, MPI.INT);
        assertArrayEquals(
                IntStream.range(0, all.length).map(i -> own[i % count]).toArray(), got);
    }

    private void reduce(int count) throws MPIException {
        int[] own = range(rank, count);
        int[] sums = IntStream.range(0, count)
                .map(i -> size * i + size * (size - 1) / 2)
                .toArray();
        int[] got = new int[count];
        world.reduce(own, got, count, MPI.INT, MPI.SUM, 1);
        assertTrue(rank != 1 || Arrays.equals(sums, got));

        world.allReduce(own, got, count, MPI.INT, MPI.SUM);
        assertArrayEquals(sums, got);

        IntBuffer direct = MPI.newIntBuffer(count).put(0, own);
        world.iAllReduce(direct, count, MPI.INT, MPI.SUM).waitFor();
        assertEquals(IntBuffer.wrap(sums), direct);

        world.scan(own, got, count, MPI.INT, MPI.MIN);
        assertArrayEquals(range(0, count), got);

        world.reduceScatterBlock(range(rank, size * count), got, count, MPI.INT, MPI.MAX);
        assertArrayEquals(range(size - 1 + rank * count, count), got);
    }
}
