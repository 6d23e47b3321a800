package org.braidmpi.system.survival;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Collections;
import java.util.List;
import org.braidmpi.system.harness.Cluster;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real processes die under {@code mpirun --with-ft ulfm}. */
class SurvivalTest {
    /** Shared memory, and on two hosts TCP too. */
    private static final List<List<String>> PLACES = List.of(
            List.of("-n", "4", "-H", "localhost:4", "--nooversubscribe"),
            List.of("--mca", "plm", "fork", "-H", "localhost:2,other:2"));

    private static Launch program(Launch mpirun, Class<?> type, String method) {
        return mpirun.javaOptions("-XX:TieredStopAtLevel=1").java(Scenarios.class, type.getName(), method);
    }

    private static Outcome run(List<String> place, Class<?> type, String method) {
        return program(
                        Launch.mpirun("--with-ft", "ulfm", "--mca", "coll_shm_after", "0")
                                .with(place.toArray(String[]::new)),
                        type,
                        method)
                .run();
    }

    private static void assertSurvived(Outcome job, int finished, int deaths) {
        job.assertSucceeded();
        assertEquals(Collections.nCopies(finished, "ok"), job.sortedLines(), job::toString);
        assertEquals(deaths, job.err().lines().count(), job::toString);
        assertTrue(
                job.err()
                        .lines()
                        .allMatch(line ->
                                line.matches("braid: rank \\d (of a spawned job )?on \\S+ was killed by signal 9.*")),
                job::toString);
    }

    @Test
    void survivorsAgreeOnADeath() {
        assertSurvived(run(PLACES.get(0), KnownBugs.class, "agreeOnARankNeverTalkedTo"), 3, 1);
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        survivorsLeaveFinalize                          | 3 | 1
        aDeadRanksSlotTakesItsReplacement               | 4 | 1
        twoDeathsThenAMergeThenASpawnedRankDies         | 3 | 3
        agreeOnARankNeverTalkedTo                       | 3 | 1
        revokeInsideATwoLevelCollective                 | 4 | 0
        deathBeforeTheFirstCollective                   | 3 | 1
        probesOfADeadSourceRaise                        | 3 | 1
        aPendingReceiveCompletesAfterTheAcknowledgement | 3 | 1
        aRevocationEndsALongSendAndOutranksADeath       | 3 | 1
        sendRecvWithOneDeadPeerRaises                   | 3 | 1
        manyThreadsWaitWhileANeighbourDiesUnderLoad     | 3 | 1
        intercommunicatorsAgreeAndShrinkWithNoDeath     | 4 | 0
        """)
    void theBugsOfOthersAreAbsent(String scenario, int finished, int deaths) {
        PLACES.forEach(place -> assertSurvived(run(place, KnownBugs.class, scenario), finished, deaths));
    }

    @Tag(Lab.SLOW)
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        whatArrivedWholeIsStillReceivedAndAWaitForAllReturnsEarly | 3 | 1
        collectivesOfEveryFormRaise                               | 3 | 1
        aLockWhoseHolderDiedRaisesAndTheWindowIsFreed             | 3 | 1
        aFileRaisesAndCloses                                      | 3 | 1
        childrenOutliveTheRootThatSpawnedThem                     | 5 | 1
        theJobSucceedsIfOnlyASpawnedRankFinishes                  | 1 | 4
        aWaitInAcceptEndsWithAMember                              | 3 | 1
        objectsTravelAfterTheWorldIsRevoked                       | 3 | 1
        aRevocationEndsTheMakingOfAWindowAndOfAFile               | 4 | 0
        aRankThatComputesMayYetRevoke                             | 4 | 0
        nothingReachesTheMemoryOfAFreedWindow                     | 3 | 1
        aDisconnectDoesNotWaitForAMessageThatNobodyWillReceive    | 3 | 1
        """)
    void noCallWaitsForTheDead(String scenario, int finished, int deaths) {
        PLACES.forEach(place -> assertSurvived(run(place, DeathsInCalls.class, scenario), finished, deaths));
    }

