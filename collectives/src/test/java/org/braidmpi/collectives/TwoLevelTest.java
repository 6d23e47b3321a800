package org.braidmpi.collectives;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.collectives.algorithm.Algorithm;
import org.braidmpi.collectives.call.CallForm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With the default settings and several ranks a host, counts the bytes that cross the network. */
class TwoLevelTest {
    private static final int HOSTS = 4;
    private static final int SIZE = 12;

    @ParameterizedTest
    @CsvSource({"1, true", "1, false", "3000, false", "150000, true", "150000, false"})
    void dataEntersAHostOnce(int count, boolean byBlocks) {
        Simulator simulator = new Simulator(
                Settings.DEFAULTS,
                SIZE,
                byBlocks ? Layouts.blocks(SIZE, SIZE / HOSTS) : Layouts.roundRobin(SIZE, HOSTS));
        long bytes = 4L * count;
        assertEquals(bytes, intoBusiestHost(simulator, CollectiveKind.BCAST, count));
        int block = Math.min(count, 10_000);
        int foreignRanks = SIZE - SIZE / HOSTS;
        assertEquals(4L * block * foreignRanks, intoBusiestHost(simulator, CollectiveKind.ALL_GATHER, block));
        assertEquals(4L * block * foreignRanks, intoBusiestHost(simulator, CollectiveKind.GATHER, block));
        assertEquals(4L * block * SIZE / HOSTS, intoBusiestHost(simulator, CollectiveKind.SCATTER, block));
        // One sum from each child in the tree of hosts.
        assertEquals(2 * bytes, intoBusiestHost(simulator, CollectiveKind.REDUCE, count));
        // What four single ranks would need: two rounds of the whole, or twice three quarters.
        assertEquals(
                count > 8192 ? bytes * 3 / 2 : 2 * bytes, intoBusiestHost(simulator, CollectiveKind.ALL_REDUCE, count));
    }

    @Test
    void aFlatAlgorithmWouldCrossMoreOften() {
        Settings flat = Layouts.forcing(Settings.DEFAULTS, Algorithm.ALLGATHER_RING);
        Simulator simulator = new Simulator(flat, SIZE, Layouts.roundRobin(SIZE, HOSTS));
        assertEquals(4L * (SIZE - 1) * SIZE / HOSTS, intoBusiestHost(simulator, CollectiveKind.ALL_GATHER, 1));
    }

    @Test
    void anOperationThatDoesNotCommuteKeepsTwoLevelsOnlyIfHostsHoldRunsOfRanks() {
        for (boolean byBlocks : new boolean[] {true, false}) {
            Simulator simulator = new Simulator(
                    Settings.DEFAULTS, SIZE, byBlocks ? Layouts.blocks(SIZE, 3) : Layouts.roundRobin(SIZE, 3));
            Scenario scenario = new Scenario(CollectiveKind.ALL_REDUCE, SIZE, 0);
            scenario.ordered = true;
            simulator.run(scenario);
            assertEquals(byBlocks, simulator.picked() == Algorithm.ALLREDUCE_TWO_LEVEL);
        }
    }

    /** Over real transports with pretend hosts, only leaders address a rank of another host. */
    @Test
    void onlyLeadersUseTheNetwork() {
        int[] nodes = Layouts.roundRobin(6, 2);
        Job.run(6, nodes, Settings.DEFAULTS, member -> {
            Set<Integer> far = new HashSet<>();
            CollectiveState scope = member.collectives.open(5, member.rank, 6, 0, peer -> {
                if (nodes[peer] != nodes[member.rank]) {
                    far.add(peer);
                }
                return peer;
            });
            far.clear();
            for (CollectiveKind kind : List.of(
                    CollectiveKind.BARRIER,
                    CollectiveKind.BCAST,
                    CollectiveKind.ALL_GATHER,
                    CollectiveKind.REDUCE,
                    CollectiveKind.ALL_REDUCE)) {
                Scenario scenario = new Scenario(kind, 6, 0);
                scenario.count = 30_000;
                member.check(scope, scenario, CallForm.BLOCKING);
            }
            assertEquals(member.rank < 2 ? Set.of(1 - member.rank) : Set.of(), far);
            assertEquals("sm", member.bml.route((member.rank + 2) % 6).btl());
        });
    }

    private static long intoBusiestHost(Simulator simulator, CollectiveKind kind, int count) {
        Scenario scenario = new Scenario(kind, SIZE, 0);
        scenario.count = count;
        scenario.root = 7;
        return simulator.run(scenario).bytesIntoHost();
    }
}
