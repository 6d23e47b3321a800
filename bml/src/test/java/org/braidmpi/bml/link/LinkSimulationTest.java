package org.braidmpi.bml.link;

import java.nio.file.Path;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Mutant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinkSimulationTest {
    @Test
    void aStreamIsWholeWhereverItIsCut() {
        new LinkSimulation().run(20);
    }

    @Tag(Lab.SLOW)
    @Test
    void andWhereverItsRepairIsCut() {
        new LinkSimulation().run();
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
        Link;    .btl().release(peer);                                .btl()
        Streams; outlet.replayFrom = outlet.log.acknowledged();       outlet.replayFrom = outlet.log.end()
        Streams; outlet.open = !greetingDue;                          outlet.open = true
        Streams; outlet.log.acknowledged() == outlet.replayEnd;       true
        Streams; inlet.dropRecord();                                  inlet.hashCode()
        Streams; outlet.log.endLoans(loan);                           loan.count(-1)
        Inlet;   if (partial < 0);                                    if (partial < 1 << 30)
        """)
    void everySafetyStepIsNeeded(String name, String step, String instead, @TempDir Path folder) throws Exception {
        Class<?> original = Class.forName(getClass().getPackageName() + "." + name);
        Mutant.assertCaught(LinkSimulation.class, original, step, instead, folder);
    }
}
