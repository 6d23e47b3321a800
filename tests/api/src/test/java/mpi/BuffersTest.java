package mpi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.braidmpi.junit.MpiTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever a buffer is a view of, and in whichever byte order, a call moves the values that the program sees. */
class BuffersTest {
    private static final ByteOrder OTHER_ORDER =
            ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;

    @TempDir
    Path folder;

    private interface Exchange {
        void run(Object out, Object in, int count) throws MPIException;
    }

    private static IntBuffer swapped(int... values) {
        return ByteBuffer.allocateDirect(4 * values.length)
                .order(OTHER_ORDER)
                .asIntBuffer()
                .put(0, values);
    }

    private static int[] valuesOf(IntBuffer buffer, int first, int count) {
        int[] values = new int[count];
        buffer.get(first, values);
        return values;
    }

    private static void startOnce(Prequest request) throws MPIException {
        request.start();
        request.waitFor();
        request.free();
    }

    /** Each call gives the same result within one buffer as between two. */
    @MpiTest(ranks = {1, 3})
    void overlappingMemoryIsSentFromACopy(Intracomm world) throws MPIException {
        int size = world.getSize();
        int next = (world.getRank() + 1) % size;
        int previous = (world.getRank() + size - 1) % size;
        Datatype type = MPI.INT;
        List<Exchange> calls = List.of(
                (out, in, n) -> world.sendRecv(out, n, type, next, 0, in, n, type, previous, 0),
                (out, in, n) -> world.allToAll(out, n, type, in, n, type),
                (out, in, n) -> world.iAllToAll(out, n, type, in, n, type).waitFor(),
                (out, in, n) -> startOnce(world.allToAllInit(out, n, type, in, n, type)),
                (out, in, n) -> world.allGather(out, n, type, in, n, type),
                (out, in, n) -> world.gather(out, n, type, in, n, type, 0),
                (out, in, n) -> world.scatter(out, n, type, in, n, type, 0),
                (out, in, n) -> world.reduce(out, in, n, type, MPI.SUM, 0),
                (out, in, n) -> world.allReduce(out, in, n, type, MPI.SUM),
                (out, in, n) -> startOnce(world.allReduceInit(out, in, n, type, MPI.SUM)),
                (out, in, n) -> world.reduceScatterBlock(out, in, n, type, MPI.SUM),
                (out, in, n) -> world.scan(out, in, n, type, MPI.SUM),
                (out, in, n) -> Comm.reduceLocal(out, in, n, type, MPI.SUM));
        for (int count : new int[] {3, 40_000}) {
            int length = size * count + 2;
            int[] start =
                    IntStream.range(0, length).map(i -> next * 1_000_000 + i).toArray();
            for (IntBuffer memory : List.of(IntBuffer.allocate(length), MPI.newIntBuffer(length), swapped(start))) {
                for (Exchange call : calls) {
                    for (int shift = 0; shift <= 2; shift++) {
                        int[] expected = start.clone();
                        call.run(MPI.slice(start, 1), MPI.slice(expected, shift), count);
                        memory.put(0, start);
                        call.run(memory.slice(1, length - 1), MPI.slice(memory, shift), count);
                        assertArrayEquals(
                                expected, valuesOf(memory, 0, length), memory + ", call " + calls.indexOf(call));
                    }
                }
            }
        }
    }

    @MpiTest(ranks = 2)
    void aPersistentCallCopiesAnewAtEachStart(Intracomm world) throws MPIException {
        int[] data = {1, 2, 0};
        Prequest sum = world.allReduceInit(data, MPI.slice(data, 1), 2, MPI.INT, MPI.SUM);
        for (int[] expected : new int[][] {{1, 2, 4}, {1, 2, 4}}) {
            sum.start();
            sum.waitFor();
            assertArrayEquals(expected, data);
        }
        data[0] = 5;
        startOnce(sum);
        assertArrayEquals(new int[] {5, 10, 4}, data);
    }

