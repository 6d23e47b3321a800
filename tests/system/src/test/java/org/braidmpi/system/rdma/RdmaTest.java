package org.braidmpi.system.rdma;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.braidmpi.btl.openib.OpenibProvider;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;

/**
 * Runs every class of this package whose name ends in {@code OnRdma}, against the real libibverbs: on this host's
 * device if it has one, and otherwise in one boot of the Soft-RoCE guest. To add tests, add such a class.
 * {@code -Drdma.only=REGEX} runs those whose "Class.method" has a match.
 */
@Tag(Lab.TAG)
class RdmaTest {
    @TestFactory
    @Timeout(value = 25, unit = TimeUnit.MINUTES)
    Stream<DynamicTest> onARealDevice() throws Exception {
        List<String> command = new ArrayList<>();
        if (!new OpenibProvider().hostHasCard()) {
            Lab.requireRoot();
            Stream.of("qemu-system-x86_64", "busybox", "cpio", "rdma", "ibv_devinfo", "apt-get")
                    .forEach(Lab::requireProgram);
            command.add(Lab.checkout().resolve(".ci/soft-roce").toString());
        }
        command.addAll(List.of(Launch.java(), "-cp", System.getProperty("java.class.path")));
        command.addAll(RdmaSuite.QUICK_JVM);
        command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-Dseed=" + Seed.VALUE));
        boolean fullLoad = new OpenibProvider().hostHasCard() || Boolean.getBoolean(RdmaSuite.FULL_LOAD);
        command.add("-D" + RdmaSuite.FULL_LOAD + "=" + fullLoad);
        command.addAll(List.of("-Dbraid.test.root=" + Lab.checkout(), RdmaSuite.class.getName()));
        command.add(System.getProperty("rdma.only", ""));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putIfAbsent("SOFT_ROCE_TIMEOUT", "1200");
        Process suite = builder.start();
        try (BufferedReader output = suite.inputReader(StandardCharsets.UTF_8)) {
            List<DynamicTest> tests = new ArrayList<>();
            StringBuilder since = new StringBuilder();
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                System.out.println(line);
                since.append(line).append('\n');
                if (line.startsWith(RdmaSuite.PASSED) || line.startsWith(RdmaSuite.FAILED)) {
                    tests.add(verdict(line.split(" ")[1], line.startsWith(RdmaSuite.PASSED), since.toString()));
                    since.setLength(0);
                }
            }
            int status = suite.waitFor();
            tests.add(verdict(
                    "the suite ran to its end", status == 0 && !tests.isEmpty(), "status " + status + "\n" + since));
            return tests.stream();
        } finally {
            suite.destroy();
        }
    }

    private static DynamicTest verdict(String name, boolean passed, String output) {
        return DynamicTest.dynamicTest(name, () -> assertTrue(passed, name + ": " + output));
    }
}
