package org.braidmpi.runtime.dpm;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The mpiruns that this rank has started. Their output flows through this process's, so it waits for them when it
 * exits after Finalize. If it exits before, those that are connected to it end by themselves.
 */
final class SpawnedJobs {
    private final Set<Process> running = ConcurrentHashMap.newKeySet();
    private final Thread exitHook = new Thread(this::atExit, "braid-children");
    private volatile boolean finalized;
    private volatile boolean exiting;
    private boolean hooked;

    void add(Process mpirun) {
        running.removeIf(earlier -> !earlier.isAlive());
        running.add(mpirun);
        if (!hooked) {
            hooked = true;
            Runtime.getRuntime().addShutdownHook(exitHook);
        }
    }

    /** Finalize may itself be in a shutdown hook, and come after this class's. */
    void onFinalized() {
        finalized = true;
        awaitIfDue();
    }

    private void atExit() {
        exiting = true;
        awaitIfDue();
    }

    private void awaitIfDue() {
        if (finalized && exiting) {
            running.forEach(mpirun -> mpirun.onExit().join());
        }
    }
}
