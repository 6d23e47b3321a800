package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import mpi.MPI;
import org.braidmpi.system.harness.Cluster;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.system.harness.Slurm;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Braid under a real Slurm, Hydra and Open MPI's mpirun. */
@Tag(Lab.TAG)
class OtherLaunchersTest {
    private static final List<String> TWO_BY_TWO = ClusterProgram.expected("h1", "h1", "h2", "h2");

    private static Cluster cluster;
    private static Slurm slurm;

    @BeforeAll
    static void startHosts() throws IOException {
        Lab.requireProgram("mpiexec.hydra");
        cluster = Cluster.start(3);
        slurm = new Slurm(cluster);
    }

    @AfterAll
    static void stopHosts() {
        if (cluster != null) {
            cluster.close();
        }
    }

    @AfterEach
    void nothingIsLeft() {
        try {
            cluster.assertClean();
        } finally {
            slurm.cancelJobs();
        }
    }

    @Test
    void srunStartsTheRanks() {
        assertSameResult(srun(4).java(ClusterProgram.class));
    }

    @Test
    void mpirunUsesAnAllocationWithNoFlag() {
        assertSameResult(slurm.command("salloc", "-Q", "-N2", "-n4", "--ntasks-per-node=2", Launch.bin("mpirun"))
                .java(ClusterProgram.class));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneSrunStartsAllAgentsWithoutTheVariablesOfTheRanks(boolean sparePath) {
        Outcome job = slurm.command("salloc", "-Q", "-N2", "-n4", "-c2", "--ntasks-per-node=2", Launch.bin("mpirun"))
                .with("--mca", "plm_spare_path", "" + sparePath, "-N", "1", "sh", "-c")
                .with("echo $SLURM_STEP_ID $SLURM_STEP_NUM_NODES $SLURM_CPUS_ON_NODE;"
                        + " head -c 99999 /dev/zero | tr '\\0' x >&2")
                .env("SLURM_EXACT", "1")
                .env("SRUN_CPUS_PER_TASK", "2")
                .run();
        assertEquals(List.of("0 2 4", "0 2 4"), job.assertSucceeded().sortedLines());
        assertEquals(
                2 * 99_999, job.err().chars().filter(letter -> letter == 'x').count());
    }

    @Test
    void aLostAgentOfTheSharedSrunEndsTheJobAndIsNamed() {
        try (Running job = slurm.command("salloc", "-Q", "-N2", Launch.bin("mpirun"), "-N", "1")
                .java(JobFailureTest.Failing.class, "wait")
                .start()) {
            job.awaitLines("ready ", 2);
            ProcessHandle.of(JobFailureTest.pidOfRank(job, 1))
                    .orElseThrow()
                    .parent()
                    .orElseThrow()
                    .destroyForcibly();
            assertNotEquals(0, job.finish().assertErrHas("h2").status());
        }
    }

    @Test
    void pmixStartsTheRanksUnderSrunAndOpenMpi() {
        assertSameResult(pmix(4).java(ClusterProgram.class));
        assertSameResult(openMpi("h1:2,h2:2").java(ClusterProgram.class));
        pmix(3).java(BootstrapContractTest.Contract.class).run().assertSucceeded();
    }

    @Test
    void ranksMayReachFinalizeFurtherApartThanSlurmsFenceLasts() {
        pmix(2).env("SLURM_PMIX_TIMEOUT", "3").java(Late.class).run().assertSucceeded();
    }

    static final class Late {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            Thread.sleep(MPI.COMM_WORLD.getRank() * 6000L);
            MPI.Finalize();
        }
    }

    @Test
    void anAbortUnderPmixGivesItsCodeAndOneMessage() {
        Outcome job =
                openMpi("h1:1,h2:1").java(JobFailureTest.Failing.class, "abort").run();
        assertEquals(42, job.assertErrHas("braid: rank 1 on h2").status());
    }

