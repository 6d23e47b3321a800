package org.braidmpi.launcher.placement;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.Words;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
    @TempDir
    Path folder;

    /** The host of each rank, a letter each. Every host has 4 processors in 2 sockets. */
    private String place(String options) throws IOException {
        Path file = Files.writeString(folder.resolve("hosts"), "a\nb slots=2 max_slots=3\n");
        CommandLine line = CommandLine.parse(Words.split(options.replace("FILE", file.toString()) + " x"));
        MapPolicy policy = new MapPolicy(line.options());
        HostList hosts = new HostList(line, policy, Settings.DEFAULTS, Map.of());
        Map<String, HostFacts> surveys = new HashMap<>();
        hosts.hosts().stream()
                .filter(hosts::needsSurvey)
                .forEach(host -> surveys.put(host.name(), new HostFacts(4, 2)));
        StringBuilder letters = new StringBuilder();
        new Placement(line, hosts, policy, surveys)
                .seats()
                .forEach(seat -> letters.append(seat.host().charAt(0)));
        return letters.toString();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-H a:4,b:4,c:4 -n 6 | aaaabb",
                "-H a:4,b:4,c:4 -n 6 --map-by node | abcabc",
                "-H a:4,b:4,c:4 -n 6 --map-by node --rank-by slot | aabbcc",
                "-H a:1,b:3 --map-by NODE:OVERSUBSCRIBE -n 6 | ababbb",
                "-H a,a,b | aab",
                "-H a,b -n 5 | aaabb",
                "-H a,b -N 2 | aabb",
                "-H a,b --map-by ppr:1:socket -n 3 | aab",
                "-H b,a,b --map-by seq | bab",
                "-H localhost,127.0.0.1,b | llb",
                "-H localhost,b --nolocal | b",
                "--hostfile FILE | aaaabb",
                "--hostfile FILE --map-by slot:PE=2 | aabb",
                "--hostfile FILE -n 10 | aaaaaaabbb",
                "--hostfile FILE -H b | bb",
                "-f FILE | abb",
                "-hosts a:2,b:1 -n 5 | aabaa",
                "-hosts a,b -ppn 2 -n 6 | aabbaa",
                "-H a:2,b:2 -n 1 y : -n 2 | aab",
                "--hostfile FILE -H a:1 -n 1 y : -n 4 | aaaab",
                "-n 1 -H b y : -n 2 -H a | baa",
                "-H a:0,b:2 -n 3 | bbb",
                "-hosts a:0,b:2,c:0 | bb",
                "--hostfile FILE --cpus-per-proc 2 | aabb",
                "-H a,b -n 1 -npernode 1 y : -n 1 -npernode 1 | aa",
                "-H a,b -N 1 y : -N 2 | abaabb",
                "-H rack.1,rack.2 -N 1 | rr"
            })
    void ranksGoWhereTheirLauncherWouldPutThem(String options, String hosts) throws IOException {
        assertEquals(hosts, place(options));
    }

    @Test
    void aRankFileNamesEachRanksHost() throws IOException {
        Path file = Files.writeString(
                folder.resolve("Ranks"),
                "\ufeffrank 2 = +n1 slot = 0:*\r\n# first\r\nRANK 0=b slot=0-1\r\nrank 1=a\r\n");
        assertEquals("bab", place("--hostfile FILE -rf " + file));
        assertEquals("ba", place("-H a,b -n 2 --map-by rankfile:file=" + file));
        assertEquals("bab", place("-H a,b --rankfile " + file + " -n 1 y : -n 2"));
        String message = assertThrows(LaunchError.class, () -> place("-H a,b -n 4 -rf " + file))
                .getMessage();
        assertTrue(message.endsWith("has no line for rank 3"), message);
    }

    @Test
    void aHostFileInsideAnAllocationKeepsItsLoginsAndLimits() throws IOException {
        Path nodes = Files.writeString(folder.resolve("nodes"), "a\na\nb\nb\nb\n");
        Path file = Files.writeString(folder.resolve("hosts"), "me@a port=2222\nb slots=1 max_slots=2\n");
        CommandLine line = CommandLine.parse(List.of("--hostfile", file.toString(), "x"));
        Map<String, String> allocation = Map.of("PBS_JOBID", "1", "PBS_NODEFILE", nodes.toString());
        HostList hosts = new HostList(line, new MapPolicy(line.options()), Settings.DEFAULTS, allocation);
        assertEquals(List.of(new Host("a", "me", 2222, 2, Host.NO_LIMIT), new Host("b", "", 0, 1, 2)), hosts.hosts());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-H a,b -n 3 --nooversubscribe | 3 ranks were asked for, but --nooversubscribe leaves room for 2",
                "--hostfile FILE -H b -n 4 | max_slots leaves room for 3",
                "--hostfile FILE -H c | the host c is not in",
                "-H a -N 2 -n 3 | leaves room for 2",
                "-H a:0 | every listed host has 0 slots",
                "--map-by rankfile | like rankfile:file=FILE",
                "-rf FILE | line 1: expected rank N=HOST slot=CORES",
                "-n 0 | -n is \"0\"",
                "-n 9999999 | at most",
                "--map-by rack | --map-by is \"rack\"",
                "--bind-to core:tight | --bind-to is",
                "-H -oProxyCommand=x | is not a host name",
                "-n 1 y : | needs its own -n"
            })
    void whatCannotBeHonouredIsNamed(String options, String expected) {
        String message = assertThrows(LaunchError.class, () -> place(options)).getMessage();
        assertTrue(message.contains(expected), message);
    }
}
