package org.braidmpi.junit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.opentest4j.AssertionFailedError;

/** Runs sample tests, some of which fail, and looks at what JUnit is told. */
class MpiTestTest {
    private static final Queue<String> SEEN = new ConcurrentLinkedQueue<>();

    static class Samples {
        private int prepared;

        @BeforeEach
        void prepare() {
            prepared++;
        }

        @MpiTest(ranks = {1, 3})
        void onThreads(Intracomm world) throws MPIException {
            int[] sum = {prepared};
            MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
            assertEquals(MPI.IDENT, Comm.compare(world, MPI.COMM_WORLD));
            int seenByPool = CompletableFuture.supplyAsync(() -> Assertions.assertDoesNotThrow(() -> world.getRank()))
                    .join();
            SEEN.add(seenByPool + "/" + sum[0]);
        }

        @MpiTest(processes = true, settings = "btl = tcp")
        void inProcesses(@TempDir Path folder, Comm world) throws Exception {
            long[] pids = {ProcessHandle.current().pid(), 0};
            world.sendRecv(
                    pids.clone(),
                    1,
                    MPI.LONG,
                    1 - world.getRank(),
                    0,
                    MPI.slice(pids, 1),
                    1,
                    MPI.LONG,
                    MPI.ANY_SOURCE,
                    0);
            assertNotEquals(pids[0], pids[1]);
            assertEquals(1, prepared);
            assertTrue(Files.isDirectory(folder));
        }

        @MpiTest(init = false)
        void aWholeProgram() throws MPIException {
            assertFalse(MPI.isInitialized());
            MPI.Init(new String[0]);
            MPI.Finalize();
        }

        @MpiTest(errorsReturn = true)
        void errorsAreThrown(Comm world) {
            assertEquals(
                    MPI.ERR_RANK,
                    assertThrows(MPIException.class, () -> world.probe(7, 0)).getErrorClass());
        }

        @MpiTest(ranks = 4)
        void oneRankFails() throws MPIException {
            assertEquals(0, MPI.COMM_WORLD.getRank() == 2 ? 5 : 0);
            MPI.COMM_WORLD.barrier();
        }

        @MpiTest(ranks = 3, processes = true)
        void oneProcessFails() throws MPIException {
            oneRankFails();
        }

        @MpiTest(settings = {"mpi_deadlock_millis=50", "mpi_sleep_millis=10"})
        void deadlocks() throws MPIException {
            MPI.COMM_WORLD.probe(MPI.ANY_SOURCE, 0);
        }

        @MpiTest
        void anErrorIsFatal() throws MPIException {
            MPI.COMM_WORLD.probe(7, 0);
        }

        @MpiTest
        void assumes() throws MPIException {
            Assumptions.assumeTrue(MPI.COMM_WORLD.getRank() == 0, "no GPU");
        }

        @MpiTest(processes = true)
        void assumesInAProcess() throws MPIException {
            assumes();
        }

        @MpiTest(ranks = 0)
        void noRanks() {}
    }

    private static List<TestExecutionResult> run(String name) {
        java.lang.reflect.Method method = Stream.of(Samples.class.getDeclaredMethods())
                .filter(found -> found.getName().equals(name))
                .findFirst()
                .orElseThrow();
        return EngineTestKit.engine("junit-jupiter")
                .selectors(DiscoverySelectors.selectMethod(Samples.class, method))
                .execute()
                .allEvents()
                .finished()
                .stream()
                .filter(event -> event.getTestDescriptor().isTest()
                        || event.getRequiredPayload(TestExecutionResult.class)
                                .getThrowable()
                                .isPresent())
                .map(event -> event.getRequiredPayload(TestExecutionResult.class))
                .toList();
    }

    @Test
    void theMethodRunsOnEveryRankOfEveryJob() {
        assertEquals(List.of(TestExecutionResult.successful(), TestExecutionResult.successful()), run("onThreads"));
        assertEquals(List.of("0/1", "0/3", "1/3", "2/3"), SEEN.stream().sorted().toList());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "inProcesses; SUCCESSFUL;",
                "aWholeProgram; SUCCESSFUL;",
                "errorsAreThrown; SUCCESSFUL;",
                "oneRankFails; FAILED; rank 2 of 4",
                "oneProcessFails; FAILED; rank 2",
                "deadlocks; FAILED; ranks 0-1 are in probe at org.braidmpi.junit.MpiTestTest$Samples.deadlocks",
                "anErrorIsFatal; FAILED; source is 7",
                "assumes; ABORTED; no GPU",
                "assumesInAProcess; ABORTED; no GPU",
                "noRanks; FAILED; ranks is [0]"
            })
    void junitIsToldWhatHappened(String name, TestExecutionResult.Status status, String text) {
        TestExecutionResult result = run(name).get(0);
        assertEquals(status, result.getStatus(), result::toString);
        assertTrue(
                text == null || result.getThrowable().orElseThrow().getMessage().contains(text), result::toString);
    }

    @Test
    void aFailedAssertionKeepsItsValuesForTheIde() {
        AssertionFailedError failure =
                (AssertionFailedError) run("oneRankFails").get(0).getThrowable().orElseThrow();
        assertEquals(
                List.of(0, 5),
                List.of(failure.getExpected().getValue(), failure.getActual().getValue()));
    }
}
