package org.braidmpi.system.rdma;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.btl.openib.OpenibProvider;
import org.braidmpi.btl.openib.ShutdownRace;
import org.braidmpi.btl.openib.SteppedJob;
import org.braidmpi.btl.testkit.Leaks;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;

class ShutdownOnRdma {
    private static String pinnedMemory() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmPin"))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void twoHundredJobsFinalizeAtOnceWithNoErrorOrLeak() throws Exception {
        ShutdownRace.cycleOfWholeRanks(new OpenibProvider(), Seed.VALUE);
        String pinned = pinnedMemory();
        Leaks leaks = new Leaks();
        for (int cycle = 0; cycle < 200; cycle++) {
            assertEquals(List.of(), ShutdownRace.cycleOfWholeRanks(new OpenibProvider(), Seed.VALUE + cycle));
        }
        leaks.assertNone();
        assertEquals(pinned, pinnedMemory());
    }

    @Test
    void aWriteThatIsUnderWayAtFinalizeArrives() throws Unavailable {
        for (int cycle = 0; cycle < 20; cycle++) {
            assertEquals(List.of(), ShutdownRace.cycle(new OpenibProvider(), Seed.VALUE + cycle, true));
        }
    }

    @Test
    void aDeadPeerIsReportedAndDoesNotHoldUpTheDrain() throws Unavailable {
        Settings impatient = ShutdownRace.SMALL.with("btl_openib_ib_timeout", 16);
        try (SteppedJob job = new SteppedJob(2, impatient, new OpenibProvider(), Seed.VALUE)) {
            job.connect(0, 1);
            job.rank(1).close();
            job.runUntil(job.rank(0).btl()::drain);
            assertEquals(1, job.complaints().size());
            assertTrue(
                    job.complaints().get(0).contains("a send failed: the peer did not answer"),
                    job.complaints()::toString);
        }
    }
}
