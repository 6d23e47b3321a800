package org.braidmpi.system.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** What each rank of a soak runs: rounds of random steps, each round a function of the seed and its number. */
public final class SoakProgram {
    static final String READY = "ready ";
    static final String DONE = "done ";

    private final Scenario scenario;
    private final AtomicLong checkedBytes = new AtomicLong();

    private SoakProgram(Scenario scenario) {
        this.scenario = scenario;
    }

    /** Takes the name of a scenario, and the milliseconds and the rounds that must both pass. */
    public static void main(String[] arguments) throws Exception {
        Scenario scenario = Scenario.named(arguments[0]);
        MPI.InitThread(new String[0], scenario.threads ? MPI.THREAD_MULTIPLE : MPI.THREAD_SINGLE);
        new SoakProgram(scenario).run(Long.parseLong(arguments[1]), Long.parseLong(arguments[2]));
        MPI.Finalize();
    }

    private void run(long millis, long leastRounds) throws Exception {
        Intracomm world = MPI.COMM_WORLD;
        int rank = world.getRank();
        Watchdog watchdog = Watchdog.start(rank);
        if (scenario.garbage) {
            Garbage.start(scenario.seed + rank);
        }
        System.out.println(READY + rank + " " + ProcessHandle.current().pid());
        long start = System.nanoTime();
        long round = 0;
        for (long elapsed = 0, samples = 0; elapsed < millis || round < leastRounds; round++) {
            watchdog.enter(round);
            try {
                round(world, new SplittableRandom(scenario.seed * 1_000_003 + round));
            } catch (Exception | AssertionError e) {
                throw new IllegalStateException("rank " + rank + " failed in round " + round + ": " + e, e);
            }
            elapsed = world.bcast(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start), 0);
            if (scenario.purpose == Scenario.Purpose.LONG && elapsed * Usage.SAMPLES >= (samples + 1) * millis) {
                samples += samples < Usage.SAMPLES ? 1 : Integer.MAX_VALUE;
                System.out.println(Usage.now(rank, elapsed / 1000, round).line());
            }
        }
        long bytes = world.allReduce(checkedBytes.get(), MPI.SUM);
        if (rank == 0) {
            System.out.println(DONE + round + " " + bytes);
        }
    }

    private void round(Intracomm world, SplittableRandom plan) throws Exception {
        int threads = scenario.threads ? plan.nextInt(1, 4) : 1;
        List<FutureTask<Void>> others = new ArrayList<>();
        for (int i = 1; i < threads; i++) {
            Intracomm comm = world.dup();
            SplittableRandom its = plan.split();
            FutureTask<Void> task = new FutureTask<>(() -> {
                stepsOrAbort(comm, its);
                return null;
            });
            new Thread(task, "soak " + i).start();
            others.add(task);
        }
        steps(world, plan);
        for (FutureTask<Void> task : others) {
            task.get();
        }
    }

    /** The main thread may be waiting for a rank that waits for this thread, so a failure cannot wait to be joined. */
    private void stepsOrAbort(Intracomm comm, SplittableRandom plan) throws MPIException {
        try {
            steps(comm, plan);
            comm.free();
        } catch (MPIException | RuntimeException | AssertionError e) {
            e.printStackTrace();
            Watchdog.reportRounds();
            comm.abort(1);
        }
    }

    private void steps(Intracomm parent, SplittableRandom plan) throws MPIException {
        int rank = parent.getRank();
        int colors = plan.nextInt(4) == 0 ? plan.nextInt(1, 3) : 0;
        Intracomm comm = colors == 0 ? parent : parent.split(rank % colors, -rank);
        for (int left = plan.nextInt(1, 5); left > 0; left--) {
            if (plan.nextInt(30 * parent.getSize()) == rank) {
                // Long enough for the others to fall asleep.
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
            }
            Step step = new Step(comm, plan.nextLong(), scenario.largestShift);
            switch (plan.nextInt(5)) {
                case 0 -> WindowLife.run(step);
                case 1, 2 -> CollectiveCall.run(step);
                default -> Messages.run(step);
            }
            checkedBytes.addAndGet(step.finish());
        }
        if (comm != parent) {
            comm.free();
        }
    }
}
