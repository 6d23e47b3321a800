package org.braidmpi.system.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.braidmpi.btl.testkit.FaultyProvider;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.system.soak.Scenario.Purpose;
import org.braidmpi.testing.Lab;

/** Starts the job of one scenario, does to it what the scenario says, and judges how it ended. */
final class SoakJob implements AutoCloseable {
    private static final Pattern ROUND = Pattern.compile("in round (\\d+)");
    private static final int KILLED = 137;

    private final Scenario scenario;
    private final Duration time;
    private final long leastRounds;
    private final Running running;

    /** What a job that ran to its end did; nothing for one that was ended. */
    record Result(long rounds, long checkedBytes, long repairs, long deaths, List<Usage> usage) {}

    /** The job runs until both the time and the rounds have passed, or until it is made to fail. */
    SoakJob(Scenario scenario, Duration time, long leastRounds) {
        this.scenario = scenario;
        this.time = time;
        this.leastRounds = leastRounds;
        long rounds = scenario.mustFail() ? Long.MAX_VALUE : leastRounds;
        String[] arguments = {scenario.name(), Long.toString(time.toMillis()), Long.toString(rounds)};
        List<String> jvm = new ArrayList<>(
                List.of("-XX:+Use" + scenario.collector + "GC", "-Dsoak.hang=" + Watchdog.LIMIT.toSeconds()));
        if (Boolean.getBoolean(SoakProgram.LEAK)) {
            jvm.add("-D" + SoakProgram.LEAK + "=true");
        }
        if (scenario.purpose == Purpose.LONG || scenario.purpose == Purpose.REPEAT) {
            // With all of the heap resident from the start, growth of the resident size is growth outside it.
            jvm.addAll(List.of("-Xms384m", "-Xmx384m", "-XX:+AlwaysPreTouch"));
        } else if (scenario.garbage) {
            jvm.add("-Xmn4m");
        }
        Launch launch = scenario.network.isFake()
                ? Launch.command(Launch.java(), "-XX:-UsePerfData")
                        .with(jvm.toArray(String[]::new))
                        .with("-cp", System.getProperty("java.class.path"), FakeDeviceJob.class.getName())
                        .with(arguments)
                : scenario.mpj
                        ? inMpjDialect(jvm).with(arguments)
                        : mpirun().javaOptions(jvm.toArray(String[]::new)).java(SoakProgram.class, arguments);
        running = launch.limit(time.plus(Watchdog.LIMIT.multipliedBy(2)).plusSeconds(leastRounds))
                .start();
    }

    static Result run(Scenario scenario, Duration time, long leastRounds) {
        try (SoakJob job = new SoakJob(scenario, time, leastRounds)) {
            return job.finish();
        }
    }

    /** That program is a source file, since the two dialects cannot share a class path. */
    private Launch inMpjDialect(List<String> jvm) {
        return mpirun().with(Launch.java())
                .with(jvm.toArray(String[]::new))
                .with("-cp", Launch.locationOf(FaultyProvider.class))
                .with(Lab.checkout()
                        .resolve("tests/system/src/test/resources/mpj/MpjSoak.java")
                        .toString());
    }

    private Launch mpirun() {
        Launch launch = Launch.mpirun("-n", Integer.toString(scenario.ranks), "--oversubscribe");
        List<String> btls = new ArrayList<>(
                switch (scenario.network) {
                    // A replacement is reached over a network.
                    case SM -> scenario.purpose == Purpose.SHRINK ? List.of("sm", "tcp") : List.of("sm");
                    case TCP -> List.of("tcp");
                    case MIXED -> List.of("tcp", "sm");
                    case OFI_RXM, OFI_SOCKETS -> List.of("ofi");
                    default -> List.of("openib");
                });
        if (scenario.network == Network.MIXED) {
            launch.with("--mca", "plm", "fork", "--host", "localhost:2,other:" + (scenario.ranks - 2));
        }
        if (!scenario.faults.isEmpty()) {
            // Every rank uses the first, as a link that is to break must be used.
            launch.with("--mca", "btl_faulty", "btl=" + btls.set(0, "faulty") + "," + scenario.faults);
            launch.classPathOf(FaultyProvider.class);
        }
        if (scenario.purpose == Purpose.SHRINK) {
            launch.with("--with-ft", "ulfm");
        }
        scenario.settings.forEach((name, value) -> launch.with("--mca", name, value));
        return launch.with("--mca", "btl", String.join(",", btls));
    }

    boolean isAlive() {
        return running.isAlive();
    }

    /** Throws an {@link AssertionError} that says how to run the job again. */
    Result finish() {
        try {
            disturb();
            return judge(withoutOpenFiles(running.finish()));
        } catch (AssertionError e) {
            long reached = ROUND.matcher(running.err())
                    .results()
                    .mapToLong(match -> Long.parseLong(match.group(1)) + 1)
                    .max()
                    .orElse(leastRounds);
            throw new AssertionError(
                    scenario + "\n" + e.getMessage() + "\nTo replay: .ci/soak --replay " + scenario.name() + " --time "
                            + time.toMillis() + "ms --rounds " + reached,
                    e);
        }
    }

