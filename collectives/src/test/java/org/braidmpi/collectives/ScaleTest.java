package org.braidmpi.collectives;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Set;
import java.util.stream.Stream;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.collectives.algorithm.Algorithm;
import org.braidmpi.collectives.algorithm.Family;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each schedule at 1,000 and 10,000 ranks in the simulator: the result, and how its cost grows. */
class ScaleTest {
    private static final int PER_HOST = 16;

    /**
     * The bounds are in terms of L, the logarithm of the ranks P, rounded up; bytes are in units of the count. Where a
     * call takes time or memory in P squared, 10,000 ranks are left out or have a test of their own.
     */
    static Stream<Case> cases() {
        return Stream.of(
                new Case(Algorithm.BARRIER_DISSEMINATION, CollectiveKind.BARRIER, 1, "L", "0", "2L", true),
                new Case(Algorithm.BARRIER_TREE, CollectiveKind.BARRIER, 1, "2L", "0", "L", true),
                new Case(Algorithm.BARRIER_TWO_LEVEL, CollectiveKind.BARRIER, 1, "2L", "0", "2L", true),
                new Case(Algorithm.BCAST_BINOMIAL, CollectiveKind.BCAST, 10, "L", "L", "L", true),
                new Case(Algorithm.BCAST_TWO_LEVEL, CollectiveKind.BCAST, 10, "L", "L", "L", true),
                new Case(Algorithm.BCAST_SCATTER_RING, CollectiveKind.BCAST, 16_000, "2P", "2", "2L", false),
                new Case(Algorithm.GATHER_BINOMIAL, CollectiveKind.GATHER, 2, "L", "P", "L", true),
                new Case(Algorithm.GATHER_LINEAR, CollectiveKind.GATHERV, 2, "1", "2P", "P", true),
                new Case(Algorithm.SCATTER_BINOMIAL, CollectiveKind.SCATTER, 2, "L", "P", "L", true),
                new Case(Algorithm.SCATTER_LINEAR, CollectiveKind.SCATTERV, 2, "1", "2P", "P", true),
                new Case(Algorithm.ALLGATHER_BRUCK, CollectiveKind.ALL_GATHER, 1, "L", "P", "2L", false),
                new Case(Algorithm.ALLGATHER_TWO_LEVEL, CollectiveKind.ALL_GATHER, 1, "2L", "5P", "4L", false),
                new Case(Algorithm.ALLGATHER_RING, CollectiveKind.ALL_GATHER, 1, "P", "P", "2", false),
                new Case(Algorithm.ALLTOALL_BRUCK, CollectiveKind.ALL_TO_ALL, 1, "L", "5P", "2L", false),
                new Case(Algorithm.ALLTOALL_LINEAR, CollectiveKind.ALL_TO_ALL, 1, "P", "P", "P", false),
                new Case(Algorithm.ALLTOALL_SWAP, CollectiveKind.ALL_TO_ALL, 1, "P", "P", "P", false),
                new Case(Algorithm.REDUCE_BINOMIAL, CollectiveKind.REDUCE, 10, "L", "L", "L", true),
                new Case(Algorithm.REDUCE_TWO_LEVEL, CollectiveKind.REDUCE, 10, "L", "L", "L", true),
                new Case(Algorithm.REDUCE_HALVING, CollectiveKind.REDUCE, 1024, "2L", "4", "L", true),
                new Case(Algorithm.ALLREDUCE_DOUBLING, CollectiveKind.ALL_REDUCE, 10, "2L", "L", "L", true),
                new Case(Algorithm.ALLREDUCE_TWO_LEVEL, CollectiveKind.ALL_REDUCE, 10, "2L", "L", "L", true),
                new Case(Algorithm.ALLREDUCE_HALVING, CollectiveKind.ALL_REDUCE, 1024, "2L", "4", "L", true),
                new Case(Algorithm.ALLREDUCE_RING, CollectiveKind.ALL_REDUCE, 1000, "2P", "2", "2", false),
                new Case(
                        Algorithm.REDUCE_SCATTER_DOUBLING,
                        CollectiveKind.REDUCE_SCATTER_BLOCK,
                        1,
                        "2L",
                        "10P",
                        "L",
                        false),
                new Case(
                        Algorithm.REDUCE_SCATTER_PAIRWISE,
                        CollectiveKind.REDUCE_SCATTER_BLOCK,
                        1,
                        "P",
                        "P",
                        "P",
                        false),
                new Case(Algorithm.SCAN_DOUBLING, CollectiveKind.EX_SCAN, 10, "L", "L", "2L", true),
                new Case(Algorithm.SCAN_CHAIN, CollectiveKind.SCAN, 10, "P", "1", "2", true),
                new Case(Algorithm.NEIGHBOR_LINEAR, CollectiveKind.NEIGHBOR_ALL_TO_ALL, 10, "1", "4", "4", true));
    }

