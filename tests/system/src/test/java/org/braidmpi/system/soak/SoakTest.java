package org.braidmpi.system.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.braidmpi.system.soak.Scenario.Purpose;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class SoakTest {
    private final Soak soak = new Soak(Seed.VALUE, Network.available());

    @Test
    @Tag(Lab.SLOW)
    @Timeout(300)
    void aShortSoakPasses() {
        soak.soak(Duration.ofSeconds(30));
    }

    @Test
    @Tag(Lab.SLOW)
    void cyclesLeaveNothing() {
        soak.cycles(10);
    }

    @Test
    @Tag(Lab.SLOW)
    @Timeout(300)
    void repeatedRoundsLeakNothingAndADeliberateLeakIsFound() {
        Scenario scenario = new Scenario(Network.MIXED, Purpose.REPEAT, Seed.VALUE);
        System.out.println(Usage.table(SoakJob.run(scenario, Duration.ZERO, Usage.SAMPLES * SoakProgram.LAP)
                .usage()));
        System.setProperty(SoakProgram.LEAK, "true");
        try {
            String found = assertThrows(
                            AssertionError.class, () -> SoakJob.run(scenario, Duration.ZERO, 3 * SoakProgram.LAP))
                    .getMessage();
            assertTrue(found.contains("descriptors grew") && found.contains("mapped KiB grew"), found);
        } finally {
            System.clearProperty(SoakProgram.LEAK);
        }
    }

    @Test
    @Tag(Lab.SLOW)
    void theMpjProgramPasses() {
        Scenario scenario = LongStream.iterate(Seed.VALUE, seed -> seed + 1)
                .mapToObj(seed -> new Scenario(Network.MIXED, Purpose.RUN, seed))
                .filter(drawn -> drawn.mpj)
                .findFirst()
                .orElseThrow();
        assertTrue(SoakJob.run(scenario, Duration.ofSeconds(2), 20).checkedBytes() > 0);
    }

    @Test
    void aNameGivesTheSameJobAgain() {
        Scenario scenario = new Scenario(Network.FAKE_VERBS, Purpose.BREAK, Seed.VALUE);
        assertEquals(scenario.toString(), Scenario.named(scenario.name()).toString());
    }

    @Test
    void oneWrongByteIsNoticedWhereverItLies() {
        Shape everyOther = new Shape(Element.SHORT, Element.SHORT.type, new int[] {0}, 2, "every other");
        ByteBuffer memory = ByteBuffer.allocate(32);
        Data data = Data.over(everyOther, memory).fill(0, 6, Step.values(Element.SHORT, Seed.VALUE, 0));
        for (int i = 0; i < memory.capacity(); i++) {
            assertEquals(32, data.verify("sound"));
            memory.put(i, (byte) (memory.get(i) ^ 1));
            assertThrows(WrongResult.class, () -> data.verify("damaged"));
            memory.put(i, (byte) (memory.get(i) ^ 1));
        }
    }

    @Test
    void steadyGrowthIsNoticedButNotAWarmUpOrAPeak() {
        List<Usage> samples = IntStream.range(0, Usage.SAMPLES)
                .mapToObj(
                        i -> new Usage(0, i, i, Math.min(i, 3) * 9000, i == 10 ? 99_000 : 1000, 1000, 1000, 20 + i, 9))
                .toList();
        assertEquals(List.of("rank 0: descriptors grew from 24 to 28"), Usage.growth(samples, false));
    }
}
