package org.braidmpi.launcher.placement;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.TextLine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HostFileTest {
    private static List<Host> parse(String text) {
        return HostFile.parse(TextLine.parse("hosts", text.getBytes(StandardCharsets.UTF_8)), 1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a slots=2\nb.x slots=1\n",
                "\ufeffA\tSLOTS = 2\r\n\r\nB.X  \r\n",
                "a:2\rb.x",
                "a : 2#first\nb.x:1 // second",
                "/* old\nc slots=9 */ a cpu=2\n  # none\nb.x count =1",
                "a\nb.x\na\n"
            })
    void everyFormMeansTheSame(String text) {
        assertEquals(
                List.of(Host.of("a", 2), Host.of("b.x", 1)),
                List.copyOf(HostList.merge(parse(text)).values()));
    }

    @Test
    void usersPortsLimitsAndAddresses() {
        assertEquals(
                List.of(
                        new Host("a", "Ada", 2222, 8, 8),
                        Host.of("fd00::1", 4),
                        Host.of("fd00::2", 1),
                        new Host("b", "bo", 0, 3, Host.NO_LIMIT)),
                parse("Ada@a port=2222 max-slots=8\n[fd00::1]:4\nfd00::2\nb:3 user=bo"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a slots=two",
                "a slots=-1",
                "a slots=",
                "a 4",
                "a slot=4",
                "a:2 slots=3",
                "a slots=4 max_slots=2",
                "a,b",
                "/* a",
                "-oProxyCommand=x",
                "-Fconfig",
                "-x@a",
                "a;ls",
                "$(ls)",
                "a slots=99999999999"
            })
    void aBadLineIsReportedWithItsFileNumberAndText(String line) {
        String message = assertThrows(LaunchError.class, () -> parse("good\r\n\r\n" + line + "\r\n"))
                .getMessage();
        assertTrue(message.startsWith("hosts, line 3: ") && message.endsWith(": \"" + line + "\""), message);
    }

    @Test
    void slurmsListsAreExpanded() {
        assertEquals(
                List.of("n08", "n09", "n10", "n7", "gpu5", "r1-a1x", "r1-a2x", "r2-a1x", "r2-a2x"),
                Allocation.expandNames("n[08-10,7],gpu5,r[1-2]-a[1-2]x"));
        assertEquals(
                List.of(Host.of("n1", 2), Host.of("n2", 2), Host.of("n3", 1)),
                Allocation.of(Map.of(
                        "SLURM_JOB_ID", "1", "SLURM_JOB_NODELIST", "n[1-3]", "SLURM_TASKS_PER_NODE", "2(x2),1")));
        for (String bad : List.of("n[1-", "n[3-1]", "n[1-9999][1-9999]")) {
            assertThrows(LaunchError.class, () -> Allocation.expandNames(bad));
        }
    }

    @Test
    void otherBatchSystemsAreRead(@TempDir Path folder) throws IOException {
        String pbs = Files.writeString(folder.resolve("pbs"), "a\na\nb\n").toString();
        String gridEngine = Files.writeString(folder.resolve("ge"), "a 2 all.q@a UNDEFINED\nb 1 all.q@b <NULL>\n")
                .toString();
        for (Map<String, String> environment : List.of(
                Map.of("PBS_JOBID", "1", "PBS_NODEFILE", pbs),
                Map.of("JOB_ID", "1", "PE_HOSTFILE", gridEngine),
                Map.of("LSB_JOBID", "1", "LSB_MCPU_HOSTS", "a 2 b 1 "))) {
            assertEquals(
                    List.of(Host.of("a", 2), Host.of("b", 1)),
                    List.copyOf(HostList.merge(Allocation.of(environment)).values()));
        }
    }
}
