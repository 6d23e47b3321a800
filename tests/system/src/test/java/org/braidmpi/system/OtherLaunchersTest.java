package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.IOException;
import java.util.List;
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

/** Braid under a real Slurm and under Hydra. */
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
