package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs that take long: many ranks, and the build that a fresh checkout does by itself. */
@Tag(Lab.SLOW)
class LargeJobTest {
    @Test
    @Timeout(300)
    void sixtyFourRanksRun() {
        Outcome job = Launch.mpirun("-n", "64")
                .java(ClusterProgram.class)
                .limit(Duration.ofSeconds(280))
                .run();
        String[] hosts = Collections.nCopies(64, ThisHost.name()).toArray(String[]::new);
        assertEquals(ClusterProgram.expected(hosts), job.assertSucceeded().sortedLines());
    }

    @Test
    @Timeout(300)
    void twoCommandsInAFreshCheckoutBuildItOnce(@TempDir Path parent) throws IOException {
        Lab.requireProgram("mvn");
        Path copy = Files.createDirectory(parent.resolve("my checkout"));
        Launch.command(
                        "sh",
                        "-c",
                        "tar -C \"$0\" --exclude=target --exclude=.git -cf - . | tar -C \"$1\" -xf -",
                        Lab.checkout().toString(),
                        copy.toString())
                .run()
                .assertSucceeded();
        Launch launch = Launch.command(
                "sh", "-c", "\"$0\" -n 1 echo a & \"$0\" -n 1 echo b; wait; \"$0\" -n 1 echo c", copy + "/bin/mpirun");
        launch.env("BRAID_NO_BUILD", null).env("HOME", System.getenv("HOME")).limit(Duration.ofSeconds(280));
        Outcome outcome = launch.run().assertSucceeded();
        assertEquals(List.of("a", "b", "c"), outcome.sortedLines());
        assertEquals(1, outcome.messages().size(), outcome::toString);
    }
}
