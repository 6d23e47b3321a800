package org.braidmpi.runtime.dynamic;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The mpiruns that this rank has started. Their output flows through this process's, so it waits for them when it
 * exits; and if it exits before Finalize, it ends them.
 */
final class Children {
    private final Set<Process> running = ConcurrentHashMap.newKeySet();
    private final Thread exitHook = new Thread(this::atExit, "braid-children");
    private volatile boolean finalized;
    private boolean hooked;

    void add(Process mpirun) {
        running.removeIf(earlier -> !earlier.isAlive());
        running.add(mpirun);
        if (!hooked) {
            hooked = true;
            Runtime.getRuntime().addShutdownHook(exitHook);
        }
    }

    void onFinalize() {
        finalized = true;
    }

    private void atExit() {
        for (Process mpirun : running) {
            if (!finalized) {
                mpirun.destroy();
            }
        }
        for (Process mpirun : running) {
            mpirun.onExit().join();
        }
    }
}
