package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Standard output, error and input between the ranks and the user. */
class OutputTest {
    /** Writes long lines of its own letter, a few bytes at a time. */
    public static final class Chatty {
        public static void main(String[] arguments) {
            int rank = Integer.parseInt(System.getenv("OMPI_COMM_WORLD_RANK"));
            String piece = Character.toString('a' + rank).repeat(1000);
            for (int line = 1; line <= 100; line++) {
                for (int i = 0; i < line; i++) {
                    System.out.print(piece);
                    System.out.flush();
                }
                System.out.println();
            }
        }
    }

    @Test
    void linesNeverMixAndKeepTheirOrder() {
        int[] seen = new int[3];
        for (String line : Launch.ranks(3, Chatty.class).assertSucceeded().out().split("\n")) {
            int rank = line.charAt(0) - 'a';
            assertTrue(
                    line.equals(line.substring(0, 1).repeat(1000 * ++seen[rank])),
                    "line " + seen[rank] + " of " + rank);
        }
        assertArrayEquals(new int[] {100, 100, 100}, seen);
    }

    @Test
    void standardInputReachesRankZeroByteForByte() {
        byte[] bytes = new byte[3 << 20];
        Seed.random().nextBytes(bytes);
        assertArrayEquals(
                bytes,
                Launch.mpirun("-n", "3", "cat")
                        .stdin(bytes)
                        .run()
                        .assertSucceeded()
                        .outBytes());
    }

    @ParameterizedTest
    @CsvSource({"1, 0:0 1:6", "all, 0:6 1:6", "none, 0:0 1:0"})
    void standardInputGoesWhereItIsSent(String target, String counts) {
        Outcome job = Launch.mpirun("-n", "2", "--stdin", target, "sh", "-c", "echo $OMPI_COMM_WORLD_RANK:$(wc -c)")
                .stdin("hello\n".getBytes(StandardCharsets.UTF_8))
                .run();
        assertEquals(List.of(counts.split(" ")), job.assertSucceeded().sortedLines());
    }

    @Test
    void aPromptIsShownBeforeItsAnswer() throws IOException {
        try (Running job = Launch.mpirun("-n", "1", "sh", "-c", "printf 'name? '; read n; echo hello $n")
                .stdin(null)
                .start()) {
            job.awaitLines("name? ", 1);
            job.input().write("Ada\n".getBytes(StandardCharsets.UTF_8));
            job.input().flush();
            assertEquals("name? hello Ada\n", job.finish().assertSucceeded().out());
        }
    }

    @Test
    void linesAreLabelledAndKeptInFiles(@TempDir Path folder) throws IOException {
        Outcome job = Launch.mpirun(
                        "-n", "2", "--tag-output", "--timestamp-output", "--output-filename", folder.toString())
                .with("sh", "-c", "echo out $OMPI_COMM_WORLD_RANK; echo err >&2")
                .run()
                .assertSucceeded();
        String time = "\\w{3} \\w{3} [ \\d]\\d \\d\\d:\\d\\d:\\d\\d \\d{4}";
        assertEquals(
                List.of("[1,0]<stdout>:out 0", "[1,1]<stdout>:out 1"),
                job.out().lines().map(line -> line.split(time)[1]).sorted().toList());
        job.assertErrHas("[1,1]<stderr>:err\n");
        assertEquals("out 1\n", Files.readString(folder.resolve("1/rank.1/stdout")));
        assertEquals("err\n", Files.readString(folder.resolve("1/rank.0/stderr")));
    }

    @Test
    void aReaderThatLeavesEndsTheJob() {
        Outcome job = Launch.command("sh", "-c", "\"$0\" -n 2 -l yes | head -n 1", Launch.bin("mpirun"))
                .run();
        assertTrue(job.assertSucceeded().out().matches("\\[[01]] y\n"), job::toString);
    }

    @Test
    void outputThatCannotBeWrittenFailsTheJob() {
        Launch.command("sh", "-c", "\"$0\" -n 1 echo result >/dev/full", Launch.bin("mpirun"))
                .run()
                .assertFailed(1, "cannot write");
    }

    @Test
    void aProcessThatARankLeavesBehindDoesNotHoldUpTheEnd() {
        Outcome job = Launch.mpirun("-n", "1", "sh", "-c", "sleep 1000 & sleep 0.2; echo done")
                .run();
        assertEquals("done\n", job.assertSucceeded().out());
    }
}
