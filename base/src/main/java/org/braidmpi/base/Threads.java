package org.braidmpi.base;

import java.util.concurrent.TimeUnit;

/** Waits for a thread's end as any call of Braid waits: it outlasts an interrupt, and leaves the flag set. */
public final class Threads {
    private Threads() {}

    public static void join(Thread thread) {
        join(thread, Long.MAX_VALUE);
    }

    /** Gives up after so long. */
    public static void join(Thread thread, long nanos) {
        long start = System.nanoTime();
        boolean interrupted = false;
        for (long left = nanos; left > 0 && thread.isAlive(); left = nanos - (System.nanoTime() - start)) {
            try {
                TimeUnit.NANOSECONDS.timedJoin(thread, left);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
