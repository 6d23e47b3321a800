package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Method;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.MPI;
import mpi.Request;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.RankSlot;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeadlockTest {
    private static final String PATIENCE = "mpi_deadlock_millis";
    private static final Settings IMPATIENT =
            Settings.DEFAULTS.with(PATIENCE, 60).with("mpi_sleep_millis", 10);

    static Stream<String> wrongPrograms() {
        return Stream.of(WrongPrograms.class.getDeclaredMethods())
                .filter(method -> method.isAnnotationPresent(WrongPrograms.Says.class))
                .map(Method::getName)
                .sorted();
    }

    private static WrongPrograms.Says says(String program) throws NoSuchMethodException {
        return WrongPrograms.class.getDeclaredMethod(program).getAnnotation(WrongPrograms.Says.class);
    }

    private static void assertExplains(String program, String report) throws Exception {
        System.out.println(report);
        for (String text : says(program).value()) {
            assertTrue(report.contains(text), () -> "no \"" + text + "\" in\n" + report);
        }
        List<String> source = Files.readAllLines(
                Lab.checkout().resolve("tests/system/src/test/java/org/braidmpi/system/WrongPrograms.java"));
        int line = IntStream.range(0, source.size())
                .filter(i -> source.get(i).contains("void " + program + "("))
                .findFirst()
                .orElseThrow();
        for (; !source.get(line).equals("    }"); line++) {
            String site = "(WrongPrograms.java:" + (line + 1) + ")";
            assertTrue(
                    !source.get(line).endsWith("// here") || report.contains(site),
                    () -> "no " + site + " in\n" + report);
        }
    }

    @ParameterizedTest
    @MethodSource("wrongPrograms")
    void theReportNamesTheCauseAndTheLine(String program) throws Exception {
        InProcessJob job = InProcessJob.onOneHost(says(program).ranks());
        Settings settings = IMPATIENT.with(PATIENCE, says(program).patienceMillis());
        assertExplains(
                program,
                assertThrows(
                                InProcessJob.Aborted.class,
                                () -> ThreadRanks.run(
                                        job,
                                        settings,
                                        Bml.providers(),
                                        () -> WrongPrograms.main(new String[] {program})))
                        .getMessage());
    }

    /** Neither call waits, so without --check the mismatch is found in Finalize, when its line is no longer known. */
    @ParameterizedTest
    @ValueSource(strings = {"eachRankThinksItIsTheRoot", "theCallsDifferLateInTheRun"})
    void checkNamesTheLineOfAMismatchThatIsFoundLate(String program) {
        String report = assertThrows(
                        InProcessJob.Aborted.class,
                        () -> ThreadRanks.run(
                                InProcessJob.onOneHost(2),
                                IMPATIENT.with("mpi_check", true),
                                Bml.providers(),
                                () -> WrongPrograms.main(new String[] {program})))
                .getMessage();
        System.out.println(report);
        assertTrue(report.contains("WrongPrograms." + program + "(WrongPrograms.java:"), report);
    }

    @Test
    void processesEndWithOneReportByDefault() throws Exception {
        String program = "mainJoinsTheThreadThatWaitsForIt";
        assertExplains(
                program,
                Launch.ranks(2, WrongPrograms.class, program).assertFailed(1).err());
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @CsvSource({"theTagsDiffer,1", "bothSendALongMessageFirst,1", "eachRankThinksItIsTheRoot,40"})
    void itWorksAcrossHosts(String program, int status) throws Exception {
        Outcome job = Launch.mpirun("--mca", "plm", "fork", "-H", "localhost,other")
                .java(WrongPrograms.class, program)
                .run();
        assertExplains(program, job.assertFailed(status).err());
    }

    /** Correct programs in which ranks wait for long. Each returns once its message has come. */
    static final class Patient {
        public static void main(String[] arguments) throws Exception {
            String how = arguments[0];
            long millis = Long.parseLong(arguments[1]);
            MPI.InitThread(arguments, how.contains("thread") ? MPI.THREAD_MULTIPLE : MPI.THREAD_SINGLE);
            Comm world = MPI.COMM_WORLD;
            int rank = world.getRank();
            int[] value = {rank};
            Runnable lateSend = () -> org.junit.jupiter.api.Assertions.assertDoesNotThrow(() -> {
                Thread.sleep(millis);
                world.send(new int[] {7}, 1, MPI.INT, how.contains("thread") ? rank : 1, 0);
            });
            if (how.equals("thread")) {
                new Thread(lateSend).start();
            } else if (how.equals("pool thread")) {
                java.util.concurrent.ForkJoinPool.commonPool()
                        .execute(RankSlot.current().bound(lateSend));
            }
            if (how.contains("thread")) {
                world.recv(value, 1, MPI.INT, rank, 0);
            } else if (rank == 0) {
                lateSend.run();
                value[0] = 7;
            } else if (rank == 1) {
                receiveAtTheMiddle(how, value);
                world.send(value, 1, MPI.INT, 2, 0);
            } else {
                world.recv(value, 1, MPI.INT, 1, 0);
            }
            assertEquals(7, value[0]);
            MPI.Finalize();
        }

        /** Rank 2 waits for this rank, so there is a cycle unless the wait for rank 0 is seen as a way out. */
        private static void receiveAtTheMiddle(String how, int[] value) throws Exception {
            Comm world = MPI.COMM_WORLD;
            if (how.equals("any request")) {
                Request never = world.iRecv(new int[1], 1, MPI.INT, 2, 0);
                assertEquals(1, Request.waitAny(new Request[] {never, world.iRecv(value, 1, MPI.INT, 0, 0)}));
                never.cancel();
                never.waitFor();
            } else {
                world.recv(value, 1, MPI.INT, how.equals("wildcard") ? MPI.ANY_SOURCE : 0, 0);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"slow rank", "wildcard", "any request", "thread", "pool thread"})
    void aRankThatMayYetSendIsNoDeadlock(String how) {
        ThreadRanks.run(
                InProcessJob.onOneHost(3), IMPATIENT, Bml.providers(), () -> Patient.main(new String[] {how, "300"}));
    }

    /** With every wait a sleep and every sleep a suspicion, messages are in flight at most of them. */
    @ParameterizedTest
    @ValueSource(strings = {"sm", "tcp"})
    void dataInFlightIsNoDeadlock(String btl) {
        Settings settings = IMPATIENT
                .with(PATIENCE, 1)
                .with("mpi_sleep_millis", 1)
                .with("mpi_spin_micros", 0)
                .with("btl", btl);
        ThreadRanks.run(InProcessJob.onOneHost(4), settings, Bml.providers(), () -> {
            MPI.Init(new String[0]);
            int rank = MPI.COMM_WORLD.getRank();
            Random same = Seed.random();
            int[] data = new int[50_000];
            for (int round = 0; round < 150; round++) {
                int count = 1 + same.nextInt(1 << same.nextInt(16));
                if (same.nextInt(4) == rank) {
                    Thread.sleep(3);
                }
                data[0] = round;
                if (same.nextBoolean()) {
                    MPI.COMM_WORLD.allReduce(data, count, MPI.INT, MPI.MAX);
                } else {
                    MPI.COMM_WORLD.sendRecvReplace(data, count, MPI.INT, (rank + 1) % 4, 0, (rank + 3) % 4, 0);
                }
                assertEquals(round, data[0]);
            }
            MPI.Finalize();
        });
    }

    /** Rank 1 is stopped after it has said that it stands still, and with the message that frees it unread. */
    static final class Stopped {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            int[] value = {7};
            if (MPI.COMM_WORLD.getRank() == 0) {
                assertEquals('g', System.in.read());
                MPI.COMM_WORLD.send(value, 1, MPI.INT, 1, 0);
                MPI.COMM_WORLD.recv(value, 1, MPI.INT, 1, 0);
            } else {
                System.out.println("pid " + ProcessHandle.current().pid());
                MPI.COMM_WORLD.recv(value, 1, MPI.INT, 0, 0);
                MPI.COMM_WORLD.send(value, 1, MPI.INT, 0, 0);
            }
            MPI.Finalize();
        }
    }

    /** Side by side, since both only wait. */
    @Tag(Lab.SLOW)
    @Test
    void neitherAStoppedRankNorOneThatSleepsAMinuteIsADeadlock() throws Exception {
        try (Running sleeper = Launch.mpirun("-n", "3")
                        .java(Patient.class, "wildcard", "60000")
                        .limit(Duration.ofSeconds(110))
                        .start();
                Running stopped = Launch.mpirun("-n", "2")
                        .java(Stopped.class)
                        .stdin(null)
                        .limit(Duration.ofSeconds(110))
                        .start()) {
            long pid = Long.parseLong(stopped.awaitLines("pid ", 1).get(0));
            Thread.sleep(4000);
            Running.signal(pid, "STOP");
            stopped.input().write('g');
            stopped.input().close();
            Thread.sleep(15_000);
            Running.signal(pid, "CONT");
            assertEquals("", stopped.finish().assertSucceeded().err());
            assertEquals("", sleeper.finish().assertSucceeded().err());
        }
    }
}
