package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import org.braidmpi.launcher.agent.Signals;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that end in other ways than by Finalize in main, and the signals that mpirun gets. */
@EnabledOnOs(OS.LINUX)
class JobEndTest {
    private static final String OPTIONAL = "orte_allowed_exit_without_sync";

    /** Rank 0 sends and exits. Rank 1 waits until it has gone, and then does what the argument says. */
    public static final class Leaver {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            Intracomm world = MPI.COMM_WORLD;
            long pid = world.bcast(ProcessHandle.current().pid(), 0);
            int[] data = new int[5000];
            if (world.getRank() == 0) {
                Arrays.fill(data, 7);
                world.send(data, 1, 0);
                System.exit(0);
            }
            while (ProcessHandle.of(pid).isPresent()) {
                Thread.sleep(10);
            }
            if (world.getRank() == 1) {
                world.send(new int[1], 0, 1);
                world.recv(data, 0, 0);
                System.out.println("got " + data[data.length - 1]);
            }
            goOn(arguments[0], world, data);
            MPI.Finalize();
        }

        private static void goOn(String how, Intracomm world, int[] data) throws Exception {
            switch (how) {
                case "recv" -> world.recv(data, 0, 5);
                case "any" -> world.recv(data, MPI.ANY_SOURCE, 5);
                case "longSend" -> world.send(new int[1 << 20], 0, 5);
                case "barrier" -> world.barrier();
                case "future" -> world.iRecv(data, 0, 5).toFuture().join();
                case "test" -> {
                    for (Request open = world.iRecv(data, 0, 5); !open.test(); ) {
                        Thread.onSpinWait();
                    }
                }
                case "exit" -> System.exit(0);
                case "deadlock" -> world.recv(data, 3 - world.getRank(), 5);
                default -> world.sendRecvReplace(data, 1, MPI.INT, 3 - world.getRank(), 2, MPI.ANY_SOURCE, 2);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"sm, talk", "tcp, talk", "tcp, exit"})
    void ranksThatDoNotNeedTheLeaverFinish(String btl, String how) {
        Outcome job = Launch.mpirun("-n", "3", "--mca", "btl", btl)
                .java(Leaver.class, how)
                .run();
        job.assertFailed(1, "rank 0 on ", "exited without calling MPI.Finalize", OPTIONAL);
        assertEquals(List.of("got 7"), job.sortedLines());
    }

    @Test
    void theExitMayBeAllowedAlsoWhenItEmptiesAHost() {
        Outcome job = Launch.mpirun("--mca", OPTIONAL, "1", "--mca", "plm", "fork", "-H", "other,localhost:2")
                .java(Leaver.class, "talk")
                .run();
        assertEquals("", job.assertSucceeded().err());
    }

    @ParameterizedTest
    @CsvSource({"sm, recv", "tcp, recv", "sm, any", "tcp, longSend", "sm, barrier", "sm, future", "sm, test"})
    void aRankThatNeedsTheLeaverEndsTheJob(String btl, String how) {
        Launch.mpirun("-n", "2", "--mca", "btl", btl, "--mca", OPTIONAL, "1", "--mca", "mpi_deadlock_millis", "0")
                .java(Leaver.class, how)
                .run()
                .assertFailed(
                        1, "braid: rank 0 on ", "exited without calling MPI.Finalize, but rank 1", "JobEndTest.java");
    }

    @Test
    void aDeadlockIsFoundWithoutRankZero() {
        Launch.mpirun("-n", "3", "--mca", "mpi_deadlock_millis", "200")
                .java(Leaver.class, "deadlock")
                .run()
                .assertFailed(1, "deadlock: ranks 1-2", "rank 0 exited");
    }

    /** Its shutdown hook takes the first argument's milliseconds at rank 1, and then uses MPI and finalizes. */
    public static final class Hooked {
        public static void main(String[] arguments) throws Exception {
            MPI.InitThread(arguments, MPI.THREAD_MULTIPLE);
            int rank = MPI.COMM_WORLD.getRank();
            Signals.handle(List.of("USR1", "USR2"), (name, number) -> System.out.println("got " + name));
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(() -> assertDoesNotThrow(() -> {
                        System.out.println("hook " + rank);
                        Thread.sleep(rank * Long.parseLong(arguments[0]));
                        int sum = MPI.COMM_WORLD.allReduce(1, MPI.SUM);
                        MPI.Finalize();
                        System.out.println("saved " + sum);
                    })));
            System.out.println("ready " + rank + " " + ProcessHandle.current().pid());
            if (arguments.length > 1) {
                MPI.COMM_WORLD.bcast(rank == 0 ? System.in.read() : 0, 0);
            }
        }
    }

    private static Launch hooked(String... options) {
        return Launch.mpirun("--mca", "plm", "fork", "-H", "localhost,other")
                .with(options)
                .stdin(null)
                .classPathOf(Signals.class);
    }

    /** It runs until a signal ends it. */
    public static final class Endless {
        public static void main(String[] arguments) throws Exception {
            Hooked.main(arguments);
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    @Test
    void finalizeInAHookWaitsForASlowRank() {
        Outcome job = hooked().java(Hooked.class, "4000").run().assertSucceeded();
        assertEquals(2, job.sortedLines().stream().filter("saved 2"::equals).count());
    }

    public static final class NoHandler {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            System.out.println("up");
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aSignalWithNoHandlerEndsARankAndDoesNotCrashItsJvm() {
        try (Running job = Launch.mpirun("-n", "1").java(NoHandler.class).start()) {
            job.awaitLines("up", 1);
            Running.signal(job.pid(), "USR2");
            job.finish().assertFailed(140, "signal 12");
        }
    }

    @Test
    void userSignalsAreForwardedAndSigtermLeavesHooksTheirTime() {
        try (Running job = hooked().java(Endless.class, "2500").start()) {
            job.awaitLines("ready ", 2);
            Running.signal(job.pid(), "USR1");
            job.awaitLines("got USR1", 2);
            Running.signal(job.pid(), "USR2");
            job.awaitLines("got USR2", 2);
            Running.signal(job.pid(), "TERM");
            job.awaitLines("saved 2", 2);
            job.finish().assertFailed(143, "SIGTERM");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theHooksTimeEndsWithTheSettingOrASecondSignal(boolean second) {
        try (Running job = hooked("--mca", "plm_term_timeout", second ? "1000" : "1")
                .java(Endless.class, "1000000")
                .start()) {
            job.awaitLines("ready ", 2);
            Running.signal(job.pid(), "TERM");
            job.awaitLines("hook ", 2);
            if (second) {
                Running.signal(job.pid(), "TERM");
            }
            job.finish().assertFailed(143, "SIGTERM");
        }
    }

    @Test
    @Tag(Lab.SLOW)
    void aJobOfSeveralHostsOutlastsCtrlZ() throws Exception {
        try (Running job = hooked("--mca", "plm_host_timeout", "3")
                .java(Hooked.class, "0", "read")
                .start()) {
            long far = JobFailureTest.pidOfRank(job, 1);
            Running.signal(job.pid(), "TSTP");
            Running.awaitStopped(far);
            Running.awaitStopped(job.pid());
            Thread.sleep(6000);
            Running.signal(job.pid(), "CONT");
            job.input().close();
            job.awaitLines("saved 2", 2);
            job.finish().assertSucceeded();
        }
    }
}
