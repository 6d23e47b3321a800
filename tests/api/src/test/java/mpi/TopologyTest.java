package mpi;

import static mpi.Ranks.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import org.braidmpi.junit.MpiTest;
import org.braidmpi.runtime.comm.Rank;

class TopologyTest {
    @MpiTest(ranks = 7, errorsReturn = true)
    void grids(Intracomm world) throws Exception {
        int me = world.getRank();
        CartComm made = world.createCart(new int[] {2, 3}, new boolean[] {false, true}, true);
        assertEquals(me == 6, made.isNull());
        if (me == 6) {
            return;
        }
        for (CartComm grid : List.of(made, made.dup(), made.iDup(), made.clone(), made.dupWithInfo(MPI.INFO_NULL))) {
            assertEquals(MPI.CART, grid.getTopology());
            CartParms shape = grid.getTopo();
            assertEquals(
                    List.of(2, 3, true, me / 3),
                    List.of(shape.getDimCount(), shape.getDim(1), shape.getPeriod(1), shape.getCoord(0)));
        }
        assertArrayEquals(new int[] {1, 1}, made.getCoords(4));
        assertEquals(5, made.getRank(new int[] {1, -1}));
        assertError(MPI.ERR_ARG, "coords[0] is 2", () -> made.getRank(new int[] {2, 0}));
        assertEquals(me < 3 ? MPI.PROC_NULL : me - 3, made.shift(0, 1).getRankSource());
        assertEquals(me / 3 * 3 + (me + 1) % 3, made.shift(1, 4).getRankDest());
        assertArrayEquals(
                new int[] {me % 3, me % 3 + 3},
                made.sub(new boolean[] {true, false}).allGather(me));
        assertEquals(0, made.sub(new boolean[2]).getTopo().getDimCount());
        assertEquals(me < 4 ? me : MPI.UNDEFINED, made.map(new int[] {4}, new boolean[1]));
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void dimensionsAreAsEvenAsCanBe(Intracomm world) throws Exception {
        assertArrayEquals(new int[] {6}, dims(6, 0));
        assertArrayEquals(new int[] {2, 3}, dims(6, 2, 0));
        assertArrayEquals(new int[] {1, 6}, dims(6, 0, 6));
        assertArrayEquals(new int[] {9, 8}, dims(72, 0, 0));
        assertArrayEquals(new int[] {7, 1}, dims(7, 0, 0));
        assertArrayEquals(new int[] {2, 3, 1}, dims(6, 0, 3, 0));
        assertArrayEquals(new int[] {4, 2, 2}, dims(16, 0, 0, 0));
        assertArrayEquals(new int[] {10, 10, 10, 10}, dims(10_000, 0, 0, 0, 0));
        assertError(MPI.ERR_DIMS, "[0, 3]", () -> dims(7, 0, 3));
        assertEquals(MPI.UNDEFINED, world.getTopology());
        assertError(MPI.ERR_TOPOLOGY, "no topology", () -> world.neighborAllGather(null, 0, MPI.INT, null, 0, MPI.INT));
    }

    private static int[] dims(int nodes, int... dims) throws MPIException {
        CartComm.createDims(nodes, dims);
        return dims;
    }

    @MpiTest(ranks = 3, errorsReturn = true)
    void graphs(Intracomm world) throws Exception {
        int[] index = {2, 3, 4};
        int[] edges = {2, 1, 0, 0};
        GraphComm star = world.createGraph(index, edges, false);
        for (GraphComm graph : List.of(star, star.dup(), star.iDup(), star.clone(), star.dupWithInfo(MPI.INFO_NULL))) {
            GraphParms parms = graph.getDims();
            assertEquals(
                    List.of(MPI.GRAPH, 3, 3, 4, 2),
                    List.of(
                            graph.getTopology(),
                            parms.getIndexCount(),
                            parms.getIndex(1),
                            parms.getEdgeCount(),
                            parms.getEdge(0)));
        }
        int[] in = new int[star.getNeighbors(world.getRank()).length];
        star.neighborAllGather(new int[] {world.getRank()}, 1, MPI.INT, in, 1, MPI.INT);
        assertArrayEquals(world.getRank() == 0 ? new int[] {2, 1} : new int[] {0}, in);
        assertEquals(world.getRank(), star.map(index, edges));
        assertError(MPI.ERR_TOPOLOGY, "distributed", star::getDistGraphNeighbors);
    }

    @MpiTest(ranks = 1, errorsReturn = true)
    void aRefusedGraphLeavesNoCommunicator(Intracomm world) throws Exception {
        Rank rank = world.resolve("test").rank();
        long nextContext = rank.newContext() + Rank.CONTEXT_STEP;
        assertError(
                MPI.ERR_ARG,
                "sources[0] is 1",
                () -> world.createDistGraphAdjacent(new int[] {1}, new int[0], MPI.INFO_NULL, false));
        assertNull(rank.communicatorTable().find(nextContext));
    }

    @MpiTest(ranks = 3, errorsReturn = true)
    void distributedGraphs(Intracomm world) throws Exception {
        int[] left = {(world.getRank() + 2) % 3};
        int[] right = {(world.getRank() + 1) % 3};
        int[] one = {1};
        int[] five = {5};
        Info none = MPI.INFO_NULL;
        // In the first two, each rank names the one edge of the ring that does not touch it.
        List<GraphComm> rings = List.of(
                world.createDistGraph(right, one, left, five, none, false),
                world.createDistGraph(right, one, left, none, false),
                world.createDistGraphAdjacent(left, five, right, five, none, false),
                world.createDistGraphAdjacent(left, right, none, false));
        for (int i = 0; i < rings.size(); i++) {
            DistGraphNeighbors own = rings.get(i).getDistGraphNeighbors();
            int weight = i % 2 == 0 ? 5 : 1;
            assertEquals(
                    List.of(1, 1, i % 2 == 0, left[0], weight, right[0], weight),
                    List.of(
                            own.getInDegree(),
                            own.getOutDegree(),
                            own.isWeighted(),
                            own.getSource(0),
                            own.getSourceWeight(0),
                            own.getDestination(0),
                            own.getDestinationWeight(0)));
            assertEquals(MPI.DIST_GRAPH, rings.get(i).getTopology());
            int[] in = new int[1];
            rings.get(i).neighborAllToAll(new int[] {world.getRank()}, 1, MPI.INT, in, 1, MPI.INT);
            assertArrayEquals(left, in);
        }
    }
}
