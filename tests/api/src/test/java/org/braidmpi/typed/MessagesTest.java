package org.braidmpi.typed;

import static org.braidmpi.BraidException.Kind.INVALID_CALL;
import static org.braidmpi.BraidException.Kind.TOO_LONG;
import static org.braidmpi.BraidException.Kind.WRONG_TYPE;
import static org.braidmpi.typed.Errors.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import mpi.MPI;
import org.braidmpi.Communicator;
import org.braidmpi.Op;
import org.braidmpi.Received;
import org.braidmpi.Slice;
import org.braidmpi.Status;
import org.braidmpi.junit.MpiTest;
import org.braidmpi.typed.Samples.Particle;
import org.braidmpi.typed.Samples.Point;

class MessagesTest {
    private static void passEveryValue(Communicator world) {
        int right = (world.rank() + 1) % world.size();
        int left = (world.rank() + world.size() - 1) % world.size();
        List<Object> own = Samples.of(world.rank());
        List<Object> expected = Samples.of(left);
        for (int i = 0; i < own.size(); i++) {
            Samples.assertSame(expected.get(i), world.sendReceive(own.get(i), right, left));
            var sending = world.nonblocking().send(own.get(i), right, i);
            Received<Object> got = world.receive(Object.class, Communicator.ANY_SOURCE);
            Samples.assertSame(expected.get(i), got.value());
            assertEquals(List.of(left, i), List.of(got.source(), got.tag()));
            assertNull(sending.await());
        }
    }

    @MpiTest(ranks = {1, 3})
    void everySortOfValueArrives(Communicator world) {
        passEveryValue(world);
    }

    @MpiTest(ranks = 3, settings = "btl=tcp,self")
    void alsoOverTcp(Communicator world) {
        passEveryValue(world);
    }

    @MpiTest(ranks = 2, settings = "mpi_check=true")
    void alsoUnderCheck(Communicator world) {
        passEveryValue(world);
    }

    @MpiTest(ranks = 2)
    void aReceiveOfTheWrongTypeNamesBothAndLeavesTheMemoryAlone(Communicator world) {
        if (world.rank() == 0) {
            for (Object value : List.of(
                    new double[1 << 16],
                    1.0,
                    Samples.particles(0, 3),
                    "text",
                    new long[2],
                    Samples.particles(0, 3),
                    Samples.particles(0, 3),
                    new double[5],
                    new double[2][3],
                    Samples.particles(0, 3),
                    7)) {
                world.send(value, 1);
            }
            return;
        }
        assertError(
                WRONG_TYPE,
                () -> world.receive(long[].class, 0),
                "rank 1 on",
                "receive: rank 0 sent a double[]",
                "asked for a long[]");
        assertError(WRONG_TYPE, () -> world.receive(int.class, 0), "sent a double with", "asked for an int");
        assertError(WRONG_TYPE, () -> world.receive(Point[].class, 0), "sent a Particle[]", "asked for a Point[]");
        assertError(WRONG_TYPE, () -> world.receive(Point.class, 0), "sent a String", "asked for a Point");
        double[] memory = {1, 2, 3, 4};
        assertError(WRONG_TYPE, () -> world.receiveInto(memory, 0), "sent a long[]", "memory is a double[]");
        assertError(WRONG_TYPE, () -> world.receiveInto(memory, 0), "sent a Particle[]", "memory is a double[]");
        assertError(WRONG_TYPE, () -> world.receiveInto(new Point[3], 0), "sent a Particle[]", "memory is a Point[]");
        assertError(TOO_LONG, () -> world.receiveInto(memory, 0), "sent 5 elements", "room for 4");
        assertArrayEquals(new double[] {1, 2, 3, 4}, memory);
        assertError(WRONG_TYPE, () -> world.receiveInto(new double[3][2], 0), "[2, 3]", "[3, 2]");
        assertError(TOO_LONG, () -> world.receiveInto(new Particle[2], 0), "sent 3 elements");
        assertEquals(7, world.receive(int.class, 0, 0).value());
    }

