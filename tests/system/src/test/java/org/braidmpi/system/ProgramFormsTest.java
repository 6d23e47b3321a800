package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.MPI;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways to name a program, and the commands beside mpirun. */
class ProgramFormsTest {
    private static final String SOURCE = """
        package demo;
        import mpi.MPI;
        public class Hello {
            public static void main(String[] arguments) throws Exception {
                MPI.Init(arguments);
                System.out.println(MPI.COMM_WORLD.getRank() + "/" + MPI.COMM_WORLD.getSize() + " " + arguments[0]);
                MPI.Finalize();
            }
        }
        """;

    private static final List<String> TWO_RANKS = List.of("0/2 a b", "1/2 a b");

    @TempDir
    Path folder;

    /** Prints what the launcher chose for its JVM. */
    public static final class Jvm {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            String collector = java.lang.management.ManagementFactory.getGarbageCollectorMXBeans()
                    .get(0)
                    .getName();
            System.out.println(Runtime.getRuntime().maxMemory() + " " + collector);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                try {
                    MPI.Finalize();
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            }));
        }
    }

    @Test
    void aSourceFileIsCompiledAndRun() throws IOException {
        Files.writeString(folder.resolve("Other.java"), SOURCE);
        assertEquals(TWO_RANKS, mpirun("Other.java", "a b").assertSucceeded().sortedLines());
        assertArrayEquals(new String[] {"Other.java"}, folder.toFile().list());
    }

    @Test
    void aSourceFileThatDoesNotCompileSaysSoOnce() throws IOException {
        Files.writeString(folder.resolve("Bad.java"), "class Bad {\n int x = y; }");
        Outcome job = mpirun("java", "-ea", "Bad.java").assertFailed(1, "does not compile");
        assertEquals(
                1,
                job.err()
                        .lines()
                        .filter(line -> line.startsWith("Bad.java:2: error"))
                        .count(),
                job::toString);
    }

    @Test
    void whatMpijavacCompilesRunsAsAClassAsAJarAndAlone() throws IOException {
        Files.writeString(folder.resolve("Hello.java"), SOURCE);
        Launch.command(Launch.bin("mpijavac"), "-d", ".", "Hello.java")
                .in(folder)
                .run()
                .assertSucceeded();
        assertEquals(
                TWO_RANKS, mpirun("java", "demo.Hello", "a b").assertSucceeded().sortedLines());

        String jar = folder.resolve("my app.jar").toString();
        java.util.spi.ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(System.out, System.err, "cfe", jar, "demo.Hello", "-C", folder.toString(), "demo");
        assertEquals(
                TWO_RANKS, mpirun("java", "-jar", jar, "a b").assertSucceeded().sortedLines());

        String braid = Launch.braid("classpath").run().assertSucceeded().out().strip();
        Outcome alone = Launch.command(Launch.java(), "-cp", braid + ":" + jar, "demo.Hello", "x")
                .run();
        assertEquals("0/1 x\n", alone.assertSucceeded().out());
    }

    @Test
    void ranksShareTheMemoryUnlessTheUserChoseAndMayFinalizeInAHook() {
        var system = (com.sun.management.OperatingSystemMXBean)
                java.lang.management.ManagementFactory.getOperatingSystemMXBean();
        Launch launch = Launch.mpirun("-n", "2").java(Jvm.class).with(":", "-n", "1");
        List<String> lines = launch.javaOptions("-Xmx64m", "-XX:+UseG1GC")
                .java(Jvm.class)
                .run()
                .assertSucceeded()
                .sortedLines();
        assertTrue(lines.contains((64 << 20) + " G1 Young Generation"), lines::toString);
        List<String> tuned = lines.stream().filter(line -> !line.contains("G1")).toList();
        assertEquals(2, tuned.size());
        assertTrue(Long.parseLong(tuned.get(0).split(" ")[0]) < system.getTotalMemorySize() / 5, lines::toString);
    }

    @Test
    void argumentsVariablesAndTheFolderArriveExactlyThroughALinkAndInTheCLocale() throws IOException {
        Path link = Files.createSymbolicLink(
                Files.createDirectory(folder.resolve("my bin")).resolve("run"), Path.of(Launch.bin("mpiexec")));
        String script =
                "\"$0\" -n 1 -x A='$x \"y\"' -x B -wdir 'my bin' sh -c 'printf \"%s|\" \"$A\" \"$B\" \"$LC_ALL\""
                        + " \"${PWD##*/}\" \"$@\"' sh '' -n \"$(printf 'gr\\303\\274n')\"";
        Outcome job = Launch.command("sh", "-c", script, link.toString())
                .env("B", "b")
                .env("LC_ALL", "C")
                .in(folder)
                .run();
        assertEquals("$x \"y\"|b|C|my bin||-n|gr\u00fcn|", job.assertSucceeded().out());
    }

    @Test
    @Tag(Lab.TAG)
    void aRankIsBoundAsReported() {
        Lab.requireProgram("taskset");
        int cpu = ThisHost.allowedCpus().nextSetBit(0);
        Outcome job = Launch.mpirun(
                        "-n",
                        "1",
                        "--bind-to",
                        "hwthread",
                        "--report-bindings",
                        "grep",
                        "Cpus_allowed_list",
                        "/proc/self/status")
                .run();
        assertEquals("Cpus_allowed_list:\t" + cpu + "\n", job.assertSucceeded().out());
        job.assertErrHas("is bound to processors " + cpu + "\n");
    }

    @Test
    void aMistypedSettingIsNamedOnceWithTheNearest() {
        Outcome job = Launch.mpirun("-n", "2", "--mca", "btl_tcp_if_inclde", "lo", "--mca", "pml", "ob1", "true")
                .run();
        assertEquals(
                List.of("braid: warning: there is no setting btl_tcp_if_inclde, so it is ignored. Did you mean"
                        + " btl_tcp_if_include?"),
                job.assertSucceeded().messages());
    }

    @Test
    void infoListsTransportsAndSettings() {
        String info = Launch.braid("info", "--mca", "plm_host_timeout", "7")
                .run()
                .assertSucceeded()
                .out();
        for (String text : List.of("sm: usable", "tcp: usable", "plm_host_timeout = 7  (integer; the default is 75)")) {
            assertTrue(info.contains(text), info);
        }
        Launch.braid("inf").run().assertFailed(2, "The nearest is info");
    }

    @Test
    void helpAndVersionNeedNoProgram() {
        assertTrue(Launch.mpirun("--help").run().assertSucceeded().out().contains("--tag-output"));
        assertTrue(Launch.mpirun("--version").run().assertSucceeded().out().matches("mpirun \\(Braid\\) \\d+\\..*\n"));
    }

    private Outcome mpirun(String... program) {
        return Launch.mpirun("-n", "2").with(program).in(folder).run();
    }

    @Test
    void aSourceProgramLeavesBraidFirstOnTheClassPath() throws IOException {
        Files.writeString(folder.resolve("Hello.java"), SOURCE);
        mpirun("-v", "java", "-cp", Launch.braidJar(), "Hello.java", "a b")
                .assertSucceeded()
                .assertErrHas("-cp " + Launch.braidJar() + ":");
    }
}
