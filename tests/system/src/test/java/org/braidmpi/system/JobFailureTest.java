package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import mpi.MPI;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever ends one rank ends the job, with one message, the right status and nothing left behind. */
@EnabledOnOs(OS.LINUX)
class JobFailureTest {
    /** Rank 1 fails as the argument says, while the others wait for it. */
    public static final class Failing {
        public static void main(String[] arguments) throws Exception {
            if (arguments[0].equals("skipInit")
                    && System.getenv("OMPI_COMM_WORLD_RANK").equals("1")) {
                return;
            }
            MPI.Init(arguments);
            int rank = MPI.COMM_WORLD.getRank();
            System.out.println("ready " + rank + " " + ProcessHandle.current().pid());
            if (rank == Math.min(1, MPI.COMM_WORLD.getSize() - 1)) {
                if (!arguments[0].equals("wait")) {
                    // Not before a wait: srun would join another rank's "ready" to this unfinished line.
                    System.out.print("last words");
                }
                if (fail(arguments[0])) {
                    return;
                }
            }
            MPI.COMM_WORLD.recv(new byte[1], 1, MPI.BYTE, 1, 0);
        }

        private static boolean fail(String how) throws Exception {
            switch (how) {
                case "throw" -> {
                    new Thread(() -> LockSupport.parkNanos(Long.MAX_VALUE), "keeps the JVM alive").start();
                    throw new IllegalStateException("no input");
                }
                case "throwInThread" -> new Thread(() -> Integer.parseInt("seven"), "parser").start();
                case "fillHeap" -> {
                    for (List<long[]> held = HELD; ; ) {
                        held.add(new long[1024]);
                    }
                }
                case "abort" -> MPI.COMM_WORLD.abort(42);
                case "abort256" -> MPI.COMM_WORLD.abort(256);
                case "exit" -> System.exit(3);
                case "halt" -> Runtime.getRuntime().halt(0);
                case "return" -> {
                    return true;
                }
                default -> assertEquals("wait", how);
            }
            Thread.sleep(Long.MAX_VALUE);
            return false;
        }

        private static final List<long[]> HELD = new java.util.LinkedList<>();
    }

    static long pidOfRank(Running job, int rank) {
        return Long.parseLong(job.awaitLines("ready " + rank + " ", 1).get(0));
    }

    @ParameterizedTest
    @CsvSource({
        "throw, 1, java.lang.IllegalStateException: no input",
        "throwInThread, 1, uncaught exception in thread \"parser\" java.lang.NumberFormatException",
        "fillHeap, 1, java.lang.OutOfMemoryError",
        "exit, 3, exited with status 3 without calling MPI.Finalize",
        "abort, 42, JobFailureTest.java",
        "abort256, 1, 256",
        "halt, 1, exited without calling MPI.Finalize",
        "return, 1, exited without calling MPI.Finalize"
    })
    void aFailingRankEndsTheJob(String how, int status, String cause) {
        Outcome job = Launch.mpirun("-n", "2")
                .javaOptions("-Xmx32m")
                .java(Failing.class, how)
                .run();
        job.assertFailed(status, "braid: rank 1 on ", cause);
        assertTrue(job.out().contains("last words"), job::toString);
    }

    @Test
    void aRankThatNeverCallsInitIsNamed() {
        Launch.ranks(2, Failing.class, "skipInit").assertFailed(1, "rank 1 on ", "without calling MPI.Init");
    }