    @MpiTest(ranks = 3, errorsReturn = true)
    void aTypedBufferOfTheOtherOrderMovesAndReducesByValue(Intracomm world) throws MPIException {
        IntBuffer sum = swapped(200, -1);
        world.allReduce(sum, 2, MPI.INT, MPI.SUM);
        assertArrayEquals(new int[] {600, -3}, valuesOf(sum, 0, 2));
        int[] plain = new int[2];
        MPI.COMM_SELF.sendRecv(sum, 2, MPI.INT, 0, 0, plain, 2, MPI.INT, 0, 0);
        assertArrayEquals(new int[] {600, -3}, plain);

        IntBuffer memory = swapped(200, 0);
        try (Win win = new Win(memory, 2, 1, MPI.INFO_NULL, world)) {
            win.fence(0);
            win.accumulate(swapped(200), 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.SUM);
            win.put(new int[] {258}, 1, MPI.INT, world.getRank(), 1, 1, MPI.INT);
            win.fence(0);
        }
        assertArrayEquals(new int[] {world.getRank() == 0 ? 800 : 200, 258}, valuesOf(memory, 0, 2));
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void arithmeticOnAByteBufferOfTheOtherOrderIsRefused(Intracomm world) throws MPIException {
        String cure = "order(ByteOrder.nativeOrder())";
        ByteBuffer bytes = ByteBuffer.allocateDirect(8).order(OTHER_ORDER).putInt(0, 200);
        Ranks.assertError(MPI.ERR_BUFFER, cure, () -> world.allReduce(bytes, 1, MPI.INT, MPI.SUM));
        Ranks.assertError(MPI.ERR_BUFFER, cure, () -> world.scan(new int[1], bytes, 1, MPI.INT, MPI.MAX));
        Ranks.assertError(MPI.ERR_BUFFER, cure, () -> Comm.reduceLocal(bytes, new int[1], 1, MPI.INT, MPI.SUM));
        try (Win win = Win.allocate(8, 1, MPI.INFO_NULL, world)) {
            win.setErrhandler(MPI.ERRORS_RETURN);
            win.fence(0);
            Ranks.assertError(MPI.ERR_BUFFER, cure, () -> win.accumulate(bytes, 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.SUM));
            win.fence(0);
        }
        // Neither moving nor adding single bytes depends on the order.
        world.bcast(bytes, 1, MPI.INT, 0);
        assertEquals(200, bytes.getInt(0));
        world.allReduce(bytes.put(7, (byte) 3), 8, MPI.BYTE, MPI.SUM);
        assertEquals(6, bytes.get(7));
    }

    @MpiTest(ranks = 1)
    void aFileHoldsABuffersBytesAsTheyLie(Intracomm world) throws Exception {
        Path path = folder.resolve("data");
        try (File file = new File(world, path.toString(), MPI.MODE_CREATE | MPI.MODE_RDWR)) {
            file.writeAt(0, swapped(258, 7), 2, MPI.INT);
            file.writeAtAll(8, swapped(9), 1, MPI.INT);
            IntBuffer back = swapped(0, 0, 0);
            file.iReadAt(0, back, 3, MPI.INT).waitFor();
            assertArrayEquals(new int[] {258, 7, 9}, valuesOf(back, 0, 3));
            file.iWrite(new int[] {5}, 1, MPI.INT).waitFor();
            int[] array = new int[1];
            file.iReadAt(0, array, 1, MPI.INT).waitFor();
            assertEquals(5, array[0]);
        }
        assertEquals(
                7, ByteBuffer.wrap(Files.readAllBytes(path)).order(OTHER_ORDER).getInt(4));
    }

    @MpiTest(ranks = 1)
    void nonblockingFileCallsTakeArrays(Intracomm world) throws MPIException {
        try (File file = new File(world, folder.resolve("data").toString(), MPI.MODE_CREATE | MPI.MODE_RDWR)) {
            file.iWriteAll(new int[] {0, 2}, 2, MPI.INT).waitFor();
            file.iWriteShared(new int[] {1}, 1, MPI.INT).waitFor();
            file.iWriteAtAll(8, new int[] {3}, 1, MPI.INT).waitFor();
            file.seek(0, MPI.SEEK_SET);
            int[][] got = new int[4][1];
            file.iRead(got[0], 1, MPI.INT).waitFor();
            file.iReadAll(got[1], 1, MPI.INT).waitFor();
            file.iReadShared(got[2], 1, MPI.INT).waitFor();
            file.iReadAtAll(8, got[3], 1, MPI.INT).waitFor();
            assertArrayEquals(new int[][] {{1}, {2}, {2}, {3}}, got);
        }
    }

    @MpiTest(ranks = 1)
    void aTypeReachesBackFromASliceWhateverTheLimitOfItsParent(Intracomm world) throws MPIException {
        Datatype backwards = Datatype.createVector(4, 1, -1, MPI.INT);
        backwards.commit();
        for (IntBuffer parent : List.of(MPI.newIntBuffer(4), IntBuffer.allocate(4), swapped(0, 0, 0, 0))) {
            IntBuffer last = MPI.slice(parent.put(new int[] {0, 1, 2, 3}), 3);
            parent.limit(0);
            int[] got = new int[4];
            world.sendRecv(last, 1, backwards, 0, 0, got, 4, MPI.INT, 0, 0);
            assertArrayEquals(new int[] {3, 2, 1, 0}, got);
        }
    }

    @Test
    void threadsMaySliceOneBuffer() {
        IntBuffer shared = MPI.newIntBuffer(64).put(0, IntStream.range(0, 64).toArray());
        assertTrue(IntStream.range(0, 200_000)
                .parallel()
                .allMatch(i -> MPI.slice(shared, i % 64).get(0) == i % 64));
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void whatOpenMpiAcceptsIsAccepted(Intracomm world) throws MPIException {
        int other = 1 - world.getRank();
        int[] got = new int[2];
        world.bSend(new int[] {11, 22}, 8, MPI.BYTE, other, 0);
        assertEquals(8, world.recv(got, 8, MPI.BYTE, other, 0).getCount(MPI.BYTE));
        assertArrayEquals(new int[] {11, 22}, got);

        IntBuffer memory = MPI.newIntBuffer(1).put(0, 42);
        try (Win win = new Win(memory, 100, 1, MPI.INFO_NULL, world)) {
            win.setErrhandler(MPI.ERRORS_RETURN);
            win.lockAll(0);
            win.get(got, 1, MPI.INT, other, 0, 1, MPI.INT);
            Ranks.assertError(MPI.ERR_RMA_RANGE, "", () -> win.get(new int[1], 1, MPI.INT, other, 1, 1, MPI.INT));
            win.fetchAndOp(null, null, MPI.INT, MPI.PROC_NULL, 0, MPI.SUM);
            win.unlockAll();
        }
        assertEquals(42, got[0]);
    }
}
