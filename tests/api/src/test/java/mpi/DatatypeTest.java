package mpi;

import static mpi.Ranks.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.braidmpi.junit.MpiTest;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.junit.jupiter.api.Test;

class DatatypeTest {
    private static final int[] DIGITS = IntStream.range(0, 40).toArray();

    private static List<Integer> shape(Datatype type) throws MPIException {
        return List.of(type.getSize(), type.getLb(), type.getExtent(), type.getTrueLb(), type.getTrueExtent());
    }

    /** The elements that items of the type pick, as displacements. */
    private static void assertPicks(Datatype type, int count, int... expected) throws MPIException {
        type.commit();
        int[] got = new int[expected.length + 1];
        Status status =
                MPI.COMM_SELF.sendRecv(MPI.slice(DIGITS, 20), count, type, 0, 0, got, got.length, MPI.INT, 0, 0);
        assertArrayEquals(
                expected,
                Arrays.stream(got, 0, status.getCount(MPI.INT))
                        .map(digit -> digit - 20)
                        .toArray());
    }

    @MpiTest(errorsReturn = true)
    void longColumnsOfDoublesArriveInAnotherStride(Intracomm world) throws Exception {
        for (int rows : new int[] {31, 32, 513, 70_001}) {
            int other = 1 - world.getRank();
            double[] out = new double[3 * rows];
            java.util.Arrays.setAll(out, i -> i + 1);
            double[] in = new double[2 * rows];
            Datatype thirds = Datatype.createVector(rows, 1, 3, MPI.DOUBLE);
            Datatype backwards = Datatype.createVector(rows, 1, -2, MPI.DOUBLE);
            thirds.commit();
            backwards.commit();
            world.sendRecv(out, 1, thirds, other, 0, MPI.slice(in, 2 * rows - 1), 1, backwards, other, 0);
            double[] expected = new double[2 * rows];
            java.util.Arrays.setAll(expected, i -> i % 2 == 0 ? 0 : 3 * (rows - 1 - i / 2) + 1);
            assertArrayEquals(expected, in);
        }
    }

    @MpiTest(ranks = 3, errorsReturn = true)
    void aNegativeStrideReachesBackFromASlice(Intracomm world) throws Exception {
        UserFunction sum = new UserFunction() {
            @Override
            public void call(Object in, Object inOut, int count, Datatype type) {
                java.util.Arrays.setAll((int[]) inOut, i -> ((int[]) in)[i] + ((int[]) inOut)[i]);
            }
        };
        for (int n : new int[] {3, 100_000}) {
            Datatype backwards = Datatype.createVector(n, 1, -1, MPI.INT);
            assertEquals(4 * n, world.packSize(1, backwards));
            backwards.commit();
            int[] rising = IntData.ints(n, i -> i);
            for (IntData kind : IntData.values()) {
                Object data = world.getRank() == 0 ? kind.of(rising) : kind.blank(n);
                Object last = slice(slice(data, 1), n - 2);
                world.bcast(last, 1, backwards, 0);
                IntData.assertHolds(rising, data);
                int[] falling = new int[n];
                world.sendRecv(
                        last, 1, backwards, (world.getRank() + 1) % 3, 0, falling, n, MPI.INT, MPI.ANY_SOURCE, 0);
                assertArrayEquals(IntData.ints(n, i -> n - 1 - i), falling);
                world.allReduce(last, 1, backwards, new Op(sum, true));
                IntData.assertHolds(IntData.ints(n, i -> 3 * i), data);
            }
            Object early = MPI.slice(MPI.newIntBuffer(n), n - 2);
            assertError(MPI.ERR_BUFFER, "needs elements " + (1 - n), () -> world.send(early, 1, backwards, 0, 0));
        }
    }

