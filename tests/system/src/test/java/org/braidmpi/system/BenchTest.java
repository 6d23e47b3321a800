package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The benchmark's commands, with budgets so small that their figures mean nothing. */
class BenchTest {
    @TempDir
    Path folder;

    @Test
    void printsOsuTablesAndShowsThemAgainFromJson() {
        String json = folder.resolve("saved.json").toString();
        String out = brief("bench", "latency", "rate", "memory", "-s", "1,4k:8k", "--json", json)
                .run()
                .assertSucceeded()
                .out();
        List<String> sizes = out.lines()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .map(line -> line.split(" ")[0])
                .toList();
        assertEquals(List.of("1", "4096", "8192", "1", "4096", "8192"), sizes);
        assertHas(out, "# Braid Latency Test", "p99 (us)", "Messages/s", "Resident memory");
        assertHas(Launch.braid("bench", "show", json).run().assertSucceeded().out(), out);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        bench pingpang                    | no operation "pingpang"
        bench --mpj put                   | --mpj cannot measure put
        bench -s 3x                       | the size "3x"
        bench compare --peer-home nowhere | no mpicc and mpirun in nowhere
        tune -o nowhere/tuned.conf        | cannot write the file nowhere/tuned.conf
        """)
    void badArgumentsAreNamed(String arguments, String message) {
        Launch.braid(arguments.split(" ")).run().assertFailed(2, message);
    }

    @Test
    @Tag(Lab.SLOW)
    void theDialectOfMpjExpressRunsBesideMpi() {
        String out = brief("bench", "compare", "--mpj", "-s", "64", "--data", "rewritten")
                .with("latency", "rate", "collectives", "gather", "scatter")
                .run()
                .assertSucceeded()
                .out();
        assertEquals(10, out.lines().filter(line -> line.endsWith("braid/mpi")).count(), out);
    }

    @Test
    @Tag(Lab.SLOW)
    void recordingIsMeasuredOnlyIfNoEventIsDropped() {
        String[] words = {"bench", "recording", "--rounds", "1", "--blocks", "2"};
        assertHas(Launch.braid(words).run().assertSucceeded().out(), "plain ", "ns a call", "ns an event");
        Launch.braid(words)
                .env("BRAID_MCA_mpi_trace_limit", "100")
                .run()
                .assertEnded(1)
                .assertErrHas("were dropped");
    }

    @Test
    void theTypedApiIsMeasuredBesideThePackageMpi() {
        assertHas(
                Launch.braid("bench", "api", "--rounds", "1")
                        .run()
                        .assertSucceeded()
                        .out(),
                "pingpong:1 ",
                "allgather:131072",
                "records",
                "tasks a second",
                "fresh");
        Launch.braid("bench", "api", "nothing").run().assertFailed(2, "\"nothing\"", "pingpong");
    }

    @Test
    @Tag(Lab.TAG)
    void libfabricIsMeasuredBesideItsOwnPingPong() {
        Lab.requireProgram("fi_pingpong");
        String out = Launch.braid("bench", "ofi", "--rounds", "1")
                .run()
                .assertSucceeded()
                .out();
        assertTrue(out.matches("(?s).*\\n +\\d+\\.\\d\\d +\\d+\\.\\d\\d\\nBraid adds -?\\d.*"), out);
    }

    @Test
    void aJobThatFailsIsReportedWithItsReason() {
        brief("bench", "barrier", "--mca", "pml_eager_limit", "lots")
                .run()
                .assertEnded(1)
                .assertErrHas("braid failed in barrier", "pml_eager_limit is \"lots\"");
    }

    @Test
    @Tag(Lab.TAG)
    void everyTwinRunsBesideBraid() {
        requirePeers();
        String out = brief("bench", "compare", "-v", "-s", "64", "--data", "rewritten", "--peers", "ompi4,mpich")
                .with("latency", "rate", "collectives", "gather", "scatter", "posted", "unexpected")
                .run()
                .assertSucceeded()
                .out();
        for (String contender : List.of("braid", "ompi4", "ompi4/copy", "mpich")) {
            assertEquals(
                    12,
                    out.lines()
                            .filter(line -> line.startsWith("    " + contender + " "))
                            .count(),
                    out);
        }
        assertHas(out, "geometric mean");
    }

    @Test
    @Tag(Lab.TAG)
    void theSolversAgreeWithTheirTwins() {
        requirePeers();
        Outcome outcome = brief("bench", "table", "solvers", "--solver-seconds", "0.03", "--peers", "mpich")
                .with("-o", folder.toString())
                .run()
                .assertSucceeded();
        assertHas(outcome.out(), "| Stencil and conjugate gradients | best peer | 2 |");
    }

    @Test
    @Tag(Lab.SLOW)
    void theTableNeedsNoPeer() throws IOException {
        brief("bench", "table", "tcp", "startup", "first", "matching", "-s", "8", "--peers", "none")
                .with("-o", folder.toString())
                .run()
                .assertSucceeded()
                .assertErrHas("row 4 of 4");
        assertHas(Files.readString(folder.resolve("results.md")), "| its warm time | 1 |", "| alltoall | 8 B |");
        assertHas(Files.readString(folder.resolve("index.html")), "2 ranks, TCP, rewritten data", "Start-up");
    }

    @Test
    @Tag(Lab.TAG)
    void theRowsOfPatternsAndFreshJobsRunBesideTheirTwins() throws IOException {
        requirePeers();
        Outcome outcome = brief("bench", "table", "patterns", "early", "fresh", "sends", "tail", "floor", "source")
                .with("-s", "64", "--peers", "ompi4", "-o", folder.toString())
                .run()
                .assertSucceeded();
        assertFalse(outcome.err().contains("failed"), outcome.err());
        assertHas(
                outcome.out(),
                "| Application patterns, shared memory | best peer | 13 |",
                "first five seconds | best peer | 12 |",
                "halo loop | best peer | 1 |",
                "barrier | best peer | 2 |",
                "TCP | bare Java | 1 |",
                "| its class file | 1 |");
    }

    @Test
    @Tag(Lab.SLOW)
    void tuneWritesAFileThatBraidAccepts() throws IOException {
        Path file = folder.resolve("tuned.conf");
        brief("tune", "coll_allgather_limit", "-n", "2", "-o", file.toString())
                .run()
                .assertSucceeded();
        assertHas(Files.readString(file), "# coll_allgather_limit: ");
        assertEquals(
                "",
                Launch.braid("info", "--tune", file.toString())
                        .run()
                        .assertSucceeded()
                        .err());
    }

    private static Launch brief(String... arguments) {
        return Launch.braid(arguments).with("--rounds", "1", "--millis", "1", "--warmup", "0");
    }

    private static void requirePeers() {
        Lab.requireProgram("mpicc.openmpi");
        Lab.requireProgram("mpicc.mpich");
    }

    private static void assertHas(String text, String... parts) {
        for (String part : parts) {
            assertTrue(text.contains(part), "no \"" + part + "\" in:\n" + text);
        }
    }
}
