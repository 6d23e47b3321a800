package org.braidmpi.typed;

import static org.braidmpi.BraidException.Kind.INVALID_CALL;
import static org.braidmpi.typed.Errors.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Ranks;
import org.braidmpi.Braid;
import org.braidmpi.Communicator;
import org.braidmpi.Nonblocking;
import org.braidmpi.Op;
import org.braidmpi.Slice;
import org.braidmpi.junit.MpiTest;
import org.junit.jupiter.api.Test;

class ReductionsTest {
    /** Composing these does not commute. */
    record Line(long slope, long offset) {
        Line then(Line next) {
            return new Line(slope * next.slope, offset * next.slope + next.offset);
        }

        static Line ofRanks(int end) {
            return IntStream.range(0, end)
                    .mapToObj(rank -> new Line(10, rank + 1))
                    .reduce(new Line(1, 0), Line::then);
        }
    }

    @MpiTest(ranks = 3, settings = "coll_shm_after=0")
    void thePredefinedOperationsWorkOnEverySortOfNumber(Communicator world) {
        int own = world.rank() + 2;
        assertEquals(9.0, world.allReduce((double) own, Op.SUM));
        assertEquals(24L, world.allReduce((long) own, Op.PRODUCT));
        assertEquals((byte) -1, world.allReduce((byte) (own - 3), Op.MIN));
        assertEquals(4f, world.allReduce((float) own, Op.MAX));
        assertEquals(
                List.of(0, 7, 5),
                List.of(world.allReduce(own, Op.AND), world.allReduce(own, Op.OR), world.allReduce(own, Op.XOR)));
        assertEquals(List.of(false, true), List.of(world.allReduce(own > 2, Op.AND), world.allReduce(own > 3, Op.OR)));
        assertArrayEquals(new boolean[] {true, false}, world.allReduce(new boolean[] {true, own > 2}, Op.AND));
        assertArrayEquals(Samples.matrix(200, 300, 4), world.allReduce(Samples.matrix(200, 300, own), Op.MAX));
        assertEquals(
                IntBuffer.wrap(new int[] {9}),
                world.allReduce(IntBuffer.wrap(new int[] {5, own}).position(1), Op.SUM));
        assertEquals(
                ByteBuffer.wrap(new byte[] {9}), world.allReduce(ByteBuffer.wrap(new byte[] {(byte) own}), Op.SUM));
        double[][] matrix = Samples.matrix(2, 2, own);
        Slice column = Slice.column(matrix, 1);
        world.allReduceInto(column, column, Op.SUM);
        assertArrayEquals(new double[][] {{own, 12}, {own + 2, 18}}, matrix);
        assertEquals(5, Op.SUM.combine(2, 3));
    }

    @MpiTest(
            ranks = {1, 5},
            settings = "coll_shm_after=0")
    void everyReductionKeepsTheOrderOfTheRanks(Communicator world) {
        Nonblocking start = world.nonblocking();
        int rank = world.rank();
        Line own = new Line(10, rank + 1);
        Line all = Line.ofRanks(world.size());
        Op<Line> whole = Line::then;
        for (Op<? super Line> op : List.<Op<? super Line>>of(whole, Op.each(Line.class, Line::then))) {
            assertEquals(
                    List.of(all, all),
                    List.of(world.allReduce(own, op), start.allReduce(own, op).await()));
            assertEquals(rank == 0 ? all : null, world.reduce(own, op, 0));
            assertEquals(rank == 0 ? all : null, start.reduce(own, op, 0).await());
            assertEquals(Line.ofRanks(rank + 1), world.scan(own, op));
            assertEquals(Line.ofRanks(rank + 1), start.scan(own, op).await());
            assertEquals(Line.ofRanks(rank), world.exclusiveScan(own, op, Line.ofRanks(0)));
            assertEquals(
                    Line.ofRanks(rank),
                    start.exclusiveScan(own, op, Line.ofRanks(0)).await());
        }
        Op<Object> each = Op.each(Line.class, Line::then);
        assertEquals(List.of(all, all), world.allReduce(List.of(own, own), each));
        Line[] lines = {own, own};
        world.allReduceInto(lines, lines, each);
        assertArrayEquals(new Line[] {all, all}, lines);
        long[] ones = new long[world.size()];
        Arrays.fill(ones, 1);
        assertEquals(List.of(all), world.reduceScatter(Collections.nCopies(world.size(), own), ones, each));
        assertEquals("01234".substring(0, world.size()), world.allReduce("" + rank, String::concat));
        assertArrayEquals(
                new short[] {(short) (world.size() - 1)},
                world.allReduce(new short[] {(short) rank}, Op.eachLong((a, b) -> b)));
        assertArrayEquals(new double[] {1}, world.allReduce(new double[] {rank + 1}, Op.eachDouble((a, b) -> a)));
    }

