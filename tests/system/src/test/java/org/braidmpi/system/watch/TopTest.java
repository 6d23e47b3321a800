package org.braidmpi.system.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.MPI;
import org.braidmpi.launcher.jvm.Folders;
import org.braidmpi.system.harness.Cluster;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TopTest {
    /** Shared by the job and by top, which therefore sees no other job of this machine. Short, for the sockets. */
    private Path tmp;

    @BeforeEach
    void makeFolder() throws IOException {
        tmp = Files.createTempDirectory(Path.of("/tmp"), "top");
    }

    @AfterEach
    void removeFolder() {
        List<String> left = List.of(tmp.toFile().list());
        Folders.removeTree(tmp.toFile());
        assertEquals(List.of(), left);
    }

    @Test
    void theTableShowsAComputingAWaitingABusyAndAStoppedRank() throws Exception {
        top().run().assertFailed(1, "no job of yours is running");
        try (Running job = start(Launch.mpirun("-n", "4").java(Stuck.class))) {
            job.awaitLines("ready ", 4);
            List<Map<String, String>> ranks = tableOnceRankOneWaits();
            assertEquals("(computing)", ranks.get(0).get("IN"));
            assertTrue(ranks.get(0).get("FOR").startsWith(">"), ranks::toString);
            assertEquals("0", ranks.get(0).get("CALL/s"));
            assertTrue(ranks.get(0).get("WHERE").matches("Stuck.java:\\d+"), ranks::toString);
            assertEquals(List.of("2", "1", "0", "sm"), cells(ranks.get(1), "RECV", "UNEX", "SEND", "VIA"));
            assertTrue(
                    ranks.get(1).get("WHERE").contains("waits for a message from rank 0 with tag 2"), ranks::toString);
            assertNotEquals("0", ranks.get(2).get("OUT/s"));
            assertEquals("0", ranks.get(2).get("IN/s"));
            assertNotEquals("0", ranks.get(3).get("IN/s"));

            long pid = Stuck.pidOf(job, 1);
            Running.signal(pid, "STOP");
            assertEquals("(silent)", table().get(1).get("IN"));
            Running.signal(pid, "CONT");
            Stuck.release(job);
            assertEquals("", job.finish().assertSucceeded().err());
        }
    }

    @Tag(Lab.SLOW)
    @Test
    void oneOfSeveralJobsIsNamedByItsMpirun() throws Exception {
        try (Running far = start(
                        Launch.mpirun("--mca", "plm", "fork", "-H", "a:1,b:3").java(Stuck.class));
                Running other = start(Launch.mpirun("-n", "1", "sh", "-c", "echo ready; cat"))) {
            far.awaitLines("ready ", 4);
            other.awaitLines("ready", 1);
            assertEquals(3, top("--list").run().assertSucceeded().out().lines().count());
            top().run().assertFailed(1, "several jobs", far.pid() + "      4 ", "watch.Stuck");
            top("1").run().assertFailed(1, "no mpirun of yours has the process id 1");
            top("--interval", "0").run().assertFailed(2, "--interval is \"0\"");
            assertEquals("(starting)", table("" + other.pid()).get(0).get("IN"));
            List<Map<String, String>> ranks = tableOnceRankOneWaits("" + far.pid());
            assertEquals("b", ranks.get(1).get("HOST"));
            assertTrue(ranks.get(1).get("VIA").contains("tcp"), ranks::toString);
            Stuck.release(far);
            other.input().close();
            far.finish().assertSucceeded();
            other.finish().assertSucceeded();
        }
    }

    /** It is looked at forty times in the patience of a rank, and the looks must not count as activity. */
    @Tag(Lab.TAG)
    @Test
    void theLiveViewFitsItsTerminalAndDoesNotHideADeadlock() throws Exception {
        Lab.requireProgram("script");
        try (Running job = start(
                Launch.mpirun("-n", "2", "--mca", "mpi_deadlock_millis", "4000").java(Late.class))) {
            job.awaitLines("ready", 2);
            String command = "stty cols 80 rows 24; exec " + Launch.bin("braid") + " top --interval 0.1";
            try (Running top =
                    start(Launch.command("script", "-qec", command, "/dev/null").env("TERM", "xterm"))) {
                while (top.isAlive() && !top.out().contains("waits for a message from rank 0 with tag 0")) {
                    Thread.sleep(20);
                }
                Stuck.release(job);
                job.finish().assertFailed(1, "deadlock: ranks 0-1");
                String screens = top.finish().assertSucceeded().out();
                assertTrue(screens.contains("\033[?25h\033[?1049ljob " + job.pid() + " has ended"), screens);
                for (String line : screens.split("\033\\[[0-9;?]*[A-Za-z]")) {
                    assertTrue(line.length() <= 80, line);
                }
            }
        }
    }

    @Tag(Lab.SLOW)
    @Test
    void qLeavesTheLiveView() throws Exception {
        Lab.requireProgram("script");
        try (Running job = start(Launch.mpirun("-n", "4").java(Stuck.class))) {
            job.awaitLines("ready ", 4);
            String command = "stty cols 80 rows 24; exec " + Launch.bin("braid") + " top --interval 0.1";
            try (Running top = Launch.command("script", "-qec", command, "/dev/null")
                    .env("TERM", "xterm")
                    .env("TMPDIR", tmp.toString())
                    .stdin(null)
                    .start()) {
                Cluster.await(() -> top.out().contains("RANK HOST"), top::out);
                top.input().write('q');
                top.input().flush();
                assertTrue(top.finish().assertSucceeded().out().contains("\033[?1049l"));
            }
            assertTrue(job.isAlive());
            Stuck.release(job);
            job.finish().assertSucceeded();
        }
    }

    static final class Late {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            int rank = MPI.COMM_WORLD.getRank();
            System.out.println("ready");
            if (rank == 0) {
                assertEquals('g', System.in.read());
            }
            MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, 1 - rank, 0);
        }
    }

    private Running start(Launch launch) {
        return launch.env("TMPDIR", tmp.toString()).stdin(null).start();
    }

    private Launch top(String... arguments) {
        return Launch.braid("top").with(arguments).env("TMPDIR", tmp.toString());
    }

    /**
     * Rank 1 says that it is ready just before its receive. And a rank that must first load the classes for its answer
     * may miss a look, which leaves it without rates.
     */
    private List<Map<String, String>> tableOnceRankOneWaits(String... arguments) {
        List<Map<String, String>> ranks = table(arguments);
        boolean allHaveRates =
                ranks.stream().noneMatch(rank -> rank.get("CALL/s").equals("-"));
        return allHaveRates && ranks.get(1).get("WHERE").contains("waits") ? ranks : tableOnceRankOneWaits(arguments);
    }

    private List<Map<String, String>> table(String... arguments) {
        String out =
                top("--interval", "0.3").with(arguments).run().assertSucceeded().out();
        System.out.println(out);
        List<String> lines = out.lines().toList();
        String[] headings = lines.get(0).strip().split(" +");
        return lines.stream()
                .skip(1)
                .map(line -> line.strip().split(" +", headings.length))
                .map(cells -> IntStream.range(0, headings.length)
                        .boxed()
                        .collect(Collectors.toMap(i -> headings[i], i -> cells[i])))
                .toList();
    }

    private static List<String> cells(Map<String, String> row, String... headings) {
        return Stream.of(headings).map(row::get).toList();
    }
}