    /** Any process may be the victim, in a recovery too, as long as two others are at work. */
    private void killAgainAndAgain() {
        SplittableRandom random = new SplittableRandom(scenario.seed).split();
        Set<Long> killed = new HashSet<>();
        running.awaitLines(SoakProgram.READY, scenario.ranks);
        for (long end = System.nanoTime() + time.toNanos(); end - System.nanoTime() > 0 && running.isAlive(); ) {
            pause(random.nextInt(random.nextBoolean() ? 20 : 1200));
            Set<Long> ready = running.awaitLines(SoakProgram.READY, 1).stream()
                    .map(line -> Long.parseLong(line.split(" ")[1]))
                    .filter(pid -> !killed.contains(pid))
                    .collect(Collectors.toSet());
            List<ProcessHandle> working = running.processes().stream()
                    .filter(process -> ready.contains(process.pid()))
                    .toList();
            if (working.size() > 2) {
                ProcessHandle victim = working.get(random.nextInt(working.size()));
                killed.add(victim.pid());
                victim.destroyForcibly();
            }
        }
    }

    private void disturb() {
        if (scenario.purpose == Purpose.SHRINK) {
            killAgainAndAgain();
        }
        if (scenario.purpose != Purpose.STOP && scenario.purpose != Purpose.KILL) {
            return;
        }
        SplittableRandom random = new SplittableRandom(scenario.seed).split();
        running.awaitLines(SoakProgram.READY, scenario.ranks);
        if (scenario.purpose == Purpose.KILL) {
            pause(random.nextLong(time.toMillis() + 1));
            processOf(scenario.victim).ifPresent(ProcessHandle::destroyForcibly);
            return;
        }
        for (long end = System.nanoTime() + time.toNanos(); end - System.nanoTime() > 0 && running.isAlive(); ) {
            pause(random.nextInt(400));
            // The longest outlasts the wait after which the others look for a deadlock.
            long millis = random.nextInt(8) == 0 ? 2500 : random.nextInt(200);
            processOf(random.nextInt(scenario.ranks)).ifPresent(rank -> {
                signal(rank, "STOP");
                pause(millis);
                signal(rank, "CONT");
            });
        }
    }

    /** Only a live process of this job: the id of one that has ended may be another's by now. */
    private Optional<ProcessHandle> processOf(int rank) {
        long pid = Long.parseLong(
                running.awaitLines(SoakProgram.READY + rank + " ", 1).get(0));
        return running.processes().stream()
                .filter(process -> process.pid() == pid)
                .findAny();
    }

    private static void signal(ProcessHandle rank, String name) {
        try {
            Running.signal(rank.pid(), name);
        } catch (AssertionError e) {
            if (rank.isAlive()) {
                throw e;
            }
        }
    }

    private static void pause(long millis) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** A job that is made to fail leaves the files that its program had open, as any program would. */
    private Outcome withoutOpenFiles(Outcome outcome) {
        List<String> left = outcome.leftovers().stream()
                .filter(leftover -> !(scenario.mustFail() || scenario.purpose == Purpose.SHRINK)
                        || !leftover.contains("/work/" + FileLife.PREFIX))
                .toList();
        return new Outcome(outcome.command(), outcome.status(), outcome.outBytes(), outcome.err(), left);
    }

    private Result judge(Outcome outcome) {
        assertFalse(
                outcome.err().contains(WrongResult.MARK) || outcome.err().contains(Watchdog.MARK), outcome::toString);
        long repairs = outcome.err()
                .lines()
                .filter(line -> line.endsWith("carries it now"))
                .count();
        if (scenario.mustFail()) {
            boolean link = scenario.faults.contains("die=");
            boolean error = scenario.faults.contains("oom=") || scenario.faults.contains("overflow=");
            outcome.assertEnded(link || error ? 1 : KILLED);
            if (link || error) {
                outcome.assertErrHas(link ? "an injected death of the link" : "Error: injected");
            } else if (!scenario.network.isFake()) {
                outcome.assertErrHas("rank " + scenario.victim);
            }
            return new Result(0, 0, repairs, 0, List.of());
        }
        outcome.assertSucceeded();
        String[] done = running.awaitLines(SoakProgram.DONE, 1).get(0).split(" ");
        List<Usage> usage = Usage.in(outcome.out());
        boolean repeats = scenario.purpose == Purpose.REPEAT;
        if (repeats || time.toSeconds() >= Usage.SECONDS_TO_JUDGE) {
            assertEquals(List.of(), Usage.growth(usage, repeats), () -> Usage.table(usage) + "\n");
        }
        assertFalse(outcome.err().contains("killed by mpirun"), outcome::toString);
        long deaths = outcome.messages().stream()
                .filter(line -> line.contains("was killed by signal"))
                .count();
        return new Result(Long.parseLong(done[0]), Long.parseLong(done[1]), repairs, deaths, usage);
    }

    @Override
    public void close() {
        running.close();
    }
}
