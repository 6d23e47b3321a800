package org.braidmpi.typed;

import static org.braidmpi.BraidException.Kind.INVALID_CALL;
import static org.braidmpi.BraidException.Kind.TOO_LONG;
import static org.braidmpi.BraidException.Kind.WRONG_TYPE;
import static org.braidmpi.typed.Errors.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.braidmpi.Communicator;
import org.braidmpi.Nonblocking;
import org.braidmpi.Request;
import org.braidmpi.Slice;
import org.braidmpi.junit.MpiTest;
import org.braidmpi.typed.Samples.Particle;

/** The collectives that move data. Each is called in its blocking form and then in the other. */
class CollectivesTest {
    /** The numbers from first to just before end, as one sort of sequence. */
    private static final List<BiFunction<Integer, Integer, Object>> SEQUENCES = List.of(
            (first, end) -> LongStream.range(first, end).toArray(),
            (first, end) ->
                    IntStream.range(first, end).mapToObj(n -> new int[] {n, -n}).toArray(int[][]::new),
            (first, end) -> Samples.particles(first, end - first),
            (first, end) ->
                    IntStream.range(first, end).mapToObj(String::valueOf).collect(Collectors.toList()),
            (first, end) -> IntBuffer.wrap(IntStream.range(first, end).toArray()));

    private static void same(Object expected, Object... actual) {
        for (Object each : actual) {
            Samples.assertSame(expected, each);
        }
    }

    private static void sameList(List<?> expected, List<?> actual) {
        assertArrayEquals(expected.toArray(), actual.toArray());
    }

    private static void moveEveryValue(Communicator world) {
        Nonblocking start = world.nonblocking();
        int root = world.size() - 1;
        List<List<Object>> ofRank =
                IntStream.range(0, world.size()).mapToObj(Samples::of).toList();
        for (int i = 0; i < ofRank.get(0).size(); i++) {
            List<Object> all = new ArrayList<>();
            for (List<Object> samples : ofRank) {
                all.add(samples.get(i));
            }
            Object own = all.get(world.rank());
            boolean isRoot = world.rank() == root;
            var broadcast = start.broadcast(isRoot ? own : null, root);
            var gather = start.gather(own, root);
            var allGather = start.allGather(own);
            var scatter = start.scatter(isRoot ? all : null, root);
            var allToAll = start.allToAll(all);
            // Ranks wait in different orders, and make blocking calls in between.
            if (world.rank() == 0) {
                allToAll.await();
            }
            same(all.get(root), world.broadcast(own, root), broadcast.await());
            same(own, world.scatter(all, root), scatter.await());
            for (List<Object> got : List.of(world.gather(own, root), gather.await())) {
                sameList(isRoot ? all : List.of(), got);
            }
            sameList(all, world.allGather(own));
            sameList(all, allGather.await());
            sameList(Collections.nCopies(world.size(), own), world.allToAll(all));
            sameList(Collections.nCopies(world.size(), own), allToAll.await());
        }
    }

    @MpiTest(
            ranks = {1, 3},
            settings = "coll_shm_after=0")
    void everySortOfValueMoves(Communicator world) {
        moveEveryValue(world);
    }

    @MpiTest(
            ranks = 2,
            settings = {"btl=tcp,self", "mpi_check=true"})
    void alsoOverTcpAndUnderCheck(Communicator world) {
        moveEveryValue(world);
    }

    /** Rank r has r numbers, which start here. */
    private static int startOf(int rank) {
        return rank * (rank - 1) / 2;
    }

    @MpiTest(
            ranks = {1, 4},
            settings = "coll_shm_after=0")
    void sequencesAreCutAndJoined(Communicator world) {
        Nonblocking start = world.nonblocking();
        int rank = world.rank();
        long[] counts = LongStream.range(0, world.size()).toArray();
        for (var range : SEQUENCES) {
            Object own = range.apply(startOf(rank), startOf(rank + 1));
            Object all = range.apply(0, startOf(world.size()));
            same(
                    rank == 0 ? all : null,
                    world.gatherJoined(own, 0),
                    start.gatherJoined(own, 0).await());
            same(all, world.allGatherJoined(own), start.allGatherJoined(own).await());
            same(
                    own,
                    world.scatter(rank == 0 ? all : null, rank == 0 ? counts : null, 0),
                    start.scatter(all, counts, 0).await());
            long[] toZero = new long[world.size()];
            toZero[0] = rank;
            same(
                    rank == 0 ? all : range.apply(0, 0),
                    world.allToAll(own, toZero),
                    start.allToAll(own, toZero).await(),
                    world.allToAll(
                            own,
                            Arrays.stream(toZero).mapToInt(Math::toIntExact).toArray()));
        }
        assertEquals(world.size(), world.allGatherJoined(new boolean[] {true}).length);
    }

    /** Runs both forms of a call, each on new memory of so many elements. */
    private static void fills(
            Object expected, Supplier<Object> fresh, Consumer<Object> blocking, Function<Object, Request<Void>> other) {
        Object memory = fresh.get();
        blocking.accept(memory);
        same(expected, memory);
        memory = fresh.get();
        other.apply(memory).await();
        same(expected, memory);
    }

