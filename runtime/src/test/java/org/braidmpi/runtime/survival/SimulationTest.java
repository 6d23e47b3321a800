package org.braidmpi.runtime.survival;

import java.nio.file.Path;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Mutant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulationTest {
    @Test
    void allWhoReturnFromAnAgreementHaveTheSameValue() {
        new AgreementSimulation().run(2);
    }

    @Tag(Lab.SLOW)
    @Test
    void andSoInManyMoreOrders() {
        new AgreementSimulation().run();
    }

    @Test
    void aRevocationReachesAllOrNone() {
        new RevocationSimulation().run();
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
        held != null ? held : combine();              combine()
        proposed && allOrDead(holders);               proposed
        !proposed && allOrDead(reported);             !proposed
        out.commit(member, decided);                  out.hashCode()
        out.commit(coordinator, value);               out.hashCode()
        lost.or(report.dead());                       lost.size()
        value != null && covers(dead, value.dead());  value != null
        """)
    void everySafetyStepOfAnAgreementIsNeeded(String step, String instead, @TempDir Path folder) throws Exception {
        Mutant.assertCaught(AgreementSimulation.class, Agreement.class, step, instead, folder);
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
        out.set(member);                                     told.size()
        tellOnce(next < size ? next : out.nextClearBit(0));  tellOnce(next < size ? next : self)
        """)
    void everySafetyStepOfARevocationIsNeeded(String step, String instead, @TempDir Path folder) throws Exception {
        Mutant.assertCaught(RevocationSimulation.class, Revocation.class, step, instead, folder);
    }
}
