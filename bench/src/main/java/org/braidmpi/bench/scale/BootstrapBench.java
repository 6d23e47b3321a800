package org.braidmpi.bench.scale;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.braidmpi.launcher.Subcommand;
import org.braidmpi.launcher.agent.FrameSink;
import org.braidmpi.launcher.agent.JobFolder;
import org.braidmpi.launcher.agent.RankServer;
import org.braidmpi.launcher.job.AddressExchange;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.Words;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.Bootstraps;
import org.braidmpi.rte.bootstrap.ProcessMapping;
import org.braidmpi.rte.bootstrap.Welcome;
import org.jspecify.annotations.Nullable;

/**
 * {@code braid bench-bootstrap}: what the start of a large job costs. The launcher's exchange and the agents' servers
 * are the real ones, all in this JVM. The ranks are pretended by a second one, each with a real socket to its agent.
 */
public final class BootstrapBench implements Subcommand {
    static final int RANKS_PER_HOST = 16;

    @Override
    public String name() {
        return "bench-bootstrap";
    }

    @Override
    public String summary() {
        return "Measure the start of large jobs, with pretended ranks.";
    }

    @Override
    public int run(List<String> arguments) throws InterruptedException {
        if (arguments.contains("--help")) {
            System.out.println(
                    "Usage: braid bench-bootstrap [RANKS]...\n" + summary() + " Each takes a file descriptor.");
            return 0;
        }
        List<Integer> sizes = new ArrayList<>();
        for (String word : arguments.isEmpty() ? List.of("1250", "2500", "5000", "10000") : arguments) {
            if (Words.natural(word) < 1) {
                throw new LaunchError("\"" + word + "\" is not a number of ranks");
            }
            sizes.add(Words.natural(word));
        }
        System.out.printf("%8s %8s %10s %15s %15s%n", "ranks", "ms", "us a rank", "B at launcher", "B at ranks");
        try {
            for (int size : sizes) {
                measure(size);
            }
        } catch (IOException e) {
            throw new LaunchError(1, "the benchmark failed: " + e.getMessage() + ". See `ulimit -n`.");
        }
        return 0;
    }

    private static void measure(int size) throws IOException, InterruptedException {
        JobFolder folder = JobFolder.create();
        Hosts hosts = new Hosts(size);
        try {
            hosts.start(folder.socket().toString());
            List<String> command = Installation.toolCommand(PretendedRanks.class.getName());
            command.addAll(List.of(Integer.toString(size), folder.socket().toString()));
            Process ranks = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            while (!ranks.waitFor(100, TimeUnit.MILLISECONDS)) {
                if (hosts.failure != null) {
                    ranks.destroyForcibly();
                    throw new IOException(hosts.failure);
                }
            }
            if (ranks.exitValue() != 0) {
                throw new IOException("the pretended ranks ended with status " + ranks.exitValue());
            }
            String[] result = new String(ranks.getInputStream().readAllBytes(), StandardCharsets.UTF_8)
                    .strip()
                    .split(" ");
            long micros = Long.parseLong(result[0]);
            System.out.printf(
                    Locale.ROOT,
                    "%8d %8d %10d %15d %15s%n",
                    size,
                    micros / 1000,
                    micros / size,
                    hosts.bytes.get(),
                    result[1]);
        } finally {
            hosts.close();
            folder.remove();
        }
    }

    private static final class Hosts {
        private final int size;
        private final List<RankServer> servers = Collections.synchronizedList(new ArrayList<>());
        private final List<FrameSink> agents = Collections.synchronizedList(new ArrayList<>());
        private final AtomicLong bytes = new AtomicLong();
        private final ExecutorService launcher = Executors.newSingleThreadExecutor();
        private volatile @Nullable String failure;

        Hosts(int size) {
            this.size = size;
        }

        void start(String socketPrefix) throws IOException {
            AddressExchange exchange = new AddressExchange(size, agents);
            int[] nodes = new int[size];
            Arrays.setAll(nodes, rank -> rank / RANKS_PER_HOST);
            Welcome welcome = new Welcome(
                    1,
                    new byte[Bootstraps.SECRET_LENGTH],
                    size,
                    ProcessMapping.format(nodes),
                    "host",
                    RANKS_PER_HOST,
                    0,
                    size);
            for (int first = 0; first < size; first += RANKS_PER_HOST) {
                int host = nodes[first];
                Map<Integer, Welcome> welcomes = new HashMap<>();
                for (int rank = first; rank < Math.min(size, first + RANKS_PER_HOST); rank++) {
                    welcomes.put(rank, welcome);
                }
                FrameSink agent = frame -> servers.get(host).deliver(counted(frame));
                agents.add(agent);
                servers.add(new RankServer(Path.of(socketPrefix + host), welcomes, frame -> {
                    if (frame.kind() == BootstrapFrame.Kind.ABORT) {
                        failure = frame.text();
                    } else {
                        launcher.execute(() -> exchange.take(agent, counted(frame)));
                    }
                }));
            }
        }

        private BootstrapFrame counted(BootstrapFrame frame) {
            bytes.addAndGet(BootstrapFrame.HEADER_LENGTH + frame.body().length);
            return frame;
        }

        void close() throws IOException {
            launcher.shutdown();
            for (RankServer server : servers) {
                server.close();
            }
        }
    }
}
