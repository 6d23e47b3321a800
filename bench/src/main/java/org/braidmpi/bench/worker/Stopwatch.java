package org.braidmpi.bench.worker;

import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;
import org.braidmpi.bench.worker.Traffic.Touch;

/** Times one workload. Every decision rests on times that the ranks have agreed on, so all make the same steps. */
final class Stopwatch {
    private static final int MAX_SAMPLES = 100_000;
    private static final double WARM_SLICE_NANOS = 15e6;
    private static final int CALM_SLICES = 2;

    /** The optimising compiler takes a method up after some 15,000 calls. */
    private static final long HOT_STEPS = 16_000;

    /** Longer steps spend their time in inner loops, which get hot sooner. */
    private static final double SHORT_STEP_NANOS = 50_000;

    /** The harness's own code keeps the compilers this busy. */
    private static final int CALM_COMPILER_MILLIS = 2;

    private static final int MAX_REPEATS = 3;
    private static final int MAX_SAMPLE_REPEATS = 6;
    private static final int MAX_SPREAD_MILLIS = 50;

    private final Team team;
    private final ThisJvm jvm;
    private final Traffic traffic;
    private final Workload workload;
    private double stepNanos;
    private long allocated;
    private boolean warmed;

    Stopwatch(Team team, ThisJvm jvm, Traffic traffic, Workload workload) {
        this.team = team;
        this.jvm = jvm;
        this.traffic = traffic;
        this.workload = workload;
    }

    /** One step in which every element is written and checked. */
    void checkedStep() throws Exception {
        Touch usual = traffic.touch;
        traffic.touch = Touch.ALL;
        time(1);
        traffic.touch = usual;
    }

    /** Runs until no rank's compilers find more to do, or for about {@code limit} nanoseconds. */
    void warm(double limit) throws Exception {
        long start = System.nanoTime();
        long compiled = jvm.awaitCompilers();
        warmed = limit > 0;
        long steps = 1;
        int calm = 0;
        while (team.max((double) (System.nanoTime() - start)) < limit) {
            spread();
            double spent = 0;
            while (spent < WARM_SLICE_NANOS) {
                spent += time(steps);
                steps = stepsIn(WARM_SLICE_NANOS / 4, steps * 8);
            }
            boolean hot = traffic.step >= HOT_STEPS || stepNanos > SHORT_STEP_NANOS;
            boolean slow = stepNanos > 4 * WARM_SLICE_NANOS;
            if (stepNanos < WARM_SLICE_NANOS) {
                checkedStep(); // Or the compiler would drop its branches, and the next check would undo the warm-up.
            }
            long before = compiled;
            compiled = jvm.awaitCompilers();
            calm = team.max((double) (compiled - before)) <= CALM_COMPILER_MILLIS ? calm + 1 : 0;
            if (hot && calm >= (slow ? 1 : CALM_SLICES)) {
                return;
            }
        }
    }

    /** A turn in which a compiler took a core from a rank was not warm after all, and is repeated. */
    String run(double budget) throws Exception {
        for (int repeats = 0; ; repeats++) {
            long before = jvm.awaitCompilers();
            String figures = turn(budget);
            boolean calm = team.max((double) (jvm.awaitCompilers() - before)) <= CALM_COMPILER_MILLIS;
            if (calm || !warmed || stepNanos > budget || repeats == MAX_REPEATS) {
                return figures + " repeats=" + repeats;
            }
        }
    }

    /** The mean time of an operation from now on, however cold the code is. */
    String rush(double budget) throws Exception {
        long done = 0;
        double spent = 0;
        for (long steps = 1; done == 0 || spent < budget; steps = stepsIn(budget / 16, steps * 2)) {
            spent += time(steps);
            done += steps;
        }
        return "value=" + spent / done / workload.operationsPerStep();
    }

    /** The mean time of an operation. The clock is read around thousands of short steps, not around each. */
    private String turn(double budget) throws Exception {
        long steps = leadIn(budget);
        long done = 0;
        double spent = 0;
        allocated = 0;
        do {
            steps = stepsIn(budget / 4, steps * 8);
            spent += time(steps);
            done += steps;
        } while (spent < budget);
        double bytes = team.max((double) allocated) / done / workload.operationsPerStep();
        if (stepNanos < budget) {
            checkedStep();
        }
        stepNanos = spent / done;
        return "value=" + stepNanos / workload.operationsPerStep() + " allocated=" + bytes;
    }