    @Test
    void ranksEndWhenTheirPmixLauncherIsKilled() {
        try (Running job =
                openMpi("h0:2").java(JobFailureTest.Failing.class, "wait").start()) {
            job.awaitLines("ready ", 2);
            List<ProcessHandle> ranks = Stream.of(0, 1)
                    .map(rank -> ProcessHandle.of(JobFailureTest.pidOfRank(job, rank))
                            .orElseThrow())
                    .toList();
            ranks.get(0).parent().orElseThrow().destroyForcibly();
            Cluster.await(() -> ranks.stream().noneMatch(ProcessHandle::isAlive), () -> "the ranks live on");
        }
    }

    @Test
    void aProcessWithoutTheUsersKeyCannotJoin() throws IOException {
        Outcome job = pmix(2).with(
                        "sh",
                        "-c",
                        "[ $SLURM_PROCID = 0 ] || export BRAID_JOB_KEY=" + "x".repeat(32) + "; exec \"$@\"",
                        "sh")
                .java(ClusterProgram.class)
                .run();
        assertEquals("", job.assertErrHas("does not have this rank's key").out());
        assertNotEquals(0, job.status());
        assertEquals(
                "rw-------",
                PosixFilePermissions.toString(
                        Files.getPosixFilePermissions(cluster.folder().resolve(".braid/key"))));
    }

    @Test
    void ranksThatSlurmEndsTogetherLeaveTheWordToIt() {
        try (Running job = srun(2).with("--unbuffered")
                .java(JobFailureTest.Failing.class, "wait")
                .start()) {
            job.awaitLines("ready ", 2);
            slurm.cancelJobs("--signal=TERM");
            assertEquals(List.of(), job.finish().assertEnded(143).messages());
        }
    }

    @Test
    void braidExecTunesTheRanksOfSrunAndHydra() {
        for (Launch launch : List.of(srun(4), hydra("h1:2,h2:2"))) {
            Outcome job = launch.with(Launch.bin("braid"), "exec")
                    .java(Tuned.class, "it's $HOME", "")
                    .run();
            assertEquals(
                    Collections.nCopies(4, "true [it's $HOME, ]"),
                    job.assertSucceeded().sortedLines());
        }
    }

    static final class Tuned {
        public static void main(String[] arguments) throws Exception {
            MPI.Init(arguments);
            List<String> options = ManagementFactory.getRuntimeMXBean().getInputArguments();
            System.out.println(options.contains("-XX:MaxRAMPercentage=25.0") + " " + Arrays.toString(arguments));
            MPI.Finalize();
        }
    }

    @Test
    void theDoctorExaminesAnAllocation() {
        Outcome job = slurm.command("salloc", "-Q", "-N2", Launch.bin("braid"), "doctor")
                .run();
        assertLinesMatch(
                List.of(
                        "Examining 2 hosts",
                        ">> h1 >>",
                        "h2",
                        ">> its system >>",
                        "  clock: .\\d+.\\d ms from the first host's",
                        ">> the rest >>",
                        "within h1 +sm +[\\d.]+ us +\\d+ MB/s",
                        "h1 and h2 +tcp +[\\d.]+ us +\\d+ MB/s",
                        "within h2 +sm .*",
                        "",
                        "To fix:",
                        "  h1: /dev/shm has \\d+ MiB .*",
                        "  h2: /dev/shm .*"),
                job.assertEnded(1).out().lines().toList());
    }

