package org.braidmpi.system.mpj;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.braidmpi.system.harness.Cluster;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Class files that were compiled against MPJ Express itself. */
@Tag(Lab.TAG)
class CompiledProgramsTest {
    private static final String MPJ_EXPRESS = "/usr/share/java/mpj.jar";

    @TempDir
    static Path folder;

    @BeforeAll
    static void compile() {
        Lab.require(new File(MPJ_EXPRESS).exists(), "needs Debian's libmpj-java");
        for (String program : List.of("MatrixProduct", "TaskFarm", "Tour")) {
            Path source = Lab.checkout().resolve("tests/system/src/test/resources/mpj/" + program + ".java");
            tool("javac", "-nowarn", "-cp", MPJ_EXPRESS, "-d", folder.toString(), source.toString());
        }
        tool(
                "jar",
                "cfe",
                folder + "/farm.jar",
                "TaskFarm",
                "-C",
                folder.toString(),
                "TaskFarm.class",
                "-C",
                folder.toString(),
                "TaskFarm$Task.class");
    }

    private static void tool(String name, String... arguments) {
        assertEquals(0, ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments));
    }

    private static Launch mpjrun(String line) {
        return Launch.command(Launch.bin("mpjrun.sh")).with(line.split(" ")).in(folder);
    }

    private static List<String> lines(Launch launch) {
        return launch.run().assertSucceeded().sortedLines();
    }

    @Test
    void onOneHost() {
        assertEquals(3, lines(mpjrun("-np 3 Tour")).size());
        assertEquals(List.of("3600 of 3600 right"), lines(mpjrun("-np 2 -cp " + MPJ_EXPRESS + " MatrixProduct 30")));
        assertEquals(List.of("sum 22140 with [-np, 9]"), lines(mpjrun("-np 3 -Xmx64m -jar farm.jar -np 9")));
        assertEquals(
                List.of("sum 22140 with [a]"),
                lines(Launch.mpirun("-n", "2", "java", "TaskFarm", "a").in(folder)));
    }

    @Test
    void withNoLauncher() {
        String path =
                Launch.braid("classpath", "--mpj").run().assertSucceeded().out().strip() + ":" + folder;
        assertEquals(
                List.of("alone with [a, b, c]"),
                lines(Launch.command(Launch.java(), "-cp", path, "TaskFarm", "a", "b", "c")));
        assertEquals(
                List.of("sum 22140 with [a]"),
                lines(Launch.command(Launch.java(), "-cp", path, "TaskFarm", "0", "1", "smpdev", "a")));
    }

    @Test
    void acrossTwoHosts() throws IOException {
        Files.writeString(folder.resolve("machines"), "h0\n# the other\nh1\n");
        try (Cluster cluster = Cluster.start(2)) {
            assertEquals(
                    List.of("0 on h0", "1 on h1", "2 on h0"),
                    lines(cluster.on("h0", mpjrun("-np 3 -dev niodev Tour"))));
            assertEquals(
                    List.of("160000 of 160000 right"),
                    lines(cluster.on("h0", mpjrun("-np 2 -dev niodev MatrixProduct 200"))));
            cluster.hide("h1", Lab.checkout());
            assertEquals(
                    List.of("sum 22140 with [a]"),
                    lines(cluster.on("h0", mpjrun("-np 4 -dev hybdev -src -machinesfile machines -jar farm.jar a"))));
            cluster.assertClean();
        }
    }
}
