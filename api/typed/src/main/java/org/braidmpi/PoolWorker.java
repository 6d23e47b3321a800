package org.braidmpi;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.braidmpi.TaskCodec.Batch;
import org.braidmpi.TaskCodec.Report;
import org.jspecify.annotations.Nullable;

/** Runs the batches of a {@link TaskPool} at one rank. */
final class PoolWorker implements Runnable {
    /** A batch that takes longer than this holds a slow task, behind which the others must not wait. */
    private static final long PATIENCE_MILLIS = 20;

    private final Communicator comm;
    private final TaskCodec codec;
    private final ScheduledThreadPoolExecutor watch = new ScheduledThreadPoolExecutor(1, alarm -> {
        Thread thread = new Thread(alarm, "braid-pool-watch");
        thread.setDaemon(true);
        return thread;
    });

    private byte[] functionBytes = {};
    private TaskPool.@Nullable Mapper<Object, ?> function;

    PoolWorker(Communicator comm, TaskCodec codec) {
        this.comm = comm;
        this.codec = codec;
        watch.setRemoveOnCancelPolicy(true);
    }

    @Override
    public void run() {
        try {
            for (Batch batch = next(); batch.tasks().length > 0; batch = next()) {
                if (batch.function() != null) {
                    functionBytes = batch.function();
                    function = null;
                }
                new Turn(batch).run();
            }
        } finally {
            watch.shutdownNow();
        }
    }

    private Batch next() {
        return comm.receive(Batch.class, 0, TaskCodec.BATCH_TAG).value();
    }

    private @Nullable Object call(boolean mapped, byte[] bytes) throws Exception {
        if (!mapped) {
            return codec.<Callable<?>>decode("a task", bytes).call();
        }
        if (function == null) {
            function = codec.decode("the function of a map", functionBytes);
        }
        return function.apply(codec.decode("an input", bytes));
    }

    /** The work on one batch. */
    private final class Turn {
        private final Batch batch;
        private final List<byte[]> outcomes = new ArrayList<>();
        private final long start = System.nanoTime();
        private int left;

        Turn(Batch batch) {
            this.batch = batch;
            left = batch.tasks().length;
        }

        void run() {
            Future<?> alarm =
                    left > 1 ? watch.schedule(this::giveBackTheRest, PATIENCE_MILLIS, TimeUnit.MILLISECONDS) : null;
            for (byte[] task : batch.tasks()) {
                if (!add(codec.outcomeOf(() -> call(batch.mapped(), task)))) {
                    break;
                }
            }
            if (alarm != null) {
                alarm.cancel(false);
            }
        }

        /** Returns whether to go on with the next task. */
        private synchronized boolean add(byte[] outcome) {
            outcomes.add(outcome);
            if (--left == 0) {
                report();
            }
            return left > 0;
        }

        private synchronized void giveBackTheRest() {
            if (left > 0) {
                left = 1;
                report();
            }
        }

        private void report() {
            comm.send(
                    new Report(outcomes.toArray(new byte[0][]), left > 0, System.nanoTime() - start),
                    0,
                    TaskCodec.REPORT_TAG);
            outcomes.clear();
        }
    }
}