    @MpiTest(ranks = 3)
    void reductionsFillMemory(Communicator world) {
        Nonblocking start = world.nonblocking();
        int rank = world.rank();
        long[] own = {rank + 1, 10, 100};
        long[] counts = {2, 0, 1};
        long[][] got = new long[10][3];
        world.allReduceInto(own, got[0], Op.SUM);
        start.allReduceInto(own, got[1], Op.SUM).await();
        world.reduceInto(own, rank == 1 ? got[2] : null, Op.SUM, 1);
        start.reduceInto(own, got[3], Op.SUM, 1).await();
        world.scanInto(own, got[4], Op.MAX);
        start.scanInto(own, got[5], Op.MAX).await();
        world.exclusiveScanInto(own, got[6], Op.MAX);
        start.exclusiveScanInto(own, got[7], Op.MAX).await();
        world.reduceScatterInto(own, counts, got[8], Op.SUM);
        start.reduceScatterInto(own, counts, got[9], Op.SUM).await();
        long[] sum = {6, 30, 300};
        long[] share = new long[][] {{6, 30}, {}, {300}}[rank];
        long[][] expected = {
            sum,
            rank == 1 ? sum : new long[3],
            own,
            rank == 0 ? new long[3] : new long[] {rank, 10, 100},
            Arrays.copyOf(share, 3)
        };
        for (int call = 0; call < got.length; call++) {
            assertArrayEquals(expected[call / 2], got[call], "call " + call);
        }
        assertArrayEquals(share, world.reduceScatter(own, counts, Op.SUM));
        assertArrayEquals(share, start.reduceScatter(own, counts, Op.SUM).await());
        assertArrayEquals(rank == 0 ? sum : null, world.reduce(own, Op.SUM, 0));
        assertEquals(
                2 * counts[rank],
                Arrays.stream(world.reduceScatter(new int[3][2], counts, Op.SUM))
                        .flatMapToInt(Arrays::stream)
                        .count());
    }

    @MpiTest(ranks = 2)
    void halvesAreRoundedToTheNearestEven(Communicator world) {
        // 1 + 2; 2048 + 1 and 2050 + 1, which are ties; the greatest twice; the least twice; -1 + 1.
        short[][] float16 = {
            {0x3c00, 0x6800, 0x6801, 0x7bff, 1, (short) 0xbc00}, {0x4000, 0x3c00, 0x3c00, 0x7bff, 1, 0x3c00}
        };
        short[] own = float16[world.rank()];
        assertArrayEquals(new short[] {0x4200, 0x6800, 0x6802, 0x7c00, 2, 0}, world.allReduce(own, Op.float16(Op.SUM)));
        assertEquals((short) 0xbc00, world.allReduce(own[5], Op.float16(Op.MIN)));
        assertEquals((short) 0x3c00, world.allReduce(own[5], Op.float16(Op.MAX)));
        // 1.5 and 3; 256 and 1; 258 and 1.
        short[] bfloat16 = new short[][] {{0x3fc0, 0x4380, 0x4381}, {0x4040, 0x3f80, 0x3f80}}[world.rank()];
        assertArrayEquals(new short[] {0x4090, 0x4380, 0x4382}, world.allReduce(bfloat16, Op.bfloat16(Op.SUM)));
        assertArrayEquals(new short[] {0x4090, 0x4380, 0x4381}, world.allReduce(bfloat16, Op.bfloat16(Op.PRODUCT)));
    }

    @MpiTest(ranks = 1)
    void anOperationThatDoesNotFitIsNamed(Communicator world) {
        assertError(INVALID_CALL, () -> world.allReduce("a", Op.SUM), "op is Op.SUM", "a String");
        assertError(INVALID_CALL, () -> world.allReduce(new Line(1, 1), Op.MAX), "Op.MAX", "a Line");
        assertError(INVALID_CALL, () -> world.allReduce(1.0, Op.XOR), "Op.XOR", "double");
        assertError(INVALID_CALL, () -> world.allReduce(1f, Op.float16(Op.SUM)), "Op.float16(Op.SUM)", "float");
        assertError(INVALID_CALL, () -> world.allReduce(1, null), "op is null");
        assertError(INVALID_CALL, () -> world.allReduceInto(new int[1], new int[1], (a, b) -> a), "Op.eachDouble");
        assertError(INVALID_CALL, () -> Op.float16(Op.AND), "must be SUM");
    }

    @Test
    void aFunctionThatThrowsInMidReductionEndsTheJob() {
        Throwable ended = assertThrows(
                Throwable.class,
                () -> Ranks.run(2, unused -> Braid.start().world().allReduce(1L, Op.eachLong((a, b) -> a / (a - b)))));
        assertTrue(ended.getMessage().contains("Op.eachLong threw java.lang.ArithmeticException"), ended.getMessage());
    }
}
