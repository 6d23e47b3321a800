package org.braidmpi.runtime.futures;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs the stages of a rank's futures. A stage may block until a later one has run, so the threads have no upper
 * number. While tasks are queued one spare thread is on its way to them; a burst of quick stages thus starts few.
 */
final class StageThreads implements Executor {
    private static final long KEEP_ALIVE_MILLIS = 500;

    private final UnaryOperator<Runnable> asThisRank;
    private final ThreadGroup group = Thread.currentThread().getThreadGroup();
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private int spare;
    private long started;

    StageThreads(UnaryOperator<Runnable> asThisRank) {
        this.asThisRank = asThisRank;
    }

    @Override
    public synchronized void execute(Runnable task) {
        tasks.add(asThisRank.apply(task));
        callSpare();
    }

    private void callSpare() {
        if (spare > 0) {
            notify();
            return;
        }
        Thread thread = new Thread(group, this::work, "mpi-future-" + ++started);
        thread.setDaemon(true);
        thread.setContextClassLoader(loader);
        thread.start();
        spare++;
    }

    private void work() {
        for (Runnable task = take(false); task != null; task = take(true)) {
            task.run();
        }
    }

    /** Null when the thread is no longer needed. */
    private synchronized @Nullable Runnable take(boolean wasBusy) {
        spare += wasBusy ? 1 : 0;
        long deadline = System.nanoTime() + KEEP_ALIVE_MILLIS * 1_000_000;
        for (long left; tasks.isEmpty() && (left = deadline - System.nanoTime()) > 0; ) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                // It was meant for the last stage.
            }
        }
        spare--;
        Runnable task = tasks.poll();
        if (!tasks.isEmpty()) {
            callSpare();
        }
        return task;
    }
}