    /** Percentiles, from a pass of their own with one reading of the clock a step, whose cost is taken off. */
    String sample(double budget) throws Exception {
        long[] times = new long[MAX_SAMPLES + 1];
        double clockCost = clockCost(times);
        int steps = 0;
        // The timing loop is new code too. As with a turn, a pass during which it was compiled is repeated.
        for (int passes = 0; passes <= MAX_SAMPLE_REPEATS; passes++) {
            long before = jvm.awaitCompilers();
            leadIn(budget);
            steps = (int) stepsIn(budget, MAX_SAMPLES);
            team.max(0);
            repeat(steps, times);
            if (team.max((double) (jvm.awaitCompilers() - before)) == 0 || !warmed) {
                break;
            }
        }
        Histogram histogram = new Histogram(3);
        for (int i = 0; i < steps; i++) {
            histogram.recordValue(Math.max(0, Math.round((double) (times[i + 1] - times[i]) - clockCost)));
        }
        return "samples=" + steps + " p50=" + percentile(histogram, 50) + " p99=" + percentile(histogram, 99) + " p999="
                + percentile(histogram, 99.9) + " max=" + percentile(histogram, 100);
    }

    void close() throws Exception {
        workload.close();
    }

    private double percentile(Histogram histogram, double percent) throws Exception {
        return team.max((double) histogram.getValueAtPercentile(percent)) / workload.operationsPerStep();
    }

    private static double clockCost(long[] times) {
        long least = Long.MAX_VALUE;
        for (int block = 0; block < 1000; block++) {
            for (int i = 0; i <= 100; i++) {
                times[i] = System.nanoTime();
            }
            least = Math.min(least, times[100] - times[0]);
        }
        return least / 100.0;
    }

    /** Wakes the cores, fills the caches and finds the pace. Returns a number of steps that is safe to start with. */
    private long leadIn(double budget) throws Exception {
        spread();
        long steps = 1;
        double spent = 0;
        while (spent < budget / 4 && stepNanos < budget) {
            spent += time(steps);
            steps = stepsIn(budget / 8, steps * 8);
        }
        return steps;
    }

    /**
     * Unbound ranks often wake on one core, and the system may take longer than a turn to part them. A job that runs on
     * does not meet this, so wait for it. A rank that wakes from a timed sleep is given an idle core.
     */
    private void spread() throws Exception {
        if (team.max(traffic.ranks - Runtime.getRuntime().availableProcessors()) > 0) {
            return;
        }
        for (int tries = 0; tries < MAX_SPREAD_MILLIS && team.anyEqual(jvm.currentCore()); tries++) {
            long start = System.nanoTime();
            if (traffic.rank != 0) {
                LockSupport.parkNanos(200_000);
            }
            while (System.nanoTime() - start < 1_000_000) {
                Thread.onSpinWait();
            }
        }
    }

    private long stepsIn(double nanos, long most) {
        return Math.max(1, Math.min(most, (long) (nanos / Math.max(1, stepNanos))));
    }

    /** The slowest rank's time. */
    private double time(long steps) throws Exception {
        long allocatedBefore = jvm.allocatedBytes();
        team.max(0);
        long start = System.nanoTime();
        for (long i = 0; i < steps; i++) {
            traffic.step++;
            workload.step();
        }
        long elapsed = System.nanoTime() - start;
        allocated += jvm.allocatedBytes() - allocatedBefore;
        double nanos = team.max((double) elapsed);
        stepNanos = nanos / steps;
        return nanos;
    }

    private void repeat(int steps, long[] times) throws Exception {
        times[0] = System.nanoTime();
        for (int i = 1; i <= steps; i++) {
            times[i] = timedStep();
        }
    }

    private long timedStep() throws Exception {
        traffic.step++;
        workload.step();
        return System.nanoTime();
    }
}
