package org.braidmpi;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.braidmpi.BraidException.Kind;
import org.braidmpi.TaskCodec.Batch;
import org.braidmpi.TaskCodec.Report;
import org.braidmpi.base.Threads;
import org.jspecify.annotations.Nullable;

/**
 * Hands a {@link TaskPool}'s tasks to idle workers, and takes their reports on a thread of its own. A worker gets one
 * task at a time, unless tasks are so short that a message would cost more: then it gets about a millisecond's worth.
 */
final class PoolManager {
    private static final long BATCH_NANOS = 1_000_000;
    private static final int MOST_IN_A_BATCH = 1024;
    private static final int BATCH_BYTES = 1 << 20;

    /** A task that so many workers died of is not given to another. */
    private static final int MOST_DEATHS = 3;

    final CountDownLatch ended = new CountDownLatch(1);

    private final Communicator comm;
    private final TaskCodec codec;
    private final Thread listener = new Thread(this::listen, "task-pool");

    // The rest is guarded by this object's monitor. No message is sent inside it.
    private final ArrayDeque<PoolTask<?>> queue = new ArrayDeque<>();
    private final Map<Integer, Worker> living = new HashMap<>();
    private final ArrayDeque<Worker> idle = new ArrayDeque<>();
    private int batchLimit = 1;
    private boolean shutDown;
    private @Nullable Thread ownWorker;
    private @Nullable RuntimeException failure;

    private static final class Worker {
        final int rank;
        final ArrayDeque<PoolTask<?>> tasks = new ArrayDeque<>();
        byte @Nullable [] function;

        Worker(int rank) {
            this.rank = rank;
        }
    }

    private record Order(int rank, Batch batch) {}

    PoolManager(Communicator comm, TaskCodec codec) {
        this.comm = comm;
        this.codec = codec;
        IntStream.range(1, comm.size()).forEach(this::hire);
        listener.setDaemon(true);
        listener.start();
    }

    private synchronized void hire(int rank) {
        Worker worker = new Worker(rank);
        living.put(rank, worker);
        idle.add(worker);
    }

    void add(PoolTask<?> task) {
        synchronized (this) {
            if (shutDown) {
                throw new RejectedExecutionException("the task pool has been shut down", failure);
            }
            queue.add(task);
        }
        try {
            handOut();
        } catch (RuntimeException | Error e) {
            giveUp(e);
            throw e;
        }
    }

    private void handOut() {
        for (Order order = nextOrder(); order != null; order = nextOrder()) {
            send(order.batch, order.rank);
        }
    }