    @MpiTest(ranks = 1)
    void slicesAreSentAndFilled(Communicator world) {
        double[][] matrix = Samples.matrix(3, 4, 0);
        world.send(Slice.column(matrix, 1), 0);
        assertArrayEquals(
                new double[] {1, 5, 9}, world.receive(double[].class, 0).value());
        world.send(Slice.box(matrix, new int[] {1, 2}, new int[] {3, 4}), 0);
        assertArrayEquals(
                new double[][] {{6, 7}, {10, 11}},
                world.receive(double[][].class, 0).value());
        assertEquals(3, world.sendReceiveInto(Slice.of(Slice.row(matrix, 2), 1, 4), 0, Slice.column(matrix, 0), 0));
        assertArrayEquals(new double[][] {{9, 1, 2, 3}, {10, 5, 6, 7}, {11, 9, 10, 11}}, matrix);
        assertEquals(8, world.sendReceiveInto(Slice.of(matrix, 0, 2), 0, Slice.of(matrix, 1, 3), 0, 5));
        assertArrayEquals(new double[][] {{9, 1, 2, 3}, {9, 1, 2, 3}, {10, 5, 6, 7}}, matrix);

        Particle[] particles = Samples.particles(0, 4);
        assertEquals(2, world.sendReceiveInto(Slice.of(particles, 0, 2), 0, Slice.of(particles, 1, 4), 0));
        assertEquals(
                List.of(0, 0, 1, 3), Arrays.stream(particles).map(Particle::age).toList());

        IntBuffer bigEndian =
                ByteBuffer.allocateDirect(16).asIntBuffer().position(1).limit(3);
        assertEquals(2, world.sendReceiveInto(new int[] {5, 6}, 0, bigEndian, 0));
        assertEquals(IntBuffer.wrap(new int[] {5, 6}), bigEndian);
        assertEquals(IntBuffer.wrap(new int[] {0, 5, 6, 0}), bigEndian.clear());
        ByteBuffer little =
                ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(0, 258);
        assertEquals(258, world.sendReceive(little, 0, 0, 3).getInt(0));
    }

    @MpiTest(ranks = 2, settings = "btl=tcp,self")
    void longBoxesArriveWhereverTheyAreCut(Communicator world) {
        Random random = org.braidmpi.testing.Seed.random();
        int[][][] cube = new int[40][50][60];
        for (int round = 0; round < 10; round++) {
            int[] from = {random.nextInt(10), random.nextInt(10), random.nextInt(10)};
            int[] to = {from[0] + random.nextInt(30), from[1] + random.nextInt(40), from[2] + random.nextInt(50)};
            for (int i = 0; i < 120_000; i++) {
                cube[i / 3000][i / 60 % 50][i % 60] = 2 * i + world.rank();
            }
            Slice box = Slice.box(cube, from, to);
            world.sendReceiveInto(box, 1 - world.rank(), box, 1 - world.rank());
            for (int i = 0; i < 120_000; i++) {
                int[] at = {i / 3000, i / 60 % 50, i % 60};
                boolean inside = at[0] >= from[0]
                        && at[0] < to[0]
                        && at[1] >= from[1]
                        && at[1] < to[1]
                        && at[2] >= from[2]
                        && at[2] < to[2];
                assertEquals(2 * i + (inside ? 1 - world.rank() : world.rank()), cube[at[0]][at[1]][at[2]]);
            }
        }
    }

    @MpiTest(ranks = 1)
    void aProbeAndAStatusTellOfTheMessage(Communicator world) {
        assertEquals(Optional.empty(), world.nonblocking().probe(0, 4));
        world.send(new long[2][3], 0, 4);
        assertEquals(
                6, world.probe(Communicator.ANY_SOURCE, Communicator.ANY_TAG).count());
        assertEquals(4, world.nonblocking().probe(0, 4).orElseThrow().tag());
        Status status = new Status();
        assertEquals(6, world.receiveInto(new long[9], Communicator.ANY_SOURCE, 4, status));
        assertEquals(List.of(0, 4, 6L), List.of(status.source(), status.tag(), status.count()));
        assertEquals("Status[source=0, tag=4, count=6]", status.toString());
        assertEquals(0, world.receiveInto(new long[1], Communicator.NO_RANK, 0));
        assertNull(world.sendReceive("nobody", Communicator.NO_RANK, Communicator.NO_RANK));
    }

