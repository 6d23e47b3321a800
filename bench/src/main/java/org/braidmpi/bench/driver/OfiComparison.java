package org.braidmpi.bench.driver;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.braidmpi.bench.results.Subject;
import org.braidmpi.launcher.options.LaunchError;

/** Times 8 bytes one way over a provider of libfabric, in microseconds, between two processes of this host. */
public final class OfiComparison implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 120;
    private static final String TRIPS = "50000";

    /** About as long as those trips take, so that both meet the machine's changes of speed equally often. */
    private static final int TURN_MILLIS = 800;

    private static final int WARM_MILLIS = 5000;

    /** The column usec/xfer of fi_pingpong's last line. */
    private static final int MICROS_COLUMN = 6;

    private final String provider;

    private final Session job;

    /** Starts Braid's job, which sleeps between its turns. */
    public OfiComparison(String provider) throws IOException {
        this.provider = provider;
        List<String> options = List.of("--mca", "btl_ofi_provider_include", provider);
        Contender braid = new Contenders(
                        Path.of(System.getProperty("java.home")), options, List.of(), List.of(), List.of(), false)
                .contenders(new Setup(2, "ofi", 0))
                .get(0);
        job = new Session(braid.workerCommand(), braid.variables(), PATIENCE_SECONDS);
    }

    public void warm() throws IOException, InterruptedException {
        job.reply();
        job.open(new Subject("", "pingpong", 8, 2, "ofi", Subject.UNTOUCHED, Subject.ARRAYS));
        job.ask("warm " + WARM_MILLIS);
    }

    public double braid() throws IOException, InterruptedException {
        return job.ask("run " + TURN_MILLIS).getOrDefault("value", Double.NaN) / 1000;
    }

    @Override
    public void close() {
        job.close();
    }

    public double library() throws IOException, InterruptedException {
        String port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = String.valueOf(free.getLocalPort());
        }
        Process server = pingPong("-B", port);
        try {
            // The client gives up at once if the server does not listen yet.
            for (int tries = 0; ; tries++) {
                Process client = pingPong("-P", port, "127.0.0.1");
                if (!client.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                    client.toHandle().destroyForcibly();
                }
                List<String> lines = client.inputReader().lines().toList();
                if (client.waitFor() == 0) {
                    return Double.parseDouble(lines.get(lines.size() - 1).split("\\s+")[MICROS_COLUMN]);
                } else if (tries == 10 || !server.isAlive()) {
                    throw new LaunchError(1, "fi_pingpong failed on " + provider + ": " + String.join("\n", lines));
                }
            }
        } finally {
            server.destroyForcibly().waitFor();
        }
    }

    private Process pingPong(String... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of("fi_pingpong", "-p", provider, "-e", "rdm", "-S", "8", "-I", TRIPS));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(Map.of("FI_TCP_IFACE", "lo", "FI_SOCKETS_IFACE", "lo", "IPATH_NO_BACKTRACE", "1"));
        return builder.start();
    }
}
