package org.braidmpi.system.mpj;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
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
import org.junit.jupiter.params.provider.ValueSource;

/** MPJ Express's commands, and the choice between the dialects. */
class CommandsTest {
    @TempDir
    Path folder;

    private void source(String name, String body) throws IOException {
        Files.writeString(folder.resolve(name + ".java"), """
            import mpi.*;
            public class %s {
                public static void main(String[] args) throws Exception {
                    String[] own = MPI.Init(args);
                    %s
                    MPI.Finalize();
                }
            }
            """.formatted(name, body));
    }

    private Outcome run(String line) {
        String[] words = line.split(" ");
        words[0] = Launch.bin(words[0]);
        return Launch.command(words).in(folder).run();
    }

    private static String mpjJar() {
        return Path.of(Launch.braidJar()).resolveSibling("mpj.jar").toString();
    }

    @Test
    void aSourceGetsItsDialectAndItsThreeArguments() throws IOException {
        source("Old", "System.out.println(MPI.COMM_WORLD.Rank() + \": \" + String.join(\" \", args) + own.length);");
        assertEquals(
                List.of("0: 0 2 smpdev x1", "1: 1 2 smpdev x1"),
                run("mpirun -n 2 Old.java x").assertSucceeded().sortedLines());
    }

    @Tag(Lab.SLOW)
    @Test
    void theWrongJarOrBothAreRefused() throws IOException {
        source("Old", "MPI.COMM_WORLD.Barrier();");
        source("New", "MPI.COMM_WORLD.barrier();");
        run("mpijavac Old.java New.java").assertFailed(1, "compile them apart");
        run("mpijavac -cp " + mpjJar() + " New.java").assertFailed(1, "other dialect");
        run("mpijavac Old.java").assertSucceeded();
        run("mpijavac New.java").assertSucceeded();
        run("mpjrun.sh -np 1 New").assertFailed(1, "start it with mpirun");
        run("mpirun -n 1 java -cp .:" + Launch.braidJar() + " Old").assertFailed(1, "braid classpath --mpj");
        String both = mpjJar() + ":" + Launch.braidJar() + ":.";
        run("mpirun -n 1 java -cp " + both + " Old").assertFailed(1, "both of Braid's dialects");
        Launch.command(Launch.java(), "-cp", both, "Old", "0", "1", "smpdev")
                .in(folder)
                .run()
                .assertErrHas("jars of both dialects");
    }

    @Tag(Lab.SLOW)
    @Test
    void abortGivesTheExitStatus() throws IOException {
        source("Quit", "if (MPI.COMM_WORLD.Rank() == 1) MPI.COMM_WORLD.Abort(7); Thread.sleep(100_000);");
        run("mpjrun.sh -np 2 Quit.java").assertFailed(7, "Abort was called with the code 7", "Quit.java:5");
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @ValueSource(strings = {"new int[1], 0, 1, MPI.INT", "new String[1], 0, 1, MPI.OBJECT"})
    void aDeadlockIsReported(String buffer) throws IOException {
        source("Stuck", "MPI.COMM_WORLD.Recv(" + buffer + ", 1 - MPI.COMM_WORLD.Rank(), 4);");
        Outcome job = run("mpjrun.sh -np 2 Stuck.java");
        assertNotEquals(0, job.status());
        job.assertErrHas("deadlock", "Recv", "tag 4", "Stuck.java:5");
    }

    @Tag(Lab.SLOW)
    @Test
    void aThreadThatHasYetToSendIsNoDeadlock() throws IOException {
        source("Late", """
            new Thread(() -> {
                java.util.concurrent.locks.LockSupport.parkNanos(5_000_000_000L);
                MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 1 - MPI.COMM_WORLD.Rank(), 4);
            }).start();
            MPI.COMM_WORLD.Recv(new int[1], 0, 1, MPI.INT, 1 - MPI.COMM_WORLD.Rank(), 4);
            MPI.COMM_WORLD.Barrier();
            """);
        run("mpjrun.sh -np 2 Late.java").assertSucceeded();
    }

    @Test
    void noDaemonIsNeeded() {
        assertTrue(run("mpjboot machines").assertSucceeded().out().contains("no daemon"));
        assertTrue(run("mpjhalt machines").assertSucceeded().out().contains("no daemon"));
        assertEquals(
                mpjJar(), run("braid classpath --mpj").assertSucceeded().out().strip());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        -np 2             | needs a class
        -np two Main      | -np is two
        -dev myrinet Main | -dev is myrinet
        -dev niodev Main  | write the file machines
        """)
    void badOptionsAreNamed(String options, String message) {
        run("mpjrun.sh " + options).assertFailed(2, message);
    }
}
