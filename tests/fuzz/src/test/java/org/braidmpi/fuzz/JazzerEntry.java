package org.braidmpi.fuzz;

import com.code_intelligence.jazzer.api.BugDetectors;

/** What Jazzer calls. */
public final class JazzerEntry {
    private static Fuzzer fuzzer;

    private JazzerEntry() {}

    public static void fuzzerInitialize(String[] arguments) {
        // The handshake's fuzzer calls its own listener. Any other connection stays a finding.
        String loopback = java.net.InetAddress.getLoopbackAddress().getHostAddress();
        BugDetectors.allowNetworkConnections((host, port) -> host.equals("localhost") || host.equals(loopback));
        fuzzer = Target.valueOf(arguments[0]).fuzzer.get();
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        fuzzer.feed(input);
    }
}