    @Tag(Lab.SLOW)
    @Test
    void theJobStillEndsWhenItShould() {
        List<String> place = PLACES.get(0);
        assertEquals(
                4,
                run(place, DeathsInCalls.class, "allDie")
                        .assertEnded(137)
                        .messages()
                        .size());
        run(place, DeathsInCalls.class, "theDefaultHandlerIsStillFatal")
                .assertEnded(75)
                .assertErrHas("rank 1 on", "barrier: rank 1 of MPI_COMM_WORLD has died (MPI_ERR_PROC_FAILED)");
        run(place, DeathsInCalls.class, "aDeadlockAmongSurvivorsIsFound")
                .assertEnded(1)
                .assertErrHas("deadlock: ranks 1-3", "to call agree");
        program(Launch.mpirun("-n", "4", "--with-ft", "no"), KnownBugs.class, "survivorsLeaveFinalize")
                .run()
                .assertFailed(137, "rank 0 on");
        Launch.mpirun("--with-ft", "cr", "true").run().assertFailed(2, "--with-ft", "\"cr\"", "ulfm");
    }

    @Tag(Lab.SLOW)
    @Test
    void theCallsWorkWithoutTheFlag() {
        assertSurvived(
                program(Launch.mpirun("-n", "5"), KnownBugs.class, "intercommunicatorsAgreeAndShrinkWithNoDeath")
                        .run(),
                5,
                0);
        assertSurvived(
                program(Launch.mpirun("-n", "4"), KnownBugs.class, "revokeInsideATwoLevelCollective")
                        .run(),
                4,
                0);
    }

    @Tag(Lab.TAG)
    @Test
    void aWholeHostIsLeftBehind() {
        try (Cluster cluster = Cluster.start(3);
                Running job = program(
                                cluster.mpirun(
                                        "--with-ft", "ulfm", "-H", "h1:2,h2:2", "--mca", "plm_host_timeout", "5"),
                                DeathsInCalls.class,
                                "reduceUntilARankIsLost")
                        .start()) {
            job.awaitLines("ready", 4);
            cluster.cutOff("h1");
            Outcome outcome = job.finish()
                    .assertSucceeded()
                    .assertErrHas(
                            "lost the host h1",
                            "rank 0 on h1 was lost with its host",
                            "rank 1 on h1 was lost with its host");
            assertEquals(2, outcome.out().lines().filter("2 left"::equals).count(), outcome::toString);
            cluster.assertClean();
        }
    }

    @Tag(Lab.TAG)
    @Test
    void theRankThatNoOtherCanReachIsKilled() {
        try (Cluster cluster = Cluster.start(3, 2);
                Running job = program(
                                cluster.mpirun(
                                        "--with-ft",
                                        "ulfm",
                                        "-H",
                                        "h1,h2:3",
                                        "-iface",
                                        "eth1",
                                        "--mca",
                                        "btl_repair_timeout",
                                        "2",
                                        "--mca",
                                        "btl_tcp_silence_timeout",
                                        "4"),
                                DeathsInCalls.class,
                                "reduceUntilARankIsLost")
                        .start()) {
            job.awaitLines("ready", 4);
            cluster.cut("h1", 1);
            Outcome outcome =
                    job.finish().assertSucceeded().assertErrHas("rank 0 on h1 was killed by mpirun, after rank");
            assertEquals(3, outcome.out().lines().filter("3 left"::equals).count(), outcome::toString);
        }
    }

    /** Each victim is killed once the one before it has been replaced, where the example does that. */
    @Tag(Lab.SLOW)
    @ParameterizedTest
    @CsvSource({"SurvivingFarm, 100, 2 3", "SurvivingSolver, 60, 0 2 0"})
    void anExampleGivesTheSameAnswerWhenRanksAreKilled(String example, String size, String victims)
            throws InterruptedException {
        Launch launch = Launch.mpirun(
                "--with-ft",
                "ulfm",
                "-n",
                "4",
                Lab.checkout().resolve("examples/" + example + ".java").toString(),
                size);
        List<String> expected = answerOf(launch.run().assertSucceeded());
        assertEquals(1, expected.size());
        try (Running job = launch.start()) {
            int[] lives = new int[4];
            int started = 4;
            for (String victim : victims.split(" ")) {
                job.awaitLines("rank ", example.contains("Solver") ? started++ : started);
                int life = ++lives[Integer.parseInt(victim)];
                String pid =
                        job.awaitLines("rank " + victim + " is process ", life).get(life - 1);
                Thread.sleep(150);
                Running.signal(Long.parseLong(pid), "KILL");
            }
            Outcome outcome = job.finish().assertSucceeded();
            assertEquals(expected, answerOf(outcome), outcome::toString);
            assertEquals(victims.split(" ").length, outcome.messages().size(), outcome::toString);
        }
    }

    private static List<String> answerOf(Outcome job) {
        return job.out().lines().filter(line -> !line.startsWith("rank ")).toList();
    }
}