    record Case(
            Algorithm algorithm,
            CollectiveKind kind,
            int count,
            String rounds,
            String bytes,
            String peers,
            boolean light) {
        boolean isQuick() {
            return count < 2000 && !(rounds.endsWith("P") && !light);
        }
    }

    @Test
    void everyAlgorithmHasACase() {
        assertEquals(
                Set.of(Algorithm.values()),
                Set.copyOf(cases().map(Case::algorithm).toList()));
    }

    @Test
    void aThousandRanks() {
        cases().filter(Case::isQuick).forEach(each -> check(each, 1000));
    }

    @Tag(Lab.SLOW)
    @Test
    void aThousandRanksInLinearlyManyRounds() {
        cases().filter(each -> !each.isQuick()).forEach(each -> check(each, 1000));
    }

    @Tag(Lab.SLOW)
    @Test
    void tenThousandRanks() {
        cases().filter(Case::light).forEach(each -> check(each, 10_000));
    }

    /** Blocks of one byte and in place, since the result alone is 100 MB. */
    @Tag(Lab.SLOW)
    @ParameterizedTest
    @EnumSource(names = {"ALLGATHER_BRUCK", "ALLGATHER_TWO_LEVEL", "ALLTOALL_BRUCK"})
    void tenThousandRanksExchangeAByteEach(Algorithm algorithm) {
        int size = 10_000;
        boolean gathers = algorithm.family() == Family.ALLGATHER;
        Simulator simulator =
                new Simulator(Layouts.forcing(Settings.DEFAULTS, algorithm), size, Layouts.blocks(size, PER_HOST));
        byte[][] data = new byte[size][size];
        for (int rank = 0; rank < size; rank++) {
            for (int other = 0; other < size; other++) {
                data[rank][other] = gathers && other != rank ? 0 : mark(rank, gathers ? 0 : other);
            }
            Call call = simulator.call(rank);
            call.begin(call.teams(), gathers ? CollectiveKind.ALL_GATHER : CollectiveKind.ALL_TO_ALL);
            call.setInPlace();
            call.receive().setRegular(data[rank], 0, 1, Type.BYTE, size);
        }
        Simulator.Cost cost = simulator.run(algorithm.name());
        byte[] expected = new byte[size];
        for (int rank = 0; rank < size; rank++) {
            for (int other = 0; other < size; other++) {
                expected[other] = mark(other, gathers ? 0 : rank);
            }
            assertArrayEquals(expected, data[rank]);
        }
        assertTrue(cost.rounds() <= bound("2L", size) && cost.peers() <= bound("3L", size), cost::toString);
        assertTrue(cost.bytes() <= bound("7P", size) && cost.steps() <= bound("10L", size), cost::toString);
    }

    private static byte mark(int from, int to) {
        return (byte) ((from * 31 + to) * 0x9e3779b1 >>> 24);
    }

    private static void check(Case each, int size) {
        Algorithm algorithm = each.algorithm;
        int[] nodes = Layouts.blocks(size, algorithm.label().equals("two_level") ? PER_HOST : 1);
        Simulator simulator = new Simulator(Layouts.forcing(Settings.DEFAULTS, algorithm), size, nodes);
        Scenario scenario = new Scenario(each.kind, size, 0);
        scenario.count = each.count;
        scenario.root = size / 3;
        scenario.salt = Seed.VALUE;
        scenario.inPlace = algorithm == Algorithm.ALLTOALL_SWAP;
        Simulator.Cost cost = simulator.run(scenario);
        String what = algorithm + " at " + size + " ranks: " + cost;
        System.out.println(what);
        assertEquals(algorithm, simulator.picked());
        assertTrue(cost.rounds() <= bound(each.rounds, size), what);
        assertTrue(cost.bytes() <= bound(each.bytes, size) * each.count * Integer.BYTES, what);
        assertTrue(cost.peers() <= bound(each.peers, size), what);
        assertTrue(cost.steps() <= 8 * Math.max(bound(each.rounds, size), bound(each.peers, size)), what);
    }

    private static long bound(String formula, int size) {
        String factor = formula.replaceAll("[LP]", "");
        long unit =
                formula.endsWith("P") ? size : formula.endsWith("L") ? 32 - Integer.numberOfLeadingZeros(size - 1) : 1;
        return (factor.isEmpty() ? 1 : Long.parseLong(factor)) * unit;
    }
}
