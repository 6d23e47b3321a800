package org.braidmpi.launcher.options;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineTest {
    @TempDir
    Path folder;

    private static CommandLine parse(String line) {
        return CommandLine.parse(Words.split(line));
    }

    private GivenSettings given(String options, String... variables) {
        Map<String, String> environment = new HashMap<>(Map.of("HOME", folder.toString()));
        for (int i = 0; i < variables.length; i += 2) {
            environment.put(variables[i], variables[i + 1]);
        }
        return new GivenSettings(parse(options + " true").options(), environment);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-n 4", "-np 4", "--np 4", "--n 4", "-c 4", "-n4", "--np=4", "-n 9 -n 4 --"})
    void theCountHasManySpellings(String option) {
        CommandLine.Segment segment = parse(option + " prog -n 5").segments().get(0);
        assertEquals(4, segment.options().positive(Option.RANKS));
        assertEquals(List.of("prog", "-n", "5"), segment.command());
    }

    @Test
    void programsAreJoinedByAColonOrListedInAFile() throws IOException {
        Path file = Files.writeString(folder.resolve("apps"), "# two\r\n-n 1 -wdir /a x 'y z'\r\n-n 2 w\r\n");
        for (String text : List.of("-n 1 -wdir /a x 'y z' : -n 2 w", "--app " + file)) {
            List<CommandLine.Segment> segments = parse(text).segments();
            assertEquals(
                    List.of(List.of("x", "y z"), List.of("w")),
                    segments.stream().map(CommandLine.Segment::command).toList());
            assertEquals(2, segments.get(1).options().positive(Option.RANKS));
            assertFalse(segments.get(1).options().has(Option.WDIR));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--tag-ouput x | --tag-ouput. The nearest is --tag-output",
                "-n 2 | no program was given",
                "-n 1 x : | on one side",
                "--mca btl | --mca must be followed by NAME VALUE",
                "-n 2 -cp . Main | -cp is an option of java",
                "--tag-output=1 x | takes no value"
            })
    void mistakesAreNamed(String line, String message) {
        assertMessage(message, () -> parse(line));
    }

    @Test
    void aPastedLineOfOpenMpiPassesQuietly() {
        GivenSettings given = given(
                "--allow-run-as-root -x PATH -bind-to none -map-by slot -mca pml ob1 -mca btl ^openib"
                        + " --mca mtl ^ofi --mca btl_vader_single_copy_mechanism none --mca coll_hcoll_enable 0"
                        + " --mca opal_warn_on_missing_libcuda 0 --mca btl_vader_backing_directory /x",
                "PATH",
                "/bin");
        assertEquals(List.of(), given.warnings());
        assertEquals("/x", given.variables(true).get("BRAID_MCA_btl_sm_backing_directory"));
        assertEquals("/bin", given.variables(true).get("PATH"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"orte_tmpdir_base", "coll_tuned_use_dynamic_rules", "btl_tcp_eager_limit", "mpi_show_mca"})
    void aSettingOfOpenMpiThatIsNotHonouredIsNamed(String name) {
        List<String> warnings = given("--mca " + name + " 1").warnings();
        assertEquals(1, warnings.size());
        assertTrue(warnings.get(0).contains(name + ", so it is ignored"), warnings.get(0));
    }

    @Test
    void hydrasVariablesAreHonouredOrNamed() {
        GivenSettings given = given("", "HYDRA_LAUNCH_EXTRA_ARGS", "-o A=1", "HYDRA_DEMUX", "poll", "I_MPI_ROOT", "/i");
        assertEquals(Map.of("plm_rsh_args", "-o A=1"), given.settings().given());
        assertEquals(1, given.warnings().size());
        assertTrue(given.warnings().get(0).contains("HYDRA_DEMUX"));
        GivenSettings inSlurm =
                given("", "HYDRA_LAUNCHER_EXTRA_ARGS", "--external-launcher", "HYDRA_BOOTSTRAP", "slurm");
        assertEquals(Map.of(), inSlurm.settings().given());
    }

    @Test
    void aJobsOptionThatTwoProgramsGiveDifferentlyIsNamed() {
        assertEquals(
                List.of("--bind-to holds for all programs of a job, so none replaces core"),
                parse("--bind-to core -n 1 x : --bind-to none -n 1 y").warnings());
    }

    @Test
    void theCommandLineBeatsVariablesAndThoseBeatFiles() throws IOException {
        Files.writeString(
                Files.createDirectory(folder.resolve(".openmpi")).resolve("mca-params.conf"),
                "pml_a=home\npml_b=home\npml_c=home\npml_d=home");
        Path tune = Files.writeString(folder.resolve("tune"), "--mca pml_b tune -x V=1\npml_c = tune\npml_d = tune");
        GivenSettings given = given(
                "--tune " + tune + " --mca pml_d line", "OMPI_MCA_pml_c", "variable", "OMPI_MCA_pml_d", "variable");
        assertEquals(
                Map.of("pml_a", "home", "pml_b", "tune", "pml_c", "variable", "pml_d", "line"),
                given.settings().given());
        assertEquals("1", given.variables(false).get("V"));
    }

    @Test
    void onlyHydrasStyleSendsTheWholeEnvironment() {
        assertNull(given("-H a", "A", "1").variables(true).get("A"));
        assertEquals(
                Map.of("A", "1", "B", "x y", "HOME", folder.toString()),
                given("-hosts a -genv B 'x y'", "A", "1", "SSH_TTY", "t").variables(true));
    }

    @Test
    void badSettingsStopTheLaunchAndMistypedOnesWarn() {
        assertMessage("plm_host_timeout is \"soon\"", () -> given("--mca plm_host_timeout soon"));
        assertMessage("given twice", () -> given("--mca btl tcp --mca btl sm"));
        assertTrue(given("--mca plm_host_timout 3").warnings().get(0).endsWith("Did you mean plm_host_timeout?"));
        assertTrue(given("--mca blt tcp").warnings().get(0).endsWith("Did you mean btl?"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "btl=sm,tcp\nplm_rsh_args=-p 22#1\n",
                "\ufeff# mine\r\n\r\n\tBTL\t=\tsm,tcp  # both\r\nplm_rsh_args = \"-p 22#1\"",
                "btl\u00a0= 'sm,tcp'\rbtl = sm,tcp\r-mca plm_rsh_args '-p 22#1'\r\u001a"
            })
    void aSettingsFileMeansTheSameHoweverItWasSaved(String text) {
        for (var charset : List.of(StandardCharsets.UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16)) {
            assertEquals(
                    Map.of("btl", "sm,tcp", "plm_rsh_args", "-p 22#1"),
                    SettingsFile.parse(TextLine.parse("f", text.getBytes(charset)))
                            .settings());
        }
    }

    @Test
    void aBadLineOfASettingsFileIsQuoted() {
        byte[] text = "# x\nbtl tcp\n".getBytes(StandardCharsets.UTF_8);
        assertMessage(
                "my.conf, line 2: expected name = value: \"btl tcp\"",
                () -> SettingsFile.parse(TextLine.parse("my.conf", text)));
    }

    @Test
    void aCommandWithoutAProgramNamesWhatIsWrongWithItsOptions() {
        assertMessage(
                "--mca must be followed by NAME VALUE", () -> CommandLine.parseOptions("c", List.of("--mca", "btl")));
        assertMessage("c does not take x", () -> CommandLine.parseOptions("c", List.of("--mca", "btl", "sm", "x")));
    }

    private static void assertMessage(String expected, org.junit.jupiter.api.function.Executable action) {
        String message = assertThrows(LaunchError.class, action).getMessage();
        assertTrue(message.contains(expected), message);
    }
}
