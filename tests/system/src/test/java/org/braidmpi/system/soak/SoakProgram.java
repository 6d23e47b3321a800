package org.braidmpi.system.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import mpi.Comm;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import org.braidmpi.system.harness.Launch;

/** What each rank of a soak runs: rounds of random steps, each round a function of the seed and its number. */
public final class SoakProgram {
    static final String READY = "ready ";
    static final String DONE = "done ";

    /** The property that makes the program forget a window and a file in each round. */
    static final String LEAK = "soak.leak";

    /** The rounds that a {@link Scenario.Purpose#REPEAT} job runs again and again. */
    static final int LAP = 25;

    private static final int ROUNDS_PER_SPAWN = 100;

    private final Scenario scenario;
    private final AtomicLong checkedBytes = new AtomicLong();

    private SoakProgram(Scenario scenario) {
        this.scenario = scenario;
    }

    /** Takes a scenario's name, and the milliseconds and the rounds that must both pass; in a child, a seed instead. */
    public static void main(String[] arguments) throws Exception {
        Scenario scenario = Scenario.named(arguments[0]);
        MPI.InitThread(new String[0], scenario.threads ? MPI.THREAD_MULTIPLE : MPI.THREAD_SINGLE);
        SoakProgram program = new SoakProgram(scenario);
        if (scenario.purpose == Scenario.Purpose.SHRINK) {
            program.survive(Long.parseLong(arguments[1]));
        } else if (Intercomm.getParent().isNull()) {
            program.run(Long.parseLong(arguments[1]), Long.parseLong(arguments[2]));
        } else {
            program.workWith(Intercomm.getParent(), true, Long.parseLong(arguments[1]));
        }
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
                long number = scenario.purpose == Scenario.Purpose.REPEAT ? round % LAP : round;
                round(world, new SplittableRandom(scenario.seed * 1_000_003 + number));
                if (scenario.spawns && round % ROUNDS_PER_SPAWN == 1) {
                    spawn(world, scenario.seed + round);
                }
                if (Boolean.getBoolean(LEAK)) {
                    Win.allocate(1 << 20, 1, MPI.INFO_NULL, world);
                    new mpi.File(MPI.COMM_SELF, "/dev/null", MPI.MODE_RDONLY);
                }
            } catch (Exception | AssertionError e) {
                throw new IllegalStateException("rank " + rank + " failed in round " + round + ": " + e, e);
            }
            elapsed = world.bcast(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start), 0);
            if (scenario.purpose == Scenario.Purpose.LONG && elapsed * Usage.SAMPLES >= (samples + 1) * millis) {
                samples += samples < Usage.SAMPLES ? 1 : Integer.MAX_VALUE;
                System.out.println(Usage.now(rank, elapsed / 1000, round).line());
            } else if (scenario.purpose == Scenario.Purpose.REPEAT && round % LAP == LAP - 1) {
                System.out.println(Usage.now(rank, elapsed / 1000, round).line());
            }
        }
        long bytes = world.allReduce(checkedBytes.get(), MPI.SUM);
        if (rank == 0) {
            System.out.println(DONE + round + " " + bytes);
        }
    }

    /** In place of the milliseconds, a replacement gets the time at which the job is to end. */
    private void survive(long millis) throws Exception {
        Intercomm parents = Intercomm.getParent();
        long end = parents.isNull() ? System.currentTimeMillis() + millis : millis;
        Comm first = parents.isNull() ? MPI.COMM_WORLD : parents;
        first.setErrhandler(MPI.ERRORS_RETURN);
        Watchdog watchdog = Watchdog.start(first.getRank());
        Intracomm comm = parents.isNull() ? MPI.COMM_WORLD : merge(parents, true);
        if (comm == null) {
            return;
        }
        System.out.println(
                READY + comm.getRank() + " " + ProcessHandle.current().pid());
        // The number of the round, and whether it is the last.
        long[] turn = new long[2];
        long[] bytes = new long[1];
        while (true) {
            watchdog.enter(turn[0]);
            boolean done = Recovery.allSucceed(comm, all -> {
                turn[1] = System.currentTimeMillis() < end ? 0 : 1;
                all.bcast(turn, 0);
                round(all, new SplittableRandom(scenario.seed * 1_000_003 + turn[0]++));
                bytes[0] = all.allReduce(checkedBytes.get(), MPI.SUM);
            });
            if (done && turn[1] == 1) {
                System.out.println(DONE + turn[0] + " " + bytes[0]);
                return;
            } else if (!done) {
                comm = recover(comm, end);
            }
        }
    }

    private Intracomm recover(Intracomm broken, long end) throws MPIException {
        Intracomm alive = broken.shrink();
        if (broken != MPI.COMM_WORLD) {
            broken.free();
        }
        String[] arguments = {
            "-XX:TieredStopAtLevel=1", SoakProgram.class.getName(), scenario.name(), Long.toString(end)
        };
        Intercomm[] children = new Intercomm[1];
        boolean spawned = alive.getSize() <= 2
                && Recovery.allSucceed(
                        alive,
                        all -> children[0] = all.spawn(
                                Launch.java(), arguments, scenario.ranks - all.getSize(), MPI.INFO_NULL, 0, null));
        Intracomm grown = spawned ? merge(children[0], false) : null;
        return grown == null ? alive : grown;
    }

    /** Null, at all who live, if a rank has died. */
    private static Intracomm merge(Intercomm others, boolean high) throws MPIException {
        Intracomm[] merged = new Intracomm[1];
        boolean done = Recovery.allSucceed(others, unused -> merged[0] = others.merge(high));
        others.free();
        return done ? merged[0] : null;
    }

    private void spawn(Intracomm world, long seed) throws MPIException {
        String[] arguments = {
            "-XX:TieredStopAtLevel=1", SoakProgram.class.getName(), scenario.name(), Long.toString(seed)
        };
        workWith(world.spawn(Launch.java(), arguments, 1 + (int) (seed & 1), MPI.INFO_NULL, 0, null), false, seed);
    }

    private void workWith(Intercomm others, boolean high, long seed) throws MPIException {
        Intracomm all = others.merge(high);
        steps(all, new SplittableRandom(seed));
        all.disconnect();
        others.disconnect();
    }

    private void round(Intracomm world, SplittableRandom plan) throws Exception {
        int threads = scenario.threads ? plan.nextInt(1, 4) : 1;
        List<FutureTask<Void>> others = new ArrayList<>();
        try {
            for (int i = 1; i < threads; i++) {
                Intracomm comm = world.dup();
                Recovery.revokeIfInterrupted(comm, made -> world.barrier());
                SplittableRandom its = plan.split();
                FutureTask<Void> task = new FutureTask<>(() -> {
                    stepsOrAbort(comm, its);
                    return null;
                });
                new Thread(task, "soak " + i).start();
                others.add(task);
            }
            steps(world, plan);
        } catch (MPIException | RuntimeException e) {
            if (!Recovery.isInterruption(e)) {
                throw e;
            }
            world.revoke();
            for (FutureTask<Void> task : others) {
                Recovery.awaitEnd(task);
            }
            throw e;
        }
        for (FutureTask<Void> task : others) {
            Recovery.awaitEnd(task);
        }
    }

    /** The main thread may be waiting for a rank that waits for this thread, so a failure cannot wait to be joined. */
    private void stepsOrAbort(Intracomm comm, SplittableRandom plan) throws MPIException {
        try {
            Recovery.revokeIfInterrupted(comm, own -> steps(own, plan));
        } catch (MPIException | RuntimeException | AssertionError e) {
            if (Recovery.isInterruption(e)) {
                throw e;
            }
            e.printStackTrace();
            Watchdog.reportRounds();
            comm.abort(1);
        } finally {
            comm.free();
        }
    }

    private void steps(Intracomm parent, SplittableRandom plan) throws MPIException {
        int rank = parent.getRank();
        int colors = plan.nextInt(4) == 0 ? plan.nextInt(1, 3) : 0;
        if (colors == 0) {
            stepsOn(parent, parent, plan);
        } else {
            Recovery.useAndFree(parent, parent.split(rank % colors, -rank), part -> stepsOn(part, parent, plan));
        }
    }

    private void stepsOn(Intracomm comm, Intracomm parent, SplittableRandom plan) throws MPIException {
        int rank = parent.getRank();
        for (int left = plan.nextInt(1, 5); left > 0; left--) {
            if (plan.nextInt(30 * parent.getSize()) == rank) {
                // Long enough for the others to fall asleep.
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
            }
            Step step = new Step(comm, plan.nextLong(), scenario.largestShift, scenario.threads);
            switch (plan.nextInt(13)) {
                case 0, 1 -> WindowLife.run(step);
                case 2, 3, 4, 5 -> CollectiveCall.run(step);
                case 6 -> Overlaps.run(step);
                case 7 -> FileLife.run(step);
                case 8 -> ObjectCalls.run(step);
                default -> Messages.run(step);
            }
            checkedBytes.addAndGet(step.finish());
        }
    }
}
