package org.braidmpi.typed;

import static org.braidmpi.BraidException.Kind.INVALID_CALL;
import static org.braidmpi.BraidException.Kind.REVOKED;
import static org.braidmpi.typed.Errors.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import mpi.CartComm;
import mpi.MPI;
import mpi.Ranks;
import org.braidmpi.Braid;
import org.braidmpi.Communicator;
import org.braidmpi.Grid;
import org.braidmpi.Op;
import org.braidmpi.junit.MpiTest;
import org.junit.jupiter.api.Test;

class CommunicatorsTest {
    @MpiTest(ranks = 4)
    void newCommunicatorsHaveTheirOwnRanksAndMessages(Communicator world) {
        Communicator copy = world.duplicate();
        try (copy;
                Communicator half = world.split(world.rank() % 2, -world.rank());
                Communicator host = world.splitByHost()) {
            assertEquals(List.of(world.rank() % 2 + 2, world.rank() % 2), half.allGather(world.rank()));
            assertEquals(4, host.size());
            copy.send("apart", copy.rank());
            assertEquals(Optional.empty(), world.nonblocking().probe(world.rank(), 0));
            assertEquals("apart", copy.receive(String.class, copy.rank()).value());
        }
        assertError(INVALID_CALL, copy::barrier, "has been closed");
        assertError(INVALID_CALL, () -> world.split(-1, 0), "color is -1");
        assertEquals("rank " + world.rank() + " of 4 in world", world.toString());
    }

    @MpiTest(ranks = {1, 6})
    void aHaloIsFilledWithItsCorners(Communicator world) throws Exception {
        try (Grid grid = world.grid(new int[] {0, 0}, new boolean[] {true, false})) {
            int[] shape = grid.shape();
            int[] at = grid.coordinates();
            assertEquals(world.rank(), grid.rankAt(at));
            assertEquals(grid.rankAt(at[0] - 1, at[1]), grid.neighbor(0, -1));
            assertArrayEquals(at, ((CartComm) grid.toIntracomm()).getCoords(world.rank()));
            int[][][] tile = new int[7][8][2];
            int[][][] expected = new int[7][8][2];
            for (int i = 0; i < 7; i++) {
                for (int j = 0; j < 8; j++) {
                    int column = 4 * at[1] + j - 2;
                    boolean exists = column >= 0 && column < 4 * shape[1];
                    expected[i][j][1] = exists ? 100 * Math.floorMod(3 * at[0] + i - 2, 3 * shape[0]) + column + 1 : 0;
                    tile[i][j][1] = i >= 2 && i < 5 && j >= 2 && j < 6 ? expected[i][j][1] : 0;
                }
            }
            grid.exchangeHalo(tile, 2);
            assertArrayEquals(expected, tile);
            assertError(INVALID_CALL, () -> grid.exchangeHalo(tile, 3), "width is 3");
            assertError(INVALID_CALL, () -> grid.exchangeHalo(new int[9], 1), "array is an int[]");
        }
        assertError(INVALID_CALL, () -> world.grid(new int[] {4, 0}, new boolean[2]), "shape is [4, 0]");
    }

    @MpiTest(ranks = 3)
    void neighboursExchangeValues(Communicator world) {
        Grid line = world.grid(new int[] {3}, new boolean[] {false});
        int rank = line.rank();
        List<String> names = Arrays.asList(rank == 0 ? null : "r" + (rank - 1), rank == 2 ? null : "r" + (rank + 1));
        assertEquals(names, line.neighborAllGather("r" + rank));
        assertEquals(names, line.nonblocking().neighborAllGather("r" + rank).await());
        List<Integer> from = Arrays.asList(rank == 0 ? null : 10 * rank - 9, rank == 2 ? null : 10 * rank + 10);
        assertEquals(from, line.neighborAllToAll(List.of(10 * rank, 10 * rank + 1)));
        assertEquals(
                from,
                line.nonblocking()
                        .neighborAllToAll(List.of(10 * rank, 10 * rank + 1))
                        .await());
        int[][] got = new int[4][2];
        int[] own = {rank + 1, rank + 1};
        line.neighborAllGatherInto(new int[] {rank + 1}, got[0]);
        line.nonblocking().neighborAllGatherInto(new int[] {rank + 1}, got[1]).await();
        line.neighborAllToAllInto(own, got[2]);
        line.nonblocking().neighborAllToAllInto(own, got[3]).await();
        for (int[] each : got) {
            assertArrayEquals(new int[] {rank, rank == 2 ? 0 : rank + 2}, each);
        }
        String[] texts = new String[2];
        line.neighborAllGatherInto(new String[] {"r" + rank}, texts);
        assertEquals(names, Arrays.asList(texts));
    }

    @MpiTest(ranks = 3)
    void aRevokedCommunicatorStillAgreesAndShrinks(Communicator world) {
        Grid grid = world.grid(new int[] {3}, new boolean[] {true});
        assertTrue(grid.agree(true));
        if (grid.rank() == 0) {
            grid.revoke();
        }
        assertError(REVOKED, () -> {
            while (true) {
                grid.exchangeHalo(new int[3], 1);
            }
        });
        assertError(REVOKED, () -> grid.nonblocking().allGather("x").await());
        assertTrue(grid.isRevoked());
        assertFalse(grid.nonblocking().agree(grid.rank() > 0).await());
        assertEquals(0, grid.failedRanks().length + grid.acknowledgeFailures().length);
        assertEquals(3, grid.shrink().allReduce(1, Op.SUM));
        assertEquals(3, grid.nonblocking().shrink().await().allReduce(1, Op.SUM));
        Communicator plain = world.duplicate();
        plain.revoke();
        assertTrue(plain.isRevoked());
    }

    @Test
    void aJobThatRunsAlreadyIsUsedAndLeftRunning() {
        Throwable ended = assertThrows(
                Throwable.class,
                () -> Ranks.run(2, unused -> {
                    try (Braid job = Braid.start()) {
                        assertEquals(MPI.getProcessorName(), job.hostName());
                    }
                    assertEquals(2, MPI.COMM_WORLD.allReduce(1, MPI.SUM));
                    Braid.start().abort(3, "enough");
                }));
        assertTrue(ended.getMessage().contains("enough"), ended::toString);
    }

    @MpiTest(ranks = 5, errorsReturn = true)
    void anIntercommunicatorSplitsByColour(mpi.Intracomm world) throws Exception {
        int rank = world.getRank();
        mpi.Intracomm side = world.split(rank < 2 ? 0 : 1, 0);
        mpi.Intercomm both = world.createIntercomm(side, 0, rank < 2 ? 2 : 0, 0);
        mpi.Intercomm part = both.split(new int[] {0, 1, 0, 0, 2}[rank], -rank);
        assertEquals(rank == 1 || rank == 4, part.isNull());
        if (!part.isNull()) {
            int[] others = new int[part.getRemoteSize()];
            part.allGather(new int[] {rank}, 1, MPI.INT, others, 1, MPI.INT);
            assertArrayEquals(rank == 0 ? new int[] {3, 2} : new int[] {0}, others);
        }
    }
}
