package org.braidmpi.system.mpj;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LooseEndsTest {
    @ParameterizedTest
    @ValueSource(strings = {"pending", "unfinalized"})
    void theJobSucceedsInSilence(String how) {
        String source = Lab.checkout()
                .resolve("tests/system/src/test/resources/mpj/LooseEnds.java")
                .toString();
        Outcome job = Launch.mpirun("-n", "2", source, how).run().assertSucceeded();
        assertEquals("done\ndone\n", job.out());
        assertEquals("", job.err());
    }
}
