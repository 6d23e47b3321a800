package org.braidmpi.system;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import mpi.MPI;
import mpi.MPIException;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What users of Open MPI and Hydra type does the same here, or says that it does not. */
@EnabledOnOs(OS.LINUX)
class OpenMpiCommandLinesTest {
    @TempDir
    Path folder;

    @BeforeEach
    void writeFiles() throws IOException {
        Map<String, String> files = Map.of(
                "workers", "a slots=2\nb slots=2\n",
                "bare", "a\n",
                "head", "localhost slots=0\nb slots=2\n",
                "by-node", "rmaps_base_mapping_policy = slot\nrmaps_base_mapping_policy = node\n",
                "variables", "mca_base_env_list=COLOUR=red;SHAPE=round\nbtl_openib_max_btls = 20\n",
                "ucx", "pml = ucx\nbtl = ^vader,tcp,openib\n",
                "roles", "-np 1 -x ROLE=first printenv ROLE\n-np 1 -x ROLE=second printenv ROLE\n",
                "ranks", "rank 0=localhost slot=0\nrank 1=localhost slot=*\n",
                "far", "rank 0=localhost slot=4000\n");
        for (Map.Entry<String, String> file : files.entrySet()) {
            Files.writeString(folder.resolve(file.getKey()), file.getValue());
        }
    }

    private Launch mpirun(String line) {
        return Launch.mpirun(line.split(" ")).in(folder);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "OMPI_MCA_orte_default_hostfile | workers | -n 4 | aabb",
                "OMPI_MCA_orte_default_hostfile | workers | -H c | c",
                "I_MPI_HYDRA_HOST_FILE | workers | -n 4 | aabb",
                "OMPI_MCA_orte_set_default_slots | 3 | --hostfile bare | aaa",
                "OMPI_MCA_rmaps_ppr_n_pernode | 1 | --hostfile workers | ab",
                "OMPI_MCA_pml | ob1 | --tune by-node --hostfile workers | abab",
                "OMPI_MCA_pml | ob1 | --tune by-node --hostfile workers --byslot | aabb",
                "OMPI_MCA_pml | ob1 | --hostfile head | bb"
            })
    void settingsPlaceRanks(String variable, String value, String options, String hosts) {
        Outcome map = mpirun("--do-not-launch " + options + " true")
                .env(variable, value)
                .run()
                .assertSucceeded();
        assertEquals(hosts, map.out().replaceAll("Map.*\n|  rank \\d+ on |: true\n", ""));
        assertEquals("", map.err());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--app roles | [0] first,[1] second",
                "-n 1 -x R=first printenv R : -n 1 -x R=second printenv R : -n 1 printenv R | [0] first,[1]"
                        + " second,[2] first",
                "-n 1 --tune variables printenv COLOUR SHAPE | [0] red,[0] round",
                "-n 1 --timeout 60 --get-stack-traces --report-state-on-timeout -bootstrap-exec-args -v echo a | [0] a"
            })
    void eachProgramGetsItsVariables(String line, String output) {
        assertEquals(
                List.of(output.split(",")),
                mpirun("-l " + line).run().assertSucceeded().sortedLines());
    }

    @ParameterizedTest
    @ValueSource(strings = {"--display map", "--map-by node:DISPLAY"})
    void theMapIsShownUnderOpenMpi5sNames(String option) {
        assertTrue(
                mpirun("-n 2 " + option + " true").run().assertSucceeded().out().startsWith("Map of 2 ranks"));
    }

    @Test
    void aRankFileBindsEachRank() {
        Lab.requireProgram("taskset");
        List<String> counts =
                mpirun("-l -rf ranks nproc").run().assertSucceeded().sortedLines();
        int all = ThisHost.allowedCpus().cardinality();
        assertEquals("[1] " + all, counts.get(1));
        assertTrue(Integer.parseInt(counts.get(0).substring(4)) <= Math.max(2, all / 2), counts::toString);
        mpirun("-rf ranks --report-bindings true").run().assertErrHas("rank 0 on " + ThisHost.name() + " is bound");
        mpirun("-rf far true").run().assertFailed(2, "gives rank 0 slot=4000");
    }

    @Test
    void hydrasPatternNamesAFileForEachRank() throws IOException {
        Outcome job = mpirun("-n 2 -outfile-pattern out.%r printenv OMPI_COMM_WORLD_RANK")
                .run()
                .assertSucceeded();
        assertEquals("", job.out());
        assertEquals("1\n", Files.readString(folder.resolve("out.1")));
    }

    @Test
    void aSitesChoiceOfUcxLeavesBraidItsTransports() {
        mpirun("-n 2 --tune ucx").java(Barrier.class).run().assertSucceeded().assertErrHas("beside pml ucx");
    }

    @Test
    @Tag(Lab.TAG)
    void aProgramOfACLibraryIsRefused() throws IOException {
        Files.writeString(
                folder.resolve("c.c"), "#include <mpi.h>\nint main(){MPI_Init(0,0);return MPI_Finalize();}\n");
        for (String compiler : List.of("mpicc.openmpi", "mpicc.mpich")) {
            Lab.requireProgram(compiler);
            Launch.command(compiler, "-o", "c", "c.c").in(folder).run().assertSucceeded();
            mpirun("-n 2 ./c").run().assertFailed(126, "is linked to libmpi", "own mpirun");
        }
    }

    @Test
    void aJarOrAClassWithoutJavaGetsTheAdvice() throws IOException {
        Files.copy(Path.of(Launch.braidJar()), folder.resolve("app.jar"))
                .toFile()
                .setExecutable(true);
        mpirun("-n 2 app.jar").run().assertFailed(126, "java -jar app.jar");
        mpirun("-n 2 demo.Main").run().assertFailed(127, "java demo.Main");
    }

    @Test
    void braidRunIsMpirun() {
        assertEquals(
                List.of("a", "a"),
                Launch.braid("run", "-n", "2", "echo", "a")
                        .run()
                        .assertSucceeded()
                        .sortedLines());
    }

    @Test
    void theLaunchersMessageStartsALineOfItsOwn() {
        String both = Launch.command("sh", "-c", "\"$0\" -n 1 sh -c 'printf half; exit 3' 2>&1", Launch.bin("mpirun"))
                .run()
                .out();
        assertTrue(both.startsWith("half\nbraid: "), both);
    }

    public static final class Barrier {
        public static void main(String[] arguments) throws MPIException {
            MPI.Init(arguments);
            MPI.COMM_WORLD.barrier();
            MPI.Finalize();
        }
    }
}
