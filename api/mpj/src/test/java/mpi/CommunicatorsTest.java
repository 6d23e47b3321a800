package mpi;

import static mpi.Jobs.assertRefused;
import static mpi.Jobs.ints;
import static mpi.Jobs.next;
import static mpi.Jobs.previous;
import static mpi.Jobs.rank;
import static mpi.Jobs.size;
import static mpi.Jobs.world;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommunicatorsTest {
    private static int[] members(Group group) {
        return Group.Translate_ranks(group, IntStream.range(0, group.Size()).toArray(), world().Group());
    }

    /** The world's ranks of a communicator's, as its own messages find them. */
    private static int[] members(Intracomm comm) {
        int[] all = new int[comm.Size() + 1];
        comm.Allgather(ints(9, rank()), 1, 1, MPI.INT, all, 1, 1, MPI.INT);
        return Arrays.copyOfRange(all, 1, all.length);
    }

    @ParameterizedTest
    @ValueSource(ints = {4, 5})
    void groups(int ranks) {
        Jobs.run(ranks, () -> {
            Group all = world().group;
            Group some = all.Incl(ints(3, 1));
            Group low = all.Range_incl(new int[][] {{2, 0, -1}});
            assertArrayEquals(ints(2, 1, 0), members(low));
            assertArrayEquals(ints(3, 1, 2, 0), members(Group.Union(some, low)));
            assertArrayEquals(ints(1), members(Group.Intersection(some, low)));
            assertArrayEquals(ints(2, 0), members(Group.Difference(low, some)));
            assertArrayEquals(ints(2, 0), members(low.Excl(ints(1))));
            assertArrayEquals(ints(1), members(low.Range_excl(new int[][] {{0, 2, 2}})));
            assertEquals(rank() == 3 ? 0 : rank() == 1 ? 1 : -1, some.Rank());
            assertArrayEquals(
                    ints(MPI.UNDEFINED, 1, MPI.PROC_NULL), Group.Translate_ranks(all, ints(0, 1, MPI.PROC_NULL), some));
            assertEquals(MPI.IDENT, Group.Compare(all, world().Group()));
            assertEquals(MPI.SIMILAR, Group.Compare(some, all.Incl(ints(1, 3))));
            assertEquals(MPI.UNEQUAL, Group.Compare(some, low));
            assertEquals(MPI.IDENT, Group.Compare(MPI.GROUP_EMPTY, Group.Difference(some, all)));
            assertEquals(Group.EMPTY, all.Incl(ints()).code);
            assertRefused("is 9", () -> all.Incl(ints(9)));
            some.free();
        });
    }

    @Test
    void splitCreateCloneAndFree() {
        Jobs.atEachSize(() -> {
            Intracomm half = world().Split(rank() % 2, 0);
            assertArrayEquals(
                    IntStream.range(0, size()).filter(r -> r % 2 == rank() % 2).toArray(), members(half));
            Intracomm reversed = world().Split(0, -rank());
            assertEquals(size() - 1 - rank(), reversed.Rank());
            assertEquals(size() == 1 ? MPI.CONGRUENT : MPI.SIMILAR, Intracomm.Compare(world(), reversed));
            assertEquals(rank() == 0, world().Split(rank() == 0 ? MPI.UNDEFINED : 1, 0) == MPI.COMM_NULL);

            Group last = world().Group().Incl(ints(size() - 1));
            for (Intracomm made : new Intracomm[] {world().Create(last), world().Creat(last)}) {
                assertEquals(rank() == size() - 1, made != null);
                assertTrue(made == null || Comm.Compare(made, MPI.COMM_SELF) == MPI.CONGRUENT);
            }

            Intracomm copy = (Intracomm) world().clone();
            assertArrayEquals(
                    ints(MPI.IDENT, MPI.CONGRUENT), ints(Comm.Compare(copy, copy), Comm.Compare(copy, world())));
            copy.Send(ints(1), 0, 1, MPI.INT, next(), 0);
            copy.Probe(previous(), 0);
            assertNull(world().Iprobe(previous(), 0));
            copy.Recv(new int[1], 0, 1, MPI.INT, previous(), 0);
            assertFalse(copy.Test_inter() || copy.Is_null());
            assertEquals(MPI.UNDEFINED, copy.Topo_test());
            copy.Free();
            assertTrue(copy.Is_null());
            assertRefused("has been freed", copy::Barrier);
            world().Free();
            assertEquals(1, ((Comm) MPI.COMM_SELF.clone()).Size());
        });
    }

    @Test
    void attributesAndHandlers() {
        Jobs.atEachSize(() -> {
            Comm comm = (Comm) world().clone();
            assertEquals(
                    List.of(Integer.MAX_VALUE, MPI.PROC_NULL, MPI.ANY_SOURCE),
                    List.of(comm.Attr_get(MPI.TAG_UB), comm.Attr_get(MPI.HOST), comm.Attr_get(MPI.IO)));
            comm.Attr_put(50, rank());
            assertSame(MPI.ERRORS_RETURN, comm.Errorhandler_get());
            comm.Errhandler_set(MPI.ERRORS_ARE_FATAL);
            Comm copy = (Comm) comm.clone();
            comm.Attr_delete(50);
            assertEquals(rank(), copy.Attr_get(50));
            assertSame(MPI.ERRORS_ARE_FATAL, copy.Errorhandler_get());
            assertRefused("keyval is 50", () -> comm.Attr_get(50));
            assertRefused("predefined", () -> comm.Attr_delete(MPI.TAG_UB));
            // Ranks that are threads share COMM_WORLD.
            world().Barrier();
            MPI.Errorhandler_set(MPI.ERRORS_ARE_FATAL);
            assertSame(MPI.ERRORS_ARE_FATAL, MPI.Errorhandler_get());
        });
    }

    @Test
    void intercommunicators() {
        Jobs.withPeers(() -> {
            int side = rank() % 2;
            int[] others = IntStream.range(0, size()).filter(r -> r % 2 != side).toArray();
            Intercomm made = world().Create_intercomm(world().Split(side, 0), 0, 1 - side, 5);
            Intercomm inter = (Intercomm) made.clone();
            assertTrue(inter.Test_inter());
            assertArrayEquals(
                    ints(rank() / 2, size() - others.length, others.length),
                    ints(inter.Rank(), inter.Size(), inter.Remote_size()));
            assertArrayEquals(others, members(inter.Remote_group()));
            for (Element e : Element.ALL) {
                inter.Send(e.of(9, rank() + 1), 1, 1, e.type(), 0, 0);
                for (int from = 0; inter.Rank() == 0 && from < others.length; from++) {
                    Object in = e.blank(3);
                    assertEquals(from, inter.Recv(in, 2, 1, e.type(), from, 0).source);
                    e.assertHolds(in, 0, 0, others[from] + 1);
                }
            }
            assertArrayEquals(size() == 2 ? ints(1, 0) : ints(1, 3, 0, 2, 4), members(inter.Merge(side == 0)));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 7})
    void grids(int ranks) {
        Jobs.run(ranks, () -> {
            int[] dims = new int[2];
            Cartcomm.Dims_create(6, dims);
            assertArrayEquals(ints(3, 2), dims);
            boolean[] periods = {true, false};
            Cartcomm made = world().Create_cart(dims, periods, true);
            if (rank() == 6) {
                assertNull(made);
                return;
            }
            Cartcomm grid = (Cartcomm) made.clone();
            int row = rank() / 2;
            int column = rank() % 2;
            assertEquals(MPI.CART, grid.Topo_test());
            CartParms parms = grid.Get();
            assertArrayEquals(
                    new Object[] {dims, periods, ints(row, column)},
                    new Object[] {parms.dims, parms.periods, parms.coords});
            assertArrayEquals(ints(2, 1), grid.Coords(5));
            assertEquals(5, grid.Rank(ints(-1, 1)));
            ShiftParms down = grid.Shift(0, 1);
            assertArrayEquals(ints((rank() + 4) % 6, (rank() + 2) % 6), ints(down.rank_source, down.rank_dest));
            assertEquals(column == 1 ? MPI.PROC_NULL : rank() + 1, grid.Shift(1, 1).rank_dest);
            assertArrayEquals(ints(column, column + 2, column + 4), members(grid.Sub(new boolean[] {true, false})));
            assertEquals(rank() < 4 ? rank() : MPI.UNDEFINED, grid.Map(ints(2, 2), periods));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4})
    void graphs(int ranks) {
        Jobs.run(ranks, () -> {
            Graphcomm made = world().Create_graph(ints(2, 3, 4), ints(1, 2, 0, 0), false);
            if (rank() == 3) {
                assertNull(made);
                return;
            }
            Graphcomm graph = (Graphcomm) made.clone();
            assertEquals(MPI.GRAPH, graph.Topo_test());
            assertArrayEquals(ints(2, 3, 4), graph.Get().index);
            assertArrayEquals(ints(1, 2, 0, 0), graph.Get().edges);
            assertArrayEquals(rank() == 0 ? ints(1, 2) : ints(0), graph.Neighbours(rank()));
            assertEquals(rank() < 2 ? rank() : MPI.UNDEFINED, graph.Map(ints(1, 2), ints(1, 0)));
        });
    }
}
