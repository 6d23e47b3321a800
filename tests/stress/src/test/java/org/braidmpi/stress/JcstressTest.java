package org.braidmpi.stress;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs every jcstress test of this module. {@code -Dstress.millis=N} and {@code -Dstress.only=REGEX} run longer or
 * fewer.
 */
@Tag(Lab.SLOW)
class JcstressTest {
    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void noForbiddenOutcomeIsSeen(@TempDir Path folder) throws Exception {
        Lab.require(Runtime.getRuntime().availableProcessors() >= 2, "needs two processors");
        Path log = folder.resolve("log");
        Process run = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        "org.openjdk.jcstress.Main",
                        "-v",
                        "-t",
                        System.getProperty("stress.only", "org.braidmpi"),
                        "-time",
                        System.getProperty("stress.millis", "300"),
                        "-iters",
                        "3",
                        "-f",
                        "1",
                        "-fsm",
                        "1",
                        "-sc",
                        "false",
                        "-af",
                        "NONE",
                        "-pth",
                        "false",
                        "-jvmArgs",
                        "-XX:+UseSerialGC")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            int status = run.waitFor();
            String output = Files.readString(log);
            System.out.println(output.substring(Math.max(0, output.indexOf("RUN RESULTS"))));
            assertEquals(0, status, output);
            assertTrue(
                    output.contains("[OK] org.braidmpi.") && !output.contains("[FAILED]") && !output.contains("ERROR]"),
                    output);
        } finally {
            run.descendants().forEach(ProcessHandle::destroyForcibly);
            run.destroyForcibly();
        }
    }
}