    @ParameterizedTest
    @CsvSource({"KILL, 137, sm", "KILL, 137, tcp", "TERM, 143, sm"})
    void aSignalToARankIsTheCauseAndNotItsPeersAborts(String signal, int status, String btl) {
        try (Running job = Launch.mpirun("-n", "3", "--mca", "btl", btl)
                .java(Failing.class, "wait")
                .start()) {
            job.awaitLines("ready ", 3);
            Running.signal(pidOfRank(job, 1), signal);
            job.finish().assertFailed(status, "rank 1 on ", "SIG" + signal);
        }
    }

    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143"})
    void aSignalToTheLauncherEndsEveryRank(String signal, int status) {
        // A test that runs in the background inherits an ignored SIGINT.
        List<String> withDefaultSignals = List.of("env", "--default-signal=INT");
        try (Running job = Launch.mpirun("-n", "2")
                .java(Failing.class, "wait")
                .under(withDefaultSignals)
                .start()) {
            job.awaitLines("ready ", 2);
            Running.signal(pidOfRank(job, 0), "STOP");
            Running.signal(job.pid(), signal);
            job.finish().assertFailed(status, "stopped by a signal");
        }
    }

    @Test
    void aKilledLauncherLeavesNothingEvenOfProgramsThatAreNotMpi() {
        Launch launch = Launch.mpirun("-n", "1").java(Failing.class, "wait");
        launch.with(":", "-n", "1", "sh", "-c", "trap '' TERM; (sleep 1000 &); echo started; sleep 1000");
        try (Running job = launch.start()) {
            job.awaitLines("started", 1);
            Running.signal(job.pid(), "KILL");
            job.finish().assertEnded(137);
        }
    }

    @Test
    @Tag(Lab.SLOW)
    void aLauncherThatWasStoppedForTooLongSaysWhyItsRanksEnded() {
        try (Running job = Launch.mpirun("--mca", "plm", "fork", "--mca", "plm_host_timeout", "5", "-H", "other")
                .with("sh", "-c", "echo started $$; exec sleep 1000")
                .start()) {
            long rank = Long.parseLong(job.awaitLines("started ", 1).get(0));
            Running.signal(job.pid(), "STOP");
            ProcessHandle.of(rank).ifPresent(process -> process.onExit().join());
            Running.signal(job.pid(), "CONT");
            job.finish().assertFailed(1, "as it lost mpirun", "plm_host_timeout");
        }
    }

    @Test
    void theNextJobRemovesTheFolderOfOneThatWasKilledWhole(@TempDir Path temporary) throws IOException {
        try (Running job = Launch.mpirun("-n", "1", "sh", "-c", "echo started; exec sleep 1000")
                .env("TMPDIR", temporary.toString())
                .start()) {
            job.awaitLines("started", 1);
            job.processes().forEach(process -> Running.signal(process.pid(), "STOP"));
            job.processes().forEach(ProcessHandle::destroyForcibly);
            job.finish();
        }
        assertEquals(1, temporary.toFile().list().length);
        Launch.mpirun("-n", "1", "true")
                .env("TMPDIR", temporary.toString())
                .run()
                .assertSucceeded();
        assertArrayEquals(new String[0], temporary.toFile().list());
    }

    @Test
    void theTimeLimitEndsScriptsAndTheirChildren() {
        Launch.mpirun("--timeout", "1", "-n", "2", "sh", "-c", "sleep 1000 & sleep 1000")
                .run()
                .assertFailed(110, "time limit of 1 s");
    }

    @Test
    void theFirstFailureGivesTheStatusAndNotARankThatWasEndedForIt() {
        Launch.mpirun("-n", "1", "sleep", "1000", ":", "-n", "1", "sh", "-c", "exit 42")
                .run()
                .assertFailed(42, "rank 1 on ", "status 42");
    }

    @Test
    void aProgramOrFolderThatIsMissingIsNamedOnce() {
        Launch.mpirun("-n", "3", "no-such-program").run().assertFailed(127, "no-such-program was not found");
        Launch.mpirun("-n", "3", "/etc/passwd").run().assertFailed(126, "/etc/passwd", "not executable");
        Launch.mpirun("-wdir", "/no/such", "true").run().assertFailed(1, "/no/such");
    }

    @Test
    void aJobOfOneRankWithoutTheLauncherEndsOnAnUncaughtException() {
        Launch.command().withBraidJar().java(Failing.class, "throw").run().assertFailed(1, "rank 0 on ", "no input");
    }
}