    @Test
    void bytesPassThroughSrunUnchanged() {
        byte[] input = new byte[1 << 20];
        Seed.random().nextBytes(input);
        Outcome job = slurm.command("salloc", "-Q", "-N1", Launch.bin("mpirun"), "-n", "1", "cat")
                .stdin(input)
                .run();
        assertArrayEquals(input, job.assertSucceeded().outBytes());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void hydraStartsTheRanks(boolean byPort) {
        assertSameResult(hydra("h1:2,h2:2")
                .with(byPort ? new String[] {"-pmi-port"} : new String[0])
                .java(ClusterProgram.class));
    }

    @Test
    void theBootstrapKeepsItsContractUnderBoth() {
        srun(3).java(BootstrapContractTest.Contract.class).run().assertSucceeded();
        hydra("h1:2,h2:1").java(BootstrapContractTest.Contract.class).run().assertSucceeded();
    }

    @Test
    void srunWithoutPmiFailsWithAdvice() {
        Outcome job = slurm.command("srun", "-N2", "-n2", "--mpi=none")
                .withBraidJar()
                .java(ClusterProgram.class)
                .run();
        assertEquals("", job.assertEnded(1).assertErrHas("srun --mpi=pmi2").out());
    }

    @ParameterizedTest
    @CsvSource({"return, without calling MPI.Finalize", "throw, no input"})
    void aFailureUnderHydraIsNoSuccess(String how, String cause) {
        hydra("h1:1,h2:1")
                .java(JobFailureTest.Failing.class, how)
                .run()
                .assertEnded(1)
                .assertErrHas("braid: rank 1 on h2", cause);
    }

    @Test
    void anAbortUnderHydraGivesItsCode() {
        hydra("h1:1,h2:1").java(JobFailureTest.Failing.class, "abort").run().assertFailed(42, "rank 1 on h2");
    }

    @Test
    void aRankThatDiesUnderSrunEndsTheJobThoughNoRankHasTalkedToIt() {
        try (Running job = srun(2).with("--unbuffered")
                .java(JobFailureTest.Failing.class, "wait")
                .start()) {
            job.awaitLines("ready ", 2);
            Running.signal(JobFailureTest.pidOfRank(job, 1), "KILL");
            Outcome outcome = job.finish();
            assertNotEquals(0, outcome.status());
            outcome.assertErrHas("braid: rank 0 on h1", "rank 1 on h2");
        }
    }

    @Test
    void aRankThatNeverCallsInitUnderSrunEndsTheJobInTime() {
        Launch launch = srun(2).with("sh", "-c", "[ $SLURM_PROCID = 1 ] || exec \"$@\"", "sh");
        Outcome job = launch.env("BRAID_MCA_bootstrap_pmi_timeout", "2")
                .java(ClusterProgram.class)
                .run();
        assertNotEquals(0, job.assertErrHas("has not called MPI.Init after 2 s").status());
    }

    @Test
    void aDeadlockIsReportedUnderBoth() {
        for (Launch launch : List.of(srun(2), hydra("h1:1,h2:1"))) {
            Outcome job = launch.java(WrongPrograms.class, "theTagsDiffer").run();
            assertNotEquals(0, job.status());
            job.assertErrHas(
                    "braid: deadlock: rank 1 can never go on",
                    "rank 1 is in recv at org.braidmpi.system.WrongPrograms.theTagsDiffer(WrongPrograms.java:",
                    "near miss: rank 1 asks for tag 2, but rank 0 sent it a message with tag 1");
        }
    }

    private static Launch srun(int ranks) {
        return slurm.command("srun", "--mpi=pmi2", "-N2", "-n" + ranks, "--ntasks-per-node=" + (ranks + 1) / 2)
                .withBraidJar();
    }

    private static Launch pmix(int ranks) {
        return slurm.command("srun", "--mpi=pmix", "-N2", "-n" + ranks, "--ntasks-per-node=" + (ranks + 1) / 2)
                .env("HOME", cluster.folder().toString())
                .withBraidJar();
    }

    private static Launch openMpi(String hosts) {
        Lab.requireProgram("mpirun.openmpi");
        return cluster.on(
                        "h0", Launch.command("mpirun.openmpi", "--allow-run-as-root", "--bind-to", "none", "-H", hosts))
                .with("--mca", "orte_tmpdir_base", cluster.folder().toString())
                .env("HOME", cluster.folder().toString())
                .withBraidJar();
    }

    private static Launch hydra(String hosts) {
        return cluster.on("h0", Launch.command("mpiexec.hydra", "-launcher", "ssh", "-hosts", hosts))
                .withBraidJar();
    }

    private static void assertSameResult(Launch launch) {
        Outcome job = launch.env("OMPI_MCA_btl_base_report", "true").run();
        assertEquals(TWO_BY_TWO, job.assertSucceeded().sortedLines());
        job.assertErrHas(ClusterProgram.TRANSPORTS_OF_RANK_1);
    }
}