    private static Object slice(Object ints, int offset) {
        if (ints instanceof int[] array) {
            return MPI.slice(array, offset);
        }
        return ints instanceof java.nio.IntBuffer buffer
                ? MPI.slice(buffer, offset)
                : MPI.slice((java.nio.ByteBuffer) ints, Integer.BYTES * offset);
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void predefinedTypesAnswerInBaseElements() throws Exception {
        assertEquals(List.of(1, 0, 1, 0, 1), shape(MPI.DOUBLE));
        assertEquals(List.of(2, 0, 2, 0, 2), shape(MPI.FLOAT_COMPLEX));
        assertEquals(List.of(8, 0, 8, 0, 8), shape(MPI.INT2));
        assertEquals(List.of(6, 0, 8, 0, 8), shape(MPI.SHORT_INT));
        assertEquals(List.of(12, 0, 16, 0, 12), shape(MPI.DOUBLE_INT));
        assertEquals(List.of(1, 0, 1, 0, 1), shape(MPI.PACKED));
        assertTrue(MPI.DATATYPE_NULL.isNull());
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void everyConstructorPicksItsElements() throws Exception {
        assertPicks(Datatype.createContiguous(2, MPI.INT), 2, 0, 1, 2, 3);
        assertPicks(Datatype.createContiguous(0, MPI.INT), 2);
        assertPicks(Datatype.createVector(2, 2, 3, MPI.INT), 2, 0, 1, 3, 4, 5, 6, 8, 9);
        assertPicks(Datatype.createHVector(2, 1, 16, MPI.INT), 2, 0, 4, 5, 9);
        assertPicks(Datatype.createIndexed(new int[] {1, 0, 2}, new int[] {5, 9, 1}, MPI.INT), 1, 5, 1, 2);
        assertPicks(Datatype.createHIndexed(new int[] {1, 2}, new int[] {12, 0}, MPI.INT), 1, 3, 0, 1);
        assertPicks(
                Datatype.createStruct(new int[] {1, 1}, new int[] {8, 0}, new Datatype[] {MPI.INT, MPI.INT}),
                2,
                2,
                0,
                5,
                3);
        assertPicks(Datatype.createResized(MPI.INT, 4, 16), 3, 0, 4, 8);
        int[] sizes = {3, 4};
        assertPicks(
                Datatype.createSubarray(sizes, new int[] {2, 2}, new int[] {1, 1}, MPI.ORDER_C, MPI.INT),
                1,
                5,
                6,
                9,
                10);
        assertPicks(
                Datatype.createSubarray(sizes, new int[] {2, 2}, new int[] {1, 1}, MPI.ORDER_FORTRAN, MPI.INT),
                1,
                4,
                5,
                7,
                8);
        int[] how = {MPI.DISTRIBUTE_BLOCK, MPI.DISTRIBUTE_CYCLIC};
        int[] usual = {MPI.DISTRIBUTE_DFLT_DARG, MPI.DISTRIBUTE_DFLT_DARG};
        assertPicks(
                Datatype.createDarray(4, 1, sizes, how, usual, new int[] {2, 2}, MPI.ORDER_C, MPI.INT), 1, 1, 3, 5, 7);
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void negativeStridesMustStayInsideTheBuffer() throws Exception {
        int[] one = {1};
        int[] shift = {16};
        assertPicks(Datatype.createHIndexed(one, shift, Datatype.createVector(3, 1, -2, MPI.INT)), 1, 4, 2, 0);
        assertPicks(Datatype.createHIndexed(one, shift, Datatype.createResized(MPI.INT, 0, -4)), 3, 4, 3, 2);
        Datatype backwards = Datatype.createVector(2, 1, -1, MPI.INT);
        backwards.commit();
        assertThrows(ArrayIndexOutOfBoundsException.class, () -> MPI.COMM_SELF.send(DIGITS, 1, backwards, 0, 0));
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void boundsFollowTheStandard() throws Exception {
        assertEquals(List.of(1, 1, 4, 0, 1), shape(Datatype.createResized(MPI.INT, 4, 16)));
        assertEquals(List.of(2, 0, 5, 0, 5), shape(Datatype.createHVector(2, 1, 16, MPI.INT)));
        assertEquals(List.of(3, -4, 5, -4, 5), shape(Datatype.createVector(3, 1, -2, MPI.DOUBLE)));
        Datatype[] members = {MPI.DOUBLE, MPI.BYTE};
        assertEquals(
                List.of(9, 0, 16, 0, 9), shape(Datatype.createStruct(new int[] {1, 1}, new int[] {0, 8}, members)));
        Datatype large = Datatype.createContiguous(1 << 30, MPI.DOUBLE);
        assertEquals(1 << 30, large.getSize());
        assertEquals(MPI.UNDEFINED, Datatype.createContiguous(4, large).getSize());
    }

    @Test
    void aLongMessageChangesLayoutOnItsWay() {
        int side = 400;
        Ranks.run(2, world -> {
            double[] matrix = new double[side * side];
            Datatype column = Datatype.createResized(Datatype.createVector(side, 1, side, MPI.DOUBLE), 0, 8);
            Datatype reversedRow = Datatype.createVector(side, 1, -1, MPI.DOUBLE);
            column.commit();
            reversedRow.commit();
            if (world.getRank() == 0) {
                Arrays.setAll(matrix, i -> i);
                world.send(matrix, side, column, 1, 0);
            } else {
                Datatype rows = Datatype.createIndexed(
                        new int[] {side},
                        new int[] {0},
                        Datatype.createHIndexed(new int[] {1}, new int[] {8 * (side - 1)}, reversedRow));
                rows.commit();
                world.recv(matrix, 1, rows, 0, 0);
                assertArrayEquals(
                        IntStream.range(0, side * side)
                                .mapToDouble(i -> (side - 1 - i % side) * side + i / side)
                                .toArray(),
                        matrix);
            }
        });
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void aPartialMessageHasElementsButNoCount() throws Exception {
        Datatype mixed =
                Datatype.createStruct(new int[] {1, 2}, new int[] {0, 8}, new Datatype[] {MPI.INT, MPI.DOUBLE});
        mixed.commit();
        Status status = MPI.COMM_SELF.sendRecv(new byte[32], 32, MPI.BYTE, 0, 0, new byte[48], 2, mixed, 0, 0);
        assertEquals(MPI.UNDEFINED, status.getCount(mixed));
        assertEquals(5, status.getElements(mixed));
        assertEquals(new Count(8), status.getElementsX(MPI.INT2));
        status.setElements(mixed, 6);
        assertEquals(2, status.getCount(mixed));
        assertEquals(MPI.UNDEFINED, status.getElements(MPI.DOUBLE_COMPLEX));
        status.setElementsX(MPI.LONG, new Count(1L << 33));
        assertEquals(1L << 36, status.getElementsX(MPI.BYTE).getCount());
        assertEquals(MPI.UNDEFINED, status.getElements(MPI.BYTE));
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void packedDataHasNoHeaderAndNoGaps(Intracomm world) throws Exception {
        Comm comm = world;
        Datatype odd = Datatype.createVector(3, 1, 2, MPI.INT);
        odd.commit();
        assertEquals(24, comm.packSize(2, odd));
        byte[] packed = new byte[21];
        assertEquals(1, comm.pack(new boolean[] {true}, 1, MPI.BOOLEAN, packed, 0));
        assertEquals(13, comm.pack(DIGITS, 1, odd, packed, 1));
        assertEquals(21, comm.pack(new double[] {2.5}, 1, MPI.DOUBLE, packed, 13));
        int[] ints = new int[3];
        DoubleBuffer doubles = MPI.newDoubleBuffer(1);
        assertEquals(13, comm.unpack(packed, 1, ints, 3, MPI.INT));
        assertEquals(21, comm.unpack(packed, 13, doubles, 1, MPI.DOUBLE));
        assertArrayEquals(new int[] {0, 2, 4}, ints);
        assertEquals(2.5, doubles.get(0));

        assertError(MPI.ERR_TRUNCATE, "outbuf has 21 bytes", () -> comm.pack(DIGITS, 1, odd, packed, 10));
        assertError(MPI.ERR_TRUNCATE, "inbuf has 21 bytes", () -> comm.unpack(packed, 10, ints, 3, MPI.INT));
        assertError(MPI.ERR_ARG, "position is -1", () -> comm.pack(DIGITS, 1, odd, packed, -1));
        assertError(MPI.ERR_BUFFER, "outbuf is null", () -> comm.pack(DIGITS, 1, odd, null, 0));
        assertError(MPI.ERR_COUNT, "count is 1073741824", () -> comm.packSize(1 << 30, odd));
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void namesAndAttributesBelongToTheRank(Intracomm world) throws Exception {
        int rank = world.getRank();
        assertEquals("MPI_INT32_T", MPI.INT.getName());
        assertEquals("MPI_C_DOUBLE_COMPLEX", MPI.DOUBLE_COMPLEX.getName());
        assertEquals("MPI_SHORT_INT", MPI.SHORT_INT.getName());
        int key = Datatype.createKeyval();
        MPI.LONG.setName("long of " + rank);
        MPI.LONG.setAttr(key, rank);
        world.barrier();
        assertEquals("long of " + rank, MPI.LONG.getName());

        Datatype copy = MPI.LONG.dup();
        MPI.LONG.deleteAttr(key);
        assertNull(MPI.LONG.getAttr(key));
        assertEquals(rank, copy.getAttr(key));
        assertEquals("", copy.getName());
        copy.setName("x".repeat(100));
        assertEquals(MPI.MAX_OBJECT_NAME - 1, copy.getName().length());
        Datatype.freeKeyval(key);
        assertError(MPI.ERR_KEYVAL, "keyval", () -> copy.setAttr(MPI.KEYVAL_INVALID, 1));
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void copiesOutliveTheirOriginal() throws Exception {
        Datatype vector = Datatype.createVector(2, 1, 2, MPI.INT);
        Datatype early = vector.dup();
        vector.commit();
        Datatype late = vector.clone();
        assertEquals("vector of INT", late.toString());
        vector.free();
        assertTrue(vector.isNull());
        assertEquals(8, MPI.COMM_SELF.pack(DIGITS, 1, late, new byte[8], 0));
        assertError(MPI.ERR_TYPE, "not committed", () -> MPI.COMM_SELF.send(DIGITS, 1, early, 0, 0));
        try (early;
                vector) {
            assertPicks(early, 1, 0, 2);
        }
        assertTrue(early.isNull());
        MPI.INT.close();
        assertFalse(MPI.INT.isNull());
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void misuseNamesTheArgument() throws Exception {
        int[] one = {1};
        Datatype freed = MPI.INT.dup();
        freed.free();
        assertError(MPI.ERR_COUNT, "count is -1", () -> Datatype.createContiguous(-1, MPI.INT));
        assertError(MPI.ERR_ARG, "blockLength is -2", () -> Datatype.createVector(1, -2, 1, MPI.INT));
        assertError(MPI.ERR_ARG, "blockLengths[0] is -1", () -> Datatype.createIndexed(new int[] {-1}, one, MPI.INT));
        assertError(MPI.ERR_ARG, "displacements has 1", () -> Datatype.createHIndexed(new int[2], one, MPI.INT));
        assertError(MPI.ERR_ARG, "blockLengths is null", () -> Datatype.createStruct(null, one, new Datatype[1]));
        assertError(MPI.ERR_ARG, "types has 0", () -> Datatype.createStruct(one, one, new Datatype[0]));
        assertError(MPI.ERR_TYPE, "types[0] is null", () -> Datatype.createStruct(one, one, new Datatype[1]));
        assertError(
                MPI.ERR_TYPE, "oldType is MPI.DATATYPE_NULL", () -> Datatype.createResized(MPI.DATATYPE_NULL, 0, 1));
        assertError(MPI.ERR_ARG, "starts[0] is 1", () -> Datatype.createSubarray(one, one, one, MPI.ORDER_C, MPI.INT));
        assertError(MPI.ERR_ARG, "order is 7", () -> Datatype.createSubarray(one, one, new int[1], 7, MPI.INT));
        assertError(
                MPI.ERR_ARG,
                "grid is [1]",
                () -> Datatype.createDarray(2, 0, one, one, one, one, MPI.ORDER_C, MPI.INT));
        assertError(MPI.ERR_TYPE, "freed", freed::commit);
        assertError(MPI.ERR_TYPE, "freed", freed::free);
        assertError(MPI.ERR_TYPE, "type is a freed", () -> MPI.COMM_SELF.send(DIGITS, 1, freed, 0, 0));
        assertError(MPI.ERR_TYPE, "predefined", MPI.INT::free);
        assertError(MPI.ERR_ARG, "name is null", () -> MPI.INT.setName(null));
        assertError(
                MPI.ERR_TYPE,
                "needs a double[]",
                () -> MPI.COMM_SELF.send(new boolean[16], 1, MPI.DOUBLE_COMPLEX, 0, 0));
        assertInstanceOf(
                MPIException.class,
                assertThrows(RuntimeException.class, freed::clone).getCause());
    }

    @Test
    void callsNeedMpiRunning() {
        ThreadRanks.run(1, () -> {
            assertError(0, "before MPI.Init", () -> Datatype.createContiguous(1, MPI.INT));
            assertError(0, "before MPI.Init", () -> File.delete("nothing"));
            MPI.Init(new String[0]);
            Datatype type = Datatype.createContiguous(1, MPI.INT);
            MPI.Finalize();
            assertError(0, "after MPI.Finalize", type::getSize);
            type.close();
        });
    }

    @Test
    void aCountIsAValue() {
        Count count = new Count(3);
        count.setCount(1L << 40);
        assertEquals(1L << 40, count.getCount());
        assertEquals(new Count(1L << 40), count);
        assertNotEquals(new Count(0), count);
        assertEquals(new Count(1L << 40).hashCode(), count.hashCode());
        assertEquals(
                List.of(1, -1), List.of(count.compareTo(new Count(5)), count.compareTo(new Count(Long.MAX_VALUE))));
        assertEquals("1099511627776", count.toString());
    }
}
