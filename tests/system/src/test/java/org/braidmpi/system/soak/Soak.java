package org.braidmpi.system.soak;

import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.braidmpi.system.soak.Scenario.Purpose;
import org.braidmpi.testing.Seed;

/** The command behind {@code .ci/soak}; see docs/reliability.md. */
public final class Soak {
    private static final String USAGE = """
            usage: .ci/soak [--time 30m] [--seed N] [--btl sm,tcp,mixed,fake-verbs,verbs,ofi-rxm,ofi-sockets,fake-ofi]
                   .ci/soak --cycles N [--seed N] [--btl ...]
                   .ci/soak --replay JOB [--time 10s] [--rounds N]""";
    private static final Pattern TIME = Pattern.compile("(\\d{1,9})(ms|s|m|h)");
    private static final List<Purpose> TURNS = List.of(
            Purpose.RUN, Purpose.STOP, Purpose.KILL, Purpose.SHRINK, Purpose.RUN, Purpose.BREAK, Purpose.SHRINK);

    private final long seed;
    private final List<Network> networks;
    private final Map<Purpose, Integer> jobs = new EnumMap<>(Purpose.class);
    private final long start = System.nanoTime();
    private long rounds;
    private long checkedBytes;
    private long repairs;
    private long deaths;

    Soak(long seed, List<Network> networks) {
        this.seed = seed;
        this.networks = networks;
    }

    public static void main(String[] arguments) {
        // An interrupted soak must not leave its jobs running.
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroy)));
        try {
            run(options(arguments));
        } catch (IllegalArgumentException e) {
            System.err.println("soak: " + e.getMessage() + "\n" + USAGE);
            System.exit(2);
        } catch (AssertionError e) {
            System.err.println("FAILED " + e.getMessage());
            System.exit(1);
        }
    }

    private static Map<String, String> options(String[] words) {
        Map<String, String> options = new HashMap<>();
        for (int i = 0; i < words.length; i += 2) {
            if (!words[i].matches("--(time|seed|btl|cycles|replay|rounds)") || i + 1 == words.length) {
                throw new IllegalArgumentException(words[i] + " is no option, or lacks its value");
            }
            options.put(words[i], words[i + 1]);
        }
        return options;
    }

    private static void run(Map<String, String> options) {
        List<Network> networks = options.containsKey("--btl")
                ? Stream.of(options.get("--btl").split(",", -1))
                        .map(Network::named)
                        .toList()
                : Network.available();
        Soak soak = new Soak(Long.parseLong(options.getOrDefault("--seed", "" + Seed.VALUE)), networks);
        if (options.containsKey("--replay")) {
            Scenario scenario = Scenario.named(options.get("--replay"));
            System.out.println(scenario);
            long rounds = Long.parseLong(options.getOrDefault("--rounds", "1"));
            soak.note(scenario, SoakJob.run(scenario, time(options.getOrDefault("--time", "10s")), rounds));
        } else if (options.containsKey("--cycles")) {
            soak.cycles(Integer.parseInt(options.get("--cycles")));
        } else {
            soak.soak(time(options.getOrDefault("--time", "1m")));
        }
        System.out.println(soak.summary());
    }

    private static Duration time(String text) {
        Matcher time = TIME.matcher(text);
        if (!time.matches()) {
            throw new IllegalArgumentException("\"" + text + "\" is no time, such as 90s or 30m");
        }
        long unit = Map.of("ms", 1, "s", 1000, "m", 60_000, "h", 3_600_000).get(time.group(2));
        return Duration.ofMillis(Long.parseLong(time.group(1)) * unit);
    }

    /** One job lasts for the whole time. Beside it, short jobs take each network through each kind of trouble. */
    void soak(Duration time) {
        System.out.println("soak of " + time.toSeconds() + " s with seed " + seed);
        SplittableRandom seeds = new SplittableRandom(seed);
        Network first = networks.contains(Network.MIXED) ? Network.MIXED : networks.get(0);
        Scenario lasting = new Scenario(first, Purpose.LONG, seeds.nextInt(Integer.MAX_VALUE));
        Duration each = Duration.ofSeconds(Math.max(2, Math.min(15, time.toSeconds() / 120)));
        try (SoakJob background = new SoakJob(lasting, time, 1)) {
            for (int turn = 0; background.isAlive() && System.nanoTime() - start < time.toNanos(); turn++) {
                int lap = turn / networks.size();
                int place = turn % networks.size();
                Purpose purpose = TURNS.get((lap + place) % TURNS.size());
                // Ranks that are threads cannot die alone.
                purpose = purpose == Purpose.SHRINK && networks.get(place).isFake() ? Purpose.RUN : purpose;
                run(new Scenario(networks.get(place), purpose, seeds.nextInt(Integer.MAX_VALUE)), each);
            }
            note(lasting, background.finish());
        }
    }

    /** Whole jobs, one after another, each checked for what it leaves. Every tenth loses a rank. */
    void cycles(int count) {
        System.out.println(count + " cycles with seed " + seed);
        List<Network> launched =
                networks.stream().filter(network -> !network.isFake()).toList();
        if (launched.isEmpty()) {
            throw new IllegalArgumentException("a cycle needs mpirun, which a fake device does not use");
        }
        SplittableRandom seeds = new SplittableRandom(seed);
        for (int cycle = 1; cycle <= count; cycle++) {
            Purpose purpose = cycle % 10 == 0 ? Purpose.KILL : Purpose.CYCLE;
            run(
                    new Scenario(launched.get(cycle % launched.size()), purpose, seeds.nextInt(Integer.MAX_VALUE)),
                    Duration.ZERO);
        }
    }

    void run(Scenario scenario, Duration time) {
        note(scenario, SoakJob.run(scenario, time, 1));
    }

    private void note(Scenario scenario, SoakJob.Result result) {
        jobs.merge(scenario.purpose, 1, Integer::sum);
        rounds += result.rounds();
        checkedBytes += result.checkedBytes();
        repairs += result.repairs();
        deaths += result.deaths();
        String how = scenario.mustFail()
                ? "ended as it should"
                : result.rounds() + " rounds, " + result.repairs() + " repairs, " + result.deaths() + " deaths";
        System.out.printf("%6d s  %-30s %s%n", seconds(), scenario.name(), how);
        if (!result.usage().isEmpty()) {
            System.out.println(Usage.table(result.usage()));
        }
    }

    private long seconds() {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
    }

    String summary() {
        return "PASSED in " + seconds() + " s: jobs " + jobs + ", " + rounds + " rounds, " + (checkedBytes >> 20)
                + " MiB checked, " + repairs + " links repaired, " + deaths
                + " deaths survived; no wrong byte, no hang, no leftover";
    }
}
