package org.braidmpi.rdma;

import java.lang.ref.Cleaner;
import org.braidmpi.base.host.ThisHost;

/** The limit on the memory that a process may pin. */
public final class LockedMemory {
    public static final String UNLIMITED = "unlimited";

    public static final String REMEDY = "Raise it with `ulimit -l unlimited`, under Slurm also in the shell that"
            + " submits the job, whose limit the job inherits";

    private LockedMemory() {}

    /** This process's limit, as "8192 KiB", "unlimited" or "unknown". */
    public static String limit() {
        String label = "Max locked memory";
        for (String line : ThisHost.read("/proc/self/limits").split("\n")) {
            if (line.startsWith(label)) {
                String soft = line.substring(label.length()).strip().split(" ", 2)[0];
                return soft.equals(UNLIMITED) ? soft : Long.parseLong(soft) / 1024 + " KiB";
            }
        }
        return "unknown";
    }

    /** Whether it is at least 1 GiB. */
    public static boolean isAmple() {
        String limit = limit();
        return !limit.endsWith("KiB") || Long.parseLong(limit.split(" ", 2)[0]) >= 1 << 20;
    }

    /** What to add to the message of a call that failed so, if anything. */
    public static String advice(int errno) {
        if (!Registrar.isAtLimit(errno)) {
            return "";
        }
        String limit = limit();
        return limit.equals(UNLIMITED)
                ? ". The locked-memory limit (`ulimit -l`) is unlimited, so the host or the device is short of memory"
                : ". The locked-memory limit is " + limit + ". " + REMEDY;
    }

    /** Keeps memory from the collector as long as this class lives, because a device may still write to it. */
    public static void leak(Object memory) {
        Cleaner.create().register(LockedMemory.class, new Leak(memory));
    }

    private record Leak(Object memory) implements Runnable {
        @Override
        public void run() {}
    }
}
