package org.braidmpi.launcher.agent;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.Words;
import org.braidmpi.launcher.placement.Binding;
import org.braidmpi.launcher.placement.MapPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopologyTest {
    @TempDir
    Path system;

    /** Two sockets of two cores of two threads, numbered as Linux does: the second threads come last. */
    private List<String> bind(String options, int ranks) throws IOException {
        for (int cpu = 0; cpu < 8; cpu++) {
            Path folder = Files.createDirectories(system.resolve("cpu/cpu" + cpu + "/topology"));
            Files.writeString(folder.resolve("thread_siblings_list"), cpu % 4 + "," + (cpu % 4 + 4) + "\n");
            Files.writeString(folder.resolve("core_siblings_list"), cpu % 4 < 2 ? "0-1,4-5\n" : "2-3,6-7\n");
        }
        Binding binding =
                new MapPolicy(CommandLine.parse(Words.split(options + " x")).options()).binding();
        return new Topology(system.toString(), ThisHost.parseCpuList("0-7"))
                .bind(binding, ranks).stream().map(Topology::format).toList();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--bind-to core | 0,4 1,5 2,6",
                "--bind-to hwthread | 0 1 2",
                "--bind-to core --map-by socket | 0,4 2,6 1,5",
                "--bind-to socket | 0-1,4-5 2-3,6-7 0-1,4-5",
                "--bind-to socket --map-by ppr:2:socket | 0-1,4-5 0-1,4-5 2-3,6-7",
                "--map-by slot:PE=2 | 0-1,4-5 2-3,6-7",
                "--bind-to core:overload-allowed | 0,4 1,5 2,6 3,7 0,4"
            })
    void ranksAreBound(String options, String expected) throws IOException {
        assertEquals(List.of(expected.split(" ")), bind(options, expected.split(" ").length));
    }

    @Test
    void ranksThatWouldShareACoreAreNotBound() throws IOException {
        assertEquals(List.of(), bind("--bind-to core", 5));
    }
}
