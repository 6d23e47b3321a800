package org.braidmpi.system.soak;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Turns a round that never ends into a failure that shows every thread's stack. */
final class Watchdog {
    static final String MARK = "HANG";
    static final Duration LIMIT = Duration.ofSeconds(Long.getLong("soak.hang", 90));

    private static final List<Watchdog> ALL = new java.util.concurrent.CopyOnWriteArrayList<>();

    private final int rank;
    private volatile long round;
    private volatile long entered = System.nanoTime();

    private Watchdog(int rank) {
        this.rank = rank;
    }

    static Watchdog start(int rank) {
        Watchdog watchdog = new Watchdog(rank);
        ALL.add(watchdog);
        Thread thread = new Thread(watchdog::watch, "soak watchdog");
        thread.setDaemon(true);
        thread.start();
        return watchdog;
    }

    /** Says how far the ranks of this process have come, which a replay needs to know. */
    static void reportRounds() {
        ALL.forEach(each -> System.err.println("rank " + each.rank + " was in round " + each.round));
    }

    void enter(long next) {
        entered = System.nanoTime();
        round = next;
    }

    private void watch() {
        while (System.nanoTime() - entered < LIMIT.toNanos()) {
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
        }
        StringBuilder report = new StringBuilder(MARK + ": rank " + rank + " is still in round " + round);
        Thread.getAllStackTraces().forEach((thread, stack) -> {
            report.append('\n').append(thread.getName());
            Stream.of(stack).forEach(frame -> report.append("\n    at ").append(frame));
        });
        System.err.println(report);
        // The other ranks need the time to say where they are.
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(3));
        Runtime.getRuntime().halt(1);
    }
}
