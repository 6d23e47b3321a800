package org.braidmpi.system.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.collectives.algorithm.AlgorithmSettings;

/** Everything about one job, drawn from its seed. Its name, such as {@code tcp:kill:42}, is enough to run it again. */
final class Scenario {
    /** What is done to the job, beside the faults that any job may get. */
    enum Purpose {
        /** Nothing. */
        RUN,
        /** Ranks are stopped by a signal and continued. */
        STOP,
        /** A rank is killed by a signal. */
        KILL,
        /** In the middle of a message a link breaks for good, a process dies, or the JVM throws an Error. */
        BREAK,
        /** Ranks are killed again and again. The others shrink, start new ones and go on. */
        SHRINK,
        /** It lasts for the whole soak, and reports what it holds. */
        LONG,
        /** It runs the same few rounds again and again, so that whatever it holds more of is a leak. */
        REPEAT,
        /** A short job with the default settings. */
        CYCLE
    }

    final Network network;
    final Purpose purpose;
    final long seed;
    final int ranks;
    final int victim;
    final boolean threads;
    final boolean garbage;
    final boolean spawns;

    /** Whether the job runs the program in MPJ Express's dialect. */
    final boolean mpj;

    /** No block of data has more than 2 to this power of bytes. */
    final int largestShift;

    final String collector;
    final Map<String, String> settings = new TreeMap<>();

    /** In the words of the test kit's {@code Faults}; empty if the transport is not wrapped. */
    final String faults;

    private final SplittableRandom random;

    Scenario(Network network, Purpose purpose, long seed) {
        this.network = network;
        this.purpose = purpose;
        this.seed = seed;
        random = new SplittableRandom(seed);
        boolean rough = purpose != Purpose.CYCLE && purpose != Purpose.LONG && purpose != Purpose.REPEAT;
        int fewest = network == Network.MIXED ? 3 : 2;
        ranks = (purpose == Purpose.SHRINK ? 4 : fewest)
                + random.nextInt(rough && network != Network.VERBS && purpose != Purpose.SHRINK ? 4 : 2);
        victim = random.nextInt(ranks);
        threads = random.nextBoolean() || purpose == Purpose.LONG || purpose == Purpose.REPEAT;
        garbage = random.nextBoolean() && rough;
        collector = rough ? pick("Serial", "Parallel", "G1") : "Serial";
        boolean tiny = random.nextBoolean() && rough;
        largestShift = tiny || purpose == Purpose.CYCLE || purpose == Purpose.REPEAT ? 17 : 20;
        if (network.needsLibfabric()) {
            settings.put("btl_ofi_provider_include", network == Network.OFI_RXM ? "tcp;ofi_rxm" : "sockets");
        }
        if (tiny) {
            shrinkQueues();
        }
        if (rough) {
            varyPolicies();
        }
        List<String> words = new ArrayList<>();
        if (rough && random.nextInt(3) > 0) {
            words.addAll(List.of(
                    "delay=" + pick("0", "0.02", "0.2"), "refuse=" + pick("0", "0.3"), "short=" + pick("0.1", "0.7")));
        }
        boolean onlyResets = words.isEmpty();
        if (network != Network.SM) {
            words.add("reset=" + (rough ? pick("0.0003", "0.002", "0.01") : "0.0003"));
        }
        if (purpose == Purpose.BREAK) {
            settings.put("btl_repair_timeout", "2");
            settings.put("btl_tcp_connect_timeout", "2");
            // The words have one rank, so it alone gets the other faults too.
            words.addAll(
                    List.of("rank=" + victim, pick("die=", "halt=", "oom=", "overflow=") + random.nextInt(1, 2000)));
        }
        faults = words.isEmpty() ? "" : String.join(",", words) + ",seed=" + seed;
        mpj = rough && !network.isFake() && purpose != Purpose.SHRINK && random.nextInt(5) == 0;
        // Children are reached over the network, and inherit the faults.
        spawns = !mpj
                && !mustFail()
                && onlyResets
                && purpose != Purpose.SHRINK
                && network != Network.SM
                && !network.isFake();
    }

    static Scenario named(String name) {
        String[] parts = name.split(":");
        if (parts.length != 3) {
            throw new IllegalArgumentException("\"" + name + "\" is no name of a job, such as tcp:kill:42");
        }
        return new Scenario(
                Network.named(parts[0]), Purpose.valueOf(parts[1].toUpperCase(Locale.ROOT)), Long.parseLong(parts[2]));
    }

    String name() {
        return network.label() + ":" + purpose.name().toLowerCase(Locale.ROOT) + ":" + seed;
    }

    boolean mustFail() {
        return purpose == Purpose.KILL || purpose == Purpose.BREAK;
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private void maybe(String setting, String... choices) {
        if (random.nextInt(3) > 0) {
            settings.put(setting, pick(choices));
        }
    }

    private void shrinkQueues() {
        maybe("pml_eager_limit", "0", "100", "4k");
        maybe("pml_unexpected_limit", "0");
        maybe("osc_queue_depth", "2", "5");
        maybe("osc_pool_size", "0");
        maybe("coll_segment_size", "1000", "8k");
        maybe("coll_window", "1");
        maybe("coll_shm_size", "16k", "64k");
        maybe("coll_shm_chunk_size", "64", "1k");
        maybe("btl_sm_segment_size", "1", "32k");
        maybe("btl_sm_chunk_size", "1k");
        maybe("btl_repair_log_limit", "0", "200k");
        maybe("btl_tcp_max_send_size", "256", "5k");
        maybe("btl_tcp_sndbuf", "16k");
        maybe("btl_tcp_rcvbuf", "16k");
        maybe("btl_openib_send_buffers", "4");
        maybe("btl_openib_send_depth", "4", "16");
        maybe("btl_openib_receive_buffers", "32");
        maybe("btl_openib_max_send_size", "256", "2k");
        maybe("btl_openib_rdma_threshold", "1", "2k");
        maybe("btl_openib_registration_cache", "0", "64k");
        maybe("btl_openib_ib_max_rdma_dst_ops", "1");
        if (network.needsLibfabric() || network == Network.FAKE_OFI) {
            maybe("btl_ofi_receive_buffers", "4");
            maybe("btl_ofi_send_buffers", "8");
            maybe("btl_ofi_window", "2", "5");
            maybe("btl_ofi_rdma_threshold", "1", "2k");
            maybe("btl_ofi_registration_cache", "0", "64k");
        }
    }

    private void varyPolicies() {
        maybe("mpi_counter_headroom", "3", "50", "2000");
        maybe("shm_size_limit", "64g", "64g", "1m");
        maybe("mpi_spin_micros", "0", "50");
        maybe("mpi_async_progress", "false", "true");
        maybe("osc_direct", "true", "false");
        maybe("coll_shm_after", "0", "2");
        // A lost wake-up is then a hang, and a search for deadlock often meets a job that has none.
        maybe("mpi_sleep_millis", "1000000");
        maybe("mpi_deadlock_millis", "0", "20");
        maybe("btl_tcp_pin_after", "0");
        for (Setting<?> setting : new AlgorithmSettings().settings()) {
            if (setting.name().endsWith("_algorithm") && random.nextInt(3) == 0) {
                settings.put(setting.name(), pick(setting.type().split(", ")));
            }
        }
    }

    @Override
    public String toString() {
        return name() + ": " + ranks + " ranks, " + collector + " collector" + (garbage ? " under pressure" : "")
                + (mpj ? ", MPJ dialect" : threads ? ", threads" : "") + ", faults {" + faults + "}, settings "
                + settings;
    }
}
