package mpi;

import static mpi.Jobs.assertRefused;
import static mpi.Jobs.ints;
import static mpi.Jobs.rank;
import static mpi.Jobs.size;
import static mpi.Jobs.world;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExchangesTest {
    /** A leading zero, and then for each rank {@code count} numbers. */
    private static int[] blocks(int count, IntBinaryOperator number) {
        return IntStream.range(-1, count * size())
                .map(i -> i < 0 ? 0 : number.applyAsInt(i / count, i % count))
                .toArray();
    }

    private static int item(int rank, int i) {
        return 10 * rank + i + 1;
    }

    /** Rank r has r % 3 items. */
    private static int[] counts() {
        return IntStream.range(0, size()).map(r -> r % 3).toArray();
    }

    /** The last rank's block comes first. */
    private static int[] displs() {
        return IntStream.range(0, size()).map(r -> 3 * (size() - 1 - r)).toArray();
    }

    private static int[] ragged(IntBinaryOperator number) {
        return blocks(3, (place, i) -> i < (size() - 1 - place) % 3 ? number.applyAsInt(size() - 1 - place, i) : 0);
    }

    @Test
    void withARoot() {
        Jobs.atEachSize(() -> {
            for (int root : ints(0, size() - 1)) {
                for (Element e : Element.ALL) {
                    withARoot(e, root);
                }
            }
        });
    }

    private static void withARoot(Element e, int root) {
        Datatype type = e.type();
        boolean isRoot = rank() == root;
        Datatype rootsType = isRoot ? type : null;
        Object own = e.of(9, 9, item(rank(), 0), item(rank(), 1));

        Object buf = e.of(rank(), rank() + 1, rank() + 2, rank());
        world().Bcast(buf, 1, 2, type, root);
        e.assertHolds(buf, rank(), root + 1, root + 2, rank());

        Object all = isRoot ? e.blank(1 + 2 * size()) : null;
        world().Gather(own, 2, 2, type, all, 1, 2, rootsType, root);
        Object share = e.blank(5);
        world().Scatter(all, 1, 2, rootsType, share, 2, 2, type, root);
        e.assertHolds(share, 0, 0, item(rank(), 0), item(rank(), 1), 0);

        Object some = isRoot ? e.blank(1 + 3 * size()) : null;
        int count = rank() % 3;
        world().Gatherv(own, 2, count, type, some, 1, isRoot ? counts() : null, displs(), rootsType, root);
        share = e.blank(4);
        world().Scatterv(some, 1, counts(), isRoot ? displs() : null, rootsType, share, 2, count, type, root);
        e.assertHolds(share, 0, 0, count > 0 ? item(rank(), 0) : 0, count > 1 ? item(rank(), 1) : 0);
        if (isRoot) {
            e.assertHolds(all, blocks(2, ExchangesTest::item));
            e.assertHolds(some, ragged(ExchangesTest::item));
        }
    }

    @Test
    void withNoRoot() {
        Jobs.atEachSize(() -> {
            for (Element e : Element.ALL) {
                Datatype type = e.type();
                Object own = e.of(9, 9, item(rank(), 0), item(rank(), 1));
                Object all = e.blank(1 + 2 * size());
                world().Allgather(own, 2, 2, type, all, 1, 1, Datatype.Contiguous(2, type));
                e.assertHolds(all, blocks(2, ExchangesTest::item));

                Object some = e.blank(1 + 3 * size());
                world().Allgatherv(own, 2, rank() % 3, type, some, 1, counts(), displs(), type);
                e.assertHolds(some, ragged(ExchangesTest::item));

                world().Alltoall(e.of(blocks(2, (to, i) -> item(rank(), 2 * to + i))), 1, 2, type, all, 1, 2, type);
                e.assertHolds(all, blocks(2, (from, i) -> item(from, 2 * rank() + i)));

                int[] sent = IntStream.range(0, size()).map(to -> rank() % 3).toArray();
                int[] starts = IntStream.range(0, size()).map(to -> 2 * to).toArray();
                Object out = e.of(blocks(2, (to, i) -> item(rank(), 2 * to + i)));
                world().Alltoallv(out, 1, sent, starts, type, some, 1, counts(), displs(), type);
                e.assertHolds(some, ragged((from, i) -> item(from, 2 * rank() + i)));
            }
        });
    }

    @Test
    void oneArrayMayBeBothBuffers() {
        Jobs.atEachSize(() -> {
            for (Element e : Element.ALL) {
                Datatype type = e.type();
                int root = size() - 1;
                Object buf = e.of(blocks(2, (place, i) -> rank() == root ? item(place, i) : 0));
                world().Scatter(buf, 1, 2, type, buf, 1, 2, type, root);
                world().Gather(buf, 1, 2, type, buf, 1, 2, type, root);
                world().Bcast(buf, 1, 2 * size(), type, root);
                e.assertHolds(buf, blocks(2, ExchangesTest::item));
                world().Alltoall(buf, 1, 2, type, buf, 1, 2, type);
                e.assertHolds(buf, blocks(2, (from, i) -> item(rank(), i)));
                world().Allgather(buf, 1, 2, type, buf, 1, 2, type);
                e.assertHolds(buf, blocks(2, ExchangesTest::item));
                int[] twos = IntStream.range(0, size()).map(r -> 2).toArray();
                int[] starts = IntStream.range(0, size()).map(r -> 2 * r).toArray();
                world().Alltoallv(buf, 1, twos, starts, type, buf, 1, twos, starts, type);
                e.assertHolds(buf, blocks(2, (from, i) -> item(rank(), i)));
            }
        });
    }

    @Test
    void theNullDatatypeIsRefused() {
        Jobs.run(1, () -> {
            byte[] in = new byte[1];
            assertRefused("sendtype", () -> world().Allgather(new byte[1], 0, 1, MPI.NULL, in, 0, 1, MPI.BYTE));
            assertRefused("recvtype", () -> world().Alltoall(new byte[1], 0, 1, MPI.BYTE, in, 0, 1, MPI.NULL));
        });
    }

    @Test
    void aDisplacementCountsExtents() {
        Jobs.atEachSize(() -> {
            for (Element e : Element.ALL) {
                Object all = e.blank(1 + 3 * size());
                int[] ones = IntStream.range(0, size()).map(r -> 1).toArray();
                Datatype ends = Datatype.Vector(2, 1, 2, e.type());
                world().Allgatherv(
                                e.of(9, item(rank(), 0), item(rank(), 2)),
                                1,
                                2,
                                e.type(),
                                all,
                                1,
                                ones,
                                IntStream.range(0, size()).toArray(),
                                ends);
                e.assertHolds(all, blocks(3, (from, i) -> i == 1 ? 0 : item(from, i)));
            }
        });
    }

    @Test
    void aBarrierHoldsUntilTheLastRankComes() {
        for (int ranks : ints(2, 5)) {
            Set<Integer> arrived = Collections.synchronizedSet(new HashSet<>());
            Jobs.run(ranks, () -> {
                arrived.add(rank());
                world().Barrier();
                assertEquals(ranks, arrived.size());
            });
        }
    }

    @Test
    void anObjectThatCannotTravelFailsEveryRankAndNothingElse() {
        Jobs.withPeers(() -> {
            Object[] buf = {new Object()};
            assertRefused(
                    rank() == 1 ? "cannot be serialized" : "rank 1 sent no objects",
                    () -> world().Bcast(buf, 0, 1, MPI.OBJECT, 1));
            assertRefused("root is 7", () -> world().Bcast(buf, 0, 1, MPI.OBJECT, 7));
            buf[0] = rank();
            world().Bcast(buf, 0, 1, MPI.OBJECT, 1);
            assertEquals(1, buf[0]);
        });
    }
}