    @MpiTest(
            ranks = {1, 3},
            settings = "coll_shm_after=0")
    void equalBlocksFillMemory(Communicator world) {
        Nonblocking start = world.nonblocking();
        int rank = world.rank();
        int size = world.size();
        for (var range : SEQUENCES) {
            Object own = range.apply(2 * rank, 2 * rank + 2);
            Object all = range.apply(0, 2 * size);
            Supplier<Object> wide = () -> range.apply(50, 50 + 2 * size);
            fills(
                    range.apply(0, 2),
                    () -> range.apply(2 * rank, 2 * rank + 2),
                    m -> world.broadcastInto(m, 0),
                    m -> start.broadcastInto(m, 0));
            fills(
                    rank == 0 ? all : wide.get(),
                    wide,
                    m -> world.gatherInto(own, rank == 0 ? m : null, 0),
                    m -> start.gatherInto(own, m, 0));
            fills(all, wide, m -> world.allGatherInto(own, m), m -> start.allGatherInto(own, m));
            fills(
                    own,
                    () -> range.apply(50, 52),
                    m -> world.scatterInto(rank == 0 ? all : null, m, 0),
                    m -> start.scatterInto(all, m, 0));
        }
        int[] column = IntStream.range(0, size).map(from -> 10 * from + rank).toArray();
        Supplier<Object> row =
                () -> IntStream.range(0, size).map(to -> 10 * rank + to).toArray();
        fills(
                column,
                () -> new int[size],
                m -> world.allToAllInto(row.get(), m),
                m -> start.allToAllInto(row.get(), m));
        fills(column, row, m -> world.allToAllInto(m, m), m -> start.allToAllInto(m, m));
        Particle[] particles = Samples.particles(10 * rank, size);
        world.allToAllInto(particles, particles);
        assertArrayEquals(
                column, Arrays.stream(particles).mapToInt(Particle::age).toArray());
        double[][] matrix = new double[size][2];
        matrix[rank][1] = rank;
        world.allGatherInto(matrix[rank], matrix);
        assertEquals(size - 1, matrix[size - 1][1]);
    }

    @MpiTest(ranks = 3, settings = "coll_shm_after=0")
    void unequalBlocksFillMemory(Communicator world) {
        Nonblocking start = world.nonblocking();
        int rank = world.rank();
        long[] counts = {0, 1, 2};
        long[] toZero = {rank, 0, 0};
        long[] arriving = rank == 0 ? counts : new long[3];
        for (var range : SEQUENCES) {
            Object own = range.apply(startOf(rank), startOf(rank + 1));
            Object all = range.apply(0, 3);
            Supplier<Object> wide = () -> range.apply(50, 53);
            Object atRoot = rank == 0 ? all : wide.get();
            fills(
                    atRoot,
                    wide,
                    m -> world.gatherInto(own, m, rank == 0 ? counts : null, 0),
                    m -> start.gatherInto(own, m, counts, 0));
            fills(all, wide, m -> world.allGatherInto(own, m, counts), m -> start.allGatherInto(own, m, counts));
            fills(
                    own,
                    () -> range.apply(50, 50 + rank),
                    m -> world.scatterInto(all, counts, m, 0),
                    m -> start.scatterInto(all, counts, m, 0));
            fills(
                    atRoot,
                    wide,
                    m -> world.allToAllInto(own, toZero, m, arriving),
                    m -> start.allToAllInto(own, toZero, m, arriving));
        }
    }

    @MpiTest(ranks = 2)
    void aBarrierWaitsForAll(Communicator world) {
        world.barrier();
        if (world.rank() == 1) {
            world.receive(String.class, 0);
        }
        Request<Void> barrier = world.nonblocking().barrier();
        if (world.rank() == 0) {
            assertFalse(barrier.isDone());
            world.send("go", 1);
        }
        barrier.await();
    }

    @MpiTest(ranks = 2)
    void badArgumentsAreNamed(Communicator world) {
        assertError(INVALID_CALL, () -> world.broadcast(1, 2), "broadcast: root is 2");
        assertError(INVALID_CALL, () -> world.allToAll(List.of(1)), "values has 1 entries");
        assertError(
                INVALID_CALL,
                () -> world.allToAll(new long[3], new long[] {1, 1}),
                "counts adds up to 2",
                "3 elements");
        assertError(INVALID_CALL, () -> world.allToAll(new long[0], new long[] {1, -1}), "counts[1] is -1");
        assertError(INVALID_CALL, () -> world.allToAll(new long[3], new long[] {3}), "counts has 1 entries");
        assertError(INVALID_CALL, () -> world.allToAllInto(new long[3], new long[3]), "cannot share equally");
        assertError(INVALID_CALL, () -> world.allGatherJoined("text"), "values is a String");
        assertError(INVALID_CALL, () -> world.allGatherInto(new int[1], new int[4], new long[] {2, 2}), "] is 2");
        assertError(INVALID_CALL, () -> world.neighborAllGather(1), "world is not a grid");
        assertError(
                TOO_LONG,
                () -> world.allGatherInto(new int[2], Slice.of(new int[9], 0, 3)),
                "memory has 3 elements",
                "needs 4");
        assertError(WRONG_TYPE, () -> world.allGatherInto(new int[2], new long[4]), "a long[]", "an int[]");
        assertError(
                WRONG_TYPE,
                () -> world.allGatherJoined(world.rank() == 0 ? new int[1] : new long[1]),
                "an int[]",
                "a long[]");
        assertEquals(List.of(0, 1), world.allGather(world.rank()));
    }
}
