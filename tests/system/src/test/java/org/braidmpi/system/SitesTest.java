package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What sites put into a job's environment. */
@Tag(Lab.SLOW)
class SitesTest {
    @ParameterizedTest
    @ValueSource(strings = {"PALS_LOCAL_SIZE=1", "PALS_RANKID=0", "PMIX_RANK=3"})
    void aRankOfALargerJobNeverRunsAlone(String variable) {
        Outcome job = Launch.command("env", variable, "SLURM_STEP_NUM_TASKS=1")
                .withBraidJar()
                .java(ClusterProgram.class)
                .run();
        assertEquals(
                "",
                job.assertEnded(1).assertErrHas("which Braid cannot talk to").out());
    }

    @Test
    void pmixWithNoServerIsAnError(@TempDir Path home) {
        Outcome job = Launch.command("env", "PMIX_RANK=1", "PMIX_NAMESPACE=job", "HOME=" + home)
                .withBraidJar()
                .java(ClusterProgram.class)
                .run();
        assertEquals(
                "",
                job.assertEnded(1)
                        .assertErrHas("cannot join the job through the launcher's PMIx")
                        .out());
    }

    @ParameterizedTest
    @ValueSource(strings = {"^vader,tcp,openib,uct", "uct,self"})
    void valuesThatMeanUseUcxLeaveTheChoiceToBraid(String btl) {
        Launch.mpirun("-n", "2", "--mca", "btl_base_report", "true")
                .env("OMPI_MCA_btl", btl)
                .env("OMPI_MCA_plm", "tm")
                .java(ClusterProgram.class)
                .run()
                .assertSucceeded()
                .assertErrHas("Braid ignores that", "uses sm");
    }

    @Test
    void aSitesValueThatLeavesACardUnusedGetsAWarning() {
        BtlProvider card = new OpenibStandIn();
        for (boolean inherited : List.of(true, false)) {
            Settings own = Settings.DEFAULTS.with("btl", "^openib");
            PrintStream err = System.err;
            ByteArrayOutputStream said = new ByteArrayOutputStream();
            System.setErr(new PrintStream(said, true, StandardCharsets.UTF_8));
            try {
                new InProcessJob(List.of("a", "b")).run(bootstrap -> {
                    try (Bml bml = Bml.open(
                            bootstrap, inherited ? own.with(Settings.BTL_IS_INHERITED, true) : own, List.of(card))) {
                        bml.finish();
                    }
                });
            } finally {
                System.setErr(err);
            }
            assertEquals(inherited, said.toString(StandardCharsets.UTF_8).contains("has a card for openib"));
        }
    }

    private static final class OpenibStandIn implements BtlProvider {
        @Override
        public String name() {
            return "openib";
        }

        @Override
        public boolean hostHasCard() {
            return true;
        }

        @Override
        public Btl open(BtlContext context) {
            throw new AssertionError("it is left out");
        }

        @Override
        public List<String> describe(Settings settings) {
            return List.of();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "pbs_tmrsh"})
    void underPbsWithNoSshTheErrorSaysSo(String shell, @TempDir Path folder) throws IOException {
        Outcome job = Launch.mpirun("--mca", "plm_rsh_agent", shell, "hostname")
                .env("PBS_JOBID", "1")
                .env(
                        "PBS_NODEFILE",
                        Files.writeString(folder.resolve("nodes"), "other\n").toString())
                .run();
        assertNotEquals(
                0, job.assertErrHas("Under PBS, Braid's mpirun needs ssh").status());
    }

    @Test
    void aHugeHostKeepsCompressedReferences() {
        Outcome job = Launch.mpirun(
                        "-n", "1", "java", "-XX:+PrintFlagsFinal", "-cp", Launch.locationOf(SitesTest.class))
                .env("_JAVA_OPTIONS", null)
                .with(Nothing.class.getName())
                .run();
        String limit = job.assertSucceeded()
                .out()
                .lines()
                .filter(line -> line.contains("ErgoHeapSizeLimit"))
                .findAny()
                .orElseThrow();
        String flags = Launch.command(
                        Launch.java(), "-XX:MaxRAM=512g", "-XX:MaxRAMPercentage=50", "-XX:+PrintFlagsFinal")
                .with(
                        "-XX:ErgoHeapSizeLimit=" + limit.replaceAll("\\D", ""),
                        "-XX:InitialRAMPercentage=0.01",
                        "-version")
                .run()
                .out();
        assertTrue(flags.matches("(?s).*UseCompressedOops += true.*"), limit);
    }

    static final class Nothing {
        public static void main(String[] arguments) {}
    }
}
