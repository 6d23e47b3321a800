package org.braidmpi.collectives;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.collectives.algorithm.Algorithm;
import org.braidmpi.collectives.algorithm.AlgorithmSettings;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.datatype.reduce.Operator;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Every algorithm against the plain reference, in the simulator, where no send is eager. */
class AlgorithmTest {
    private static final int[] COUNTS = {0, 1, 2, 7, 16, 17, 61, 200};

    @ParameterizedTest
    @EnumSource(Algorithm.class)
    void agreesWithTheReferenceAtOneToNineRanks(Algorithm algorithm) {
        Random random = Seed.random(algorithm.ordinal());
        int served = 0;
        for (int size = 1; size <= 9; size++) {
            for (int round = 0; round < 4; round++) {
                Settings settings = Layouts.forcing(smallThresholds(random), algorithm);
                Simulator simulator = new Simulator(settings, size, Layouts.random(size, random));
                for (CollectiveKind kind : Layouts.kindsOf(algorithm.family())) {
                    for (int count : COUNTS) {
                        simulator.run(Scenario.random(kind, size, 0, count, random));
                        served += simulator.picked() == algorithm ? 1 : 0;
                    }
                }
            }
        }
        assertTrue(served > 40, "it served only " + served + " calls");
    }

    @Test
    void intercommunicatorsAgreeWithTheReference() {
        Random random = Seed.random();
        for (int size = 1; size <= 5; size++) {
            for (int remote = 1; remote <= 5; remote++) {
                Simulator simulator =
                        new Simulator(smallThresholds(random), size, Layouts.random(size + remote, random));
                for (CollectiveKind kind : CollectiveKind.values()) {
                    for (int i = 0; Scenario.worksBetweenGroups(kind) && i < COUNTS.length; i++) {
                        simulator.run(Scenario.random(kind, size, remote, COUNTS[i], random));
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "GATHER, 16, 1024, GATHER_BINOMIAL, GATHER_LINEAR",
        "SCATTER, 16, 1024, SCATTER_BINOMIAL, SCATTER_LINEAR",
        "ALL_TO_ALL, 16, 256, ALLTOALL_BRUCK, ALLTOALL_LINEAR",
        "ALL_GATHER, 8, 32768, ALLGATHER_BRUCK, ALLGATHER_RING",
        "BCAST, 3, 196608, BCAST_BINOMIAL, BCAST_SCATTER_RING",
        "REDUCE, 5, 262144, REDUCE_BINOMIAL, REDUCE_HALVING",
        "ALL_REDUCE, 5, 32768, ALLREDUCE_DOUBLING, ALLREDUCE_HALVING",
        "ALL_REDUCE, 3, 98304, ALLREDUCE_HALVING, ALLREDUCE_RING",
        "REDUCE_SCATTER_BLOCK, 4, 8192, REDUCE_SCATTER_DOUBLING, REDUCE_SCATTER_PAIRWISE",
        "SCAN, 3, 196608, SCAN_DOUBLING, SCAN_CHAIN"
    })
    void bothSidesOfEachDefaultThreshold(CollectiveKind kind, int size, int bytes, Algorithm below, Algorithm above) {
        Simulator simulator = new Simulator(Settings.DEFAULTS, size, Layouts.blocks(size, 1));
        for (int extra = 0; extra <= 1; extra++) {
            Scenario scenario = new Scenario(kind, size, 0);
            scenario.count = bytes / 4 + extra;
            scenario.root = size - 2;
            simulator.run(scenario);
            assertEquals(extra == 0 ? below : above, simulator.picked());
        }
    }

    @Test
    void theTableAgreesWithTheReferenceWhereverItsThresholdsLie() {
        Random random = Seed.random();
        for (int round = 0; round < 60; round++) {
            int size = 1 + round % 20;
            int[] nodes = round % 3 == 0 ? new int[size] : Layouts.random(size, random);
            Simulator simulator = new Simulator(smallThresholds(random), size, nodes);
            for (CollectiveKind kind : CollectiveKind.values()) {
                simulator.run(Scenario.random(kind, size, 0, random.nextInt(40), random));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(value = Algorithm.class, mode = EnumSource.Mode.MATCH_ALL, names = "ALLREDUCE.*")
    void allRanksGetTheSameBits(Algorithm algorithm) {
        for (int size = 2; size <= 9; size++) {
            Simulator simulator =
                    new Simulator(Layouts.forcing(Settings.DEFAULTS, algorithm), size, Layouts.blocks(size, 3));
            double[][] data = new double[size][];
            for (int rank = 0; rank < size; rank++) {
                data[rank] =
                        Seed.random(rank).doubles(100).map(x -> Math.tan(3 * x)).toArray();
                Call call = simulator.call(rank);
                call.begin(call.teams(), CollectiveKind.ALL_REDUCE);
                call.setInPlace();
                call.setReduction(Reduction.of(Operator.SUM, Type.DOUBLE));
                call.receive().setRegular(data[rank], 0, 100, Type.DOUBLE, 1);
            }
            simulator.run(algorithm.name());
            for (double[] result : data) {
                assertArrayEquals(data[0], result);
            }
        }
    }

    static Settings smallThresholds(Random random) {
        Settings settings = Settings.DEFAULTS
                .with(AlgorithmSettings.SEGMENT.name(), 30 + random.nextInt(300))
                .with(AlgorithmSettings.WINDOW.name(), 1 + random.nextInt(4))
                .with(AlgorithmSettings.TREE_RANKS.name(), 1 + random.nextInt(5));
        for (Setting<?> setting : new AlgorithmSettings().settings()) {
            if (setting.name().endsWith("_limit")) {
                settings = settings.with(setting.name(), random.nextInt(1 << random.nextInt(10)));
            }
        }
        return settings;
    }
}