    private void send(Batch batch, int rank) {
        try {
            comm.send(batch, rank, TaskCodec.BATCH_TAG);
        } catch (BraidException e) {
            // The listener hears of a death too.
            if (e.kind() != Kind.RANK_FAILED) {
                throw e;
            }
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private synchronized @Nullable Order nextOrder() {
        while (!queue.isEmpty() && queue.element().isDone()) {
            queue.remove();
            notifyAll();
        }
        if (!queue.isEmpty() && living.isEmpty()) {
            ownWorker = new Thread(new PoolWorker(comm, codec), "task-pool-worker");
            ownWorker.setDaemon(true);
            ownWorker.start();
            hire(0);
        }
        if (queue.isEmpty() || idle.isEmpty()) {
            return null;
        }
        Worker worker = idle.remove();
        byte[] function = queue.element().function;
        // Batches shrink towards the end, so that all finish together. A suspect of a death goes alone.
        int most = queue.element().deaths > 0
                ? 1
                : Math.min(batchLimit, living.size() == 1 ? batchLimit : 1 + queue.size() / (2 * living.size()));
        for (long bytes = 0;
                worker.tasks.size() < most
                        && bytes < BATCH_BYTES
                        && !queue.isEmpty()
                        && queue.element().function == function; ) {
            PoolTask<?> task = queue.remove();
            if (worker.tasks.isEmpty() || !task.isDone()) {
                worker.tasks.add(task);
                bytes += task.bytes.length;
            }
        }
        byte[][] tasks = worker.tasks.stream().map(task -> task.bytes).toArray(byte[][]::new);
        Batch batch = new Batch(function != null, function == worker.function ? null : function, tasks);
        worker.function = function == null ? worker.function : function;
        notifyAll();
        return new Order(worker.rank, batch);
    }

    private void listen() {
        try {
            while (awaitWork()) {
                try {
                    Received<Report> report = comm.receive(Report.class, Communicator.ANY_SOURCE, TaskCodec.REPORT_TAG);
                    List<PoolTask<?>> done = onReport(report.source(), report.value());
                    try {
                        handOut();
                    } finally {
                        for (int i = 0; i < done.size(); i++) {
                            codec.complete(done.get(i), report.value().outcomes()[i]);
                        }
                    }
                } catch (BraidException e) {
                    if (e.kind() != Kind.RANK_FAILED) {
                        throw e;
                    }
                    Arrays.stream(comm.acknowledgeFailures()).forEach(this::onDeath);
                    handOut();
                }
            }
            dismissWorkers();
        } catch (RuntimeException | Error e) {
            giveUp(e);
        } finally {
            ended.countDown();
        }
    }

    /** Returns false when no report will ever come again. It stays outside MPI while none is due. */
    private synchronized boolean awaitWork() {
        while (idle.size() == living.size()) {
            if (shutDown && queue.isEmpty()) {
                return false;
            }
            try {
                wait();
            } catch (InterruptedException e) {
                throw new BraidException(Kind.OTHER, "the thread of the task pool was interrupted", e);
            }
        }
        return true;
    }

    /** Returns the tasks whose outcomes the report has. */
    private synchronized List<PoolTask<?>> onReport(int rank, Report report) {
        Worker worker = living.get(rank);
        List<PoolTask<?>> done = new ArrayList<>();
        if (worker == null) {
            // It has died since, and its tasks have been queued again.
            return done;
        }
        while (done.size() < report.outcomes().length) {
            done.add(worker.tasks.remove());
        }
        while (worker.tasks.size() > (report.stillRunning() ? 1 : 0)) {
            queue.addFirst(worker.tasks.removeLast());
        }
        if (!report.stillRunning()) {
            idle.add(worker);
        }
        long fitting = BATCH_NANOS * done.size() / Math.max(1, report.nanos());
        batchLimit = (int) Math.max(1, Math.min(fitting, Math.min(MOST_IN_A_BATCH, 2L * batchLimit)));
        return done;
    }

    private synchronized void onDeath(int rank) {
        Worker worker = living.remove(rank);
        idle.remove(worker);
        while (worker != null && !worker.tasks.isEmpty()) {
            PoolTask<?> task = worker.tasks.removeLast();
            if (++task.deaths < MOST_DEATHS) {
                queue.addFirst(task);
            } else {
                task.fail(new BraidException(
                        Kind.RANK_FAILED,
                        MOST_DEATHS + " workers died while they had this task, the last of them rank " + rank,
                        null));
            }
        }
    }

    private void dismissWorkers() {
        List<Integer> ranks;
        synchronized (this) {
            ranks = List.copyOf(living.keySet());
        }
        ranks.forEach(rank -> send(new Batch(false, null, new byte[0][]), rank));
    }

    /** The pool cannot go on. The revocation ends the waits of the workers and of the listener. */
    private void giveUp(Throwable cause) {
        failAll(
                cause instanceof RuntimeException unchecked
                        ? unchecked
                        : new BraidException(Kind.OTHER, "the task pool has failed: " + cause, cause));
        comm.revoke();
    }

    private synchronized void failAll(RuntimeException cause) {
        failure = failure == null ? cause : failure;
        shutDown = true;
        living.values().forEach(worker -> queue.addAll(worker.tasks));
        queue.forEach(task -> task.fail(cause));
        queue.clear();
    }

    synchronized void shutDown() {
        shutDown = true;
        notifyAll();
    }

    synchronized boolean isShutDown() {
        return shutDown;
    }

    synchronized List<Runnable> dropQueued() {
        List<Runnable> dropped = new ArrayList<>(queue);
        queue.forEach(task -> task.cancel(false));
        queue.clear();
        notifyAll();
        return dropped;
    }

    /** After a shutdown: waits until all tasks are done and the workers have been told to leave. */
    void finish() {
        Threads.join(listener);
        Thread worker;
        synchronized (this) {
            if (failure != null) {
                throw failure;
            }
            worker = ownWorker;
        }
        if (worker != null) {
            Threads.join(worker);
        }
    }
}
