package org.braidmpi.bench.worker;

import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Answers the driver's commands, which rank 0 reads from its input, one a line. Each answer, and the greeting, is a
 * line of "@" and {@code name=number} pairs. Times in commands are milliseconds, and in answers nanoseconds.
 *
 * <pre>
 * open OPERATION SIZE untouched|rewritten arrays|buffers
 * warm LIMIT, run BUDGET, rush BUDGET, sample BUDGET, close
 * idle TIME, memory
 * </pre>
 */
public final class Harness {
    private final Job job;
    private final Team team;
    private @Nullable ThisJvm jvm;
    private @Nullable Stopwatch open;

    /** Until a job is warmed, its compilers get no time for themselves. */
    private boolean rushing = true;

    public Harness(Job job) {
        this.job = job;
        this.team = new Team(job);
    }

    /** Returns at the end of the input. */
    public void serve(InputStream in, PrintStream out) throws Exception {
        BufferedReader commands = new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8));
        String reply = "";
        while (true) {
            if (jvm != null && !rushing) {
                jvm.awaitCompilers(); // They must not take a core from the library that is measured next.
            }
            team.max(0);
            String line = null;
            if (job.rank() == 0) {
                out.println("@ " + reply);
                out.flush();
                line = commands.readLine();
            }
            String command = team.share(line == null ? "" : line);
            if (command.isEmpty()) {
                return;
            }
            reply = answer(command.split(" "));
        }
    }

    private String answer(String[] words) throws Exception {
        switch (words[0]) {
            case "open" -> {
                Traffic traffic = new Traffic(
                        job, Integer.parseInt(words[2]), words[3].equals("rewritten"), words[4].equals("buffers"));
                open = new Stopwatch(team, jvm(), traffic, job.open(words[1], traffic));
                open.checkedStep();
            }
            case "warm" -> {
                rushing = false;
                stopwatch().warm(nanos(words[1]));
            }
            case "rush" -> {
                return stopwatch().rush(nanos(words[1]));
            }
            case "run" -> {
                return stopwatch().run(nanos(words[1]));
            }
            case "sample" -> {
                return stopwatch().sample(nanos(words[1]));
            }
            case "close" -> {
                stopwatch().close();
                open = null;
            }
            case "idle" -> {
                return "value=" + idlePercent(Integer.parseInt(words[1]));
            }
            case "memory" -> {
                return "value=" + team.max((double) ThisJvm.residentBytes());
            }
            default -> throw new IllegalArgumentException("unknown command " + words[0]);
        }
        return "";
    }

    /** The share of a core that a rank's whole process uses while it waits for a message. */
    private double idlePercent(int millis) throws Exception {
        ThisJvm process = jvm();
        process.cpuNanos();
        process.awaitCompilers();
        team.max(0);
        long used = process.cpuNanos();
        long start = System.nanoTime();
        if (job.rank() == 0) {
            Thread.sleep(millis);
        }
        team.share(new double[1]);
        double percent = 100.0 * (double) (process.cpuNanos() - used) / (double) (System.nanoTime() - start);
        return team.max(job.rank() == 0 ? 0 : percent);
    }

    /** Made late, so that its classes do not count as the memory of a fresh rank. */
    private ThisJvm jvm() {
        if (jvm == null) {
            jvm = new ThisJvm();
        }
        return jvm;
    }

    private Stopwatch stopwatch() {
        return Objects.requireNonNull(open, "no operation is open");
    }

    private static double nanos(String millis) {
        return Integer.parseInt(millis) * 1e6;
    }
}
