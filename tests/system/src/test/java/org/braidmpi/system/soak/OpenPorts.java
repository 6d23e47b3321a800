package org.braidmpi.system.soak;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Where some processes listen, by Linux's account of the sockets that they hold. Ports are given on loopback. */
record OpenPorts(List<SocketAddress> tcp, List<SocketAddress> udp, List<SocketAddress> unix) {
    private static final String TCP_LISTENING = "0A";
    private static final String UDP_UNCONNECTED = "07";
    private static final String UNIX_LISTENING = "00010000";

    static OpenPorts of(List<ProcessHandle> processes) throws IOException {
        Set<String> held = new HashSet<>();
        for (ProcessHandle process : processes) {
            for (java.io.File link :
                    Objects.requireNonNull(new java.io.File("/proc/" + process.pid() + "/fd").listFiles())) {
                try {
                    held.add(Files.readSymbolicLink(link.toPath()).toString());
                } catch (IOException e) {
                    // It has just been closed, so it is no listener.
                }
            }
        }
        List<SocketAddress> unix = rows("unix", 6, held)
                .filter(row -> row[3].equals(UNIX_LISTENING))
                .<SocketAddress>map(row -> UnixDomainSocketAddress.of(row[7]))
                .toList();
        return new OpenPorts(ports("tcp", TCP_LISTENING, held), ports("udp", UDP_UNCONNECTED, held), unix);
    }

    private static List<SocketAddress> ports(String protocol, String state, Set<String> held) throws IOException {
        return Stream.concat(rows(protocol, 9, held), rows(protocol + "6", 9, held))
                .filter(row -> row[3].equals(state))
                .map(row -> Integer.parseInt(row[1].split(":")[1], 16))
                .<SocketAddress>map(port -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .distinct()
                .toList();
    }

    private static Stream<String[]> rows(String table, int inodeColumn, Set<String> held) throws IOException {
        Path file = Path.of("/proc/net", table);
        return (Files.exists(file) ? Files.readAllLines(file, StandardCharsets.ISO_8859_1) : List.<String>of())
                .stream()
                        .skip(1)
                        .map(line -> line.strip().split("\\s+"))
                        .filter(row -> held.contains("socket:[" + row[inodeColumn] + "]"));
    }
}