    @MpiTest(ranks = 2)
    void numbersPassBetweenTheTwoPackages(Communicator world) throws Exception {
        if (world.rank() == 0) {
            world.send(new double[] {1, 2}, 1, 3);
            assertArrayEquals(new int[] {4, 5}, world.receive(int[].class, 1).value());
            assertEquals(4, world.receive(Integer.class, 1).value());
            assertError(WRONG_TYPE, () -> world.receive(String.class, 1), "8 bytes with the package mpi");
        } else {
            double[] got = new double[2];
            assertEquals(
                    3,
                    world.toIntracomm().recv(got, 2, MPI.DOUBLE, 0, MPI.ANY_TAG).getTag());
            assertArrayEquals(new double[] {1, 2}, got);
            for (int count : new int[] {2, 1, 2}) {
                MPI.COMM_WORLD.send(new int[] {4, 5}, count, MPI.INT, 0, 0);
            }
        }
        assertEquals(3, Communicator.of(MPI.COMM_WORLD.dup()).allReduce(world.rank() + 1, Op.SUM));
    }

    @MpiTest(ranks = 1)
    void badArgumentsAreNamed(Communicator world) {
        double[][] ragged = {{1}, {2, 3}};
        assertError(INVALID_CALL, () -> world.send(1, 7), "rank 0 on", "send: dest is 7, but world has ranks 0 to 0");
        assertError(INVALID_CALL, () -> world.send(1, 0, -3), "tag is -3");
        assertError(INVALID_CALL, () -> world.sendReceive(1, 0, 5), "source is 5");
        assertError(INVALID_CALL, () -> world.send(new Object(), 0), "value cannot be serialized", "java.lang.Object");
        assertError(INVALID_CALL, () -> world.send(Slice.of(new int[3], 2, 4), 0), "[2] to [4]", "3 elements");
        assertError(INVALID_CALL, () -> world.send(Slice.column(ragged, 1), 0), "does not lie within a double[][]");
        assertError(INVALID_CALL, () -> world.receiveInto(ragged, 0), "rows of different lengths");
        assertError(INVALID_CALL, () -> world.receiveInto("text", 0), "memory is a String");
        assertError(INVALID_CALL, () -> world.receiveInto(IntBuffer.allocate(1).asReadOnlyBuffer(), 0), "read-only");
        assertError(WRONG_TYPE, () -> world.send(Slice.of(new byte[8], double.class), 0), "needs a MemorySegment");
        assertError(WRONG_TYPE, () -> world.sendReceive(Slice.of(new int[1], 0, 1), 0, 0), "Into");
        assertError(WRONG_TYPE, () -> world.receive(null, 0), "type is null");
        assertEquals(Optional.empty(), world.nonblocking().probe(0, Communicator.ANY_TAG));
    }

    @MpiTest(ranks = 2)
    void theFormsThatFillMemoryAllocateNothing(Communicator world) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        int other = 1 - world.rank();
        double[] row = new double[8];
        double[] both = new double[16];
        double[][] matrix = new double[8][8];
        Slice column = Slice.column(matrix, 2);
        DoubleBuffer buffer = DoubleBuffer.allocate(8);
        long[] counts = {8, 8};
        Status status = new Status();
        var grid = world.grid(new int[] {2, 1}, new boolean[] {true, true});
        long least = Long.MAX_VALUE;
        for (int block = 0; block < 8; block++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 100; i++) {
                world.send(column, other);
                world.receiveInto(row, other, 0, status);
                world.sendReceiveInto(matrix, other, matrix, other);
                world.allReduceInto(buffer, row, Op.MAX);
                world.broadcastInto(matrix, 0);
                world.allGatherInto(row, both, counts);
                world.allToAllInto(both, both);
                world.reduceScatterInto(both, counts, row, Op.SUM);
                grid.exchangeHalo(matrix, 1);
            }
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
        }
        assertTrue(least < 100 * 8, least + " bytes in 100 rounds");
    }
}
