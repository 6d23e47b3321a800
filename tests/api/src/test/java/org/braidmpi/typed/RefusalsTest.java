package org.braidmpi.typed;

import static org.braidmpi.typed.Errors.assertError;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.braidmpi.BraidException;
import org.braidmpi.BraidException.Kind;
import org.braidmpi.Communicator;
import org.braidmpi.Op;
import org.braidmpi.Slice;
import org.braidmpi.junit.MpiTest;

/** A call that goes wrong at one rank leaves no other waiting, and no later call with its data. */
class RefusalsTest {
    private static void refusedAt(int rank, Communicator world, Runnable call) {
        if (world.rank() == rank) {
            assertThrows(BraidException.class, call::run);
        } else {
            call.run();
        }
    }

    @MpiTest(ranks = 2)
    void aRankThatRefusesItsMemoryStaysInStep(Communicator world) {
        int[] old = {1};
        refusedAt(0, world, () -> world.gatherInto(old, new int[1], 0));
        refusedAt(0, world, () -> world.gatherInto(new String[] {"old"}, new int[2], 0));
        refusedAt(0, world, () -> world.reduceInto(old, new long[1], Op.SUM, 0));
        refusedAt(1, world, () -> world.broadcastInto(IntBuffer.wrap(old).asReadOnlyBuffer(), 0));
        int[] gathered = new int[2];
        int[] sum = {7};
        world.gatherInto(sum, gathered, 0);
        world.reduceInto(sum, sum, Op.SUM, 0);
        world.broadcastInto(sum, 0);
        assertEquals(List.of(14, world.rank() == 0 ? 7 : 0), List.of(sum[0], gathered[1]));
    }

    @MpiTest(ranks = 2)
    void aLambdaThatThrowsFailsTheCallEverywhere(Communicator world) {
        RuntimeException thrown = assertThrows(
                RuntimeException.class, () -> world.allReduce(Integer.MAX_VALUE, (a, b) -> Math.addExact(a, b)));
        assertTrue(thrown.toString().contains("integer overflow"), thrown.toString());
        assertEquals("next", world.broadcast("next", 0));
    }

    @MpiTest(ranks = 1)
    void memoryOfAnotherShapeIsRefused(Communicator world) {
        assertError(Kind.INVALID_CALL, () -> world.allReduceInto(new int[3][4], new int[3][5], Op.SUM), "[3, 5]");
        assertError(Kind.INVALID_CALL, () -> world.scatterInto(new int[2], new int[3], 0), "share has 2");
        int[] all = new int[2];
        assertError(
                Kind.INVALID_CALL,
                () -> world.reduceScatterInto(all, new long[] {2}, Slice.of(all, 0, 2), Op.SUM),
                "a part");
    }

    @MpiTest(ranks = 2)
    void rowsThatTwoArraysShareAreSentBeforeTheyAreFilled(Communicator world) {
        int[][] rows = new int[4][1 << 18];
        Arrays.setAll(rows, row -> IntStream.range(0, 1 << 18).map(i -> row).toArray());
        int other = 1 - world.rank();
        world.sendReceiveInto(Arrays.copyOfRange(rows, 0, 3), other, Arrays.copyOfRange(rows, 1, 4), other);
        assertEquals(
                List.of(0, 0, 1, 2),
                Arrays.stream(rows).map(row -> row[row.length - 1]).toList());
    }
}
