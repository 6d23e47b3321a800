package org.braidmpi;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import org.braidmpi.BraidException.Kind;

/**
 * An {@link java.util.concurrent.ExecutorService} at rank 0 whose tasks run on the other ranks.
 *
 * <pre>{@code
 * TaskPool.run(job.world(), pool -> {
 *     List<Double> scores = pool.map(rate -> simulate(rate), rates);
 * });
 * }</pre>
 *
 * A task travels with all that it captures, so it must be a lambda that is given straight to {@link #submit(Task)} or
 * {@link #map}, a record, or Serializable. Under {@code mpirun --with-ft ulfm} the tasks of a dead worker run again
 * elsewhere, so a task may run twice. With no other rank left, they run on a thread of rank 0.
 */
public final class TaskPool extends AbstractExecutorService {
    /** The task that an ExecutorCompletionService has just had made, and is about to hand in inside a wrapper. */
    private static final ThreadLocal<PoolTask<?>> JUST_MADE = new ThreadLocal<>();

    private final PoolManager manager;
    private final TaskCodec codec;
    private final String owner;

    /** A lambda of this type can travel to another rank. */
    @FunctionalInterface
    public interface Task<T> extends Callable<T>, Serializable {}

    /** What {@link #map} applies to each input. A lambda of this type can travel to another rank. */
    @FunctionalInterface
    public interface Mapper<A, T> extends Serializable {
        /** The result for one input. */
        T apply(A input) throws Exception;
    }

    /** What rank 0 does with the pool. */
    @FunctionalInterface
    public interface Body<E extends Exception> {
        /** Submits tasks, and uses their results. */
        void run(TaskPool pool) throws E;
    }

    private TaskPool(Communicator comm) {
        codec = new TaskCodec(comm);
        owner = comm.services.comm().rank().describe();
        manager = new PoolManager(comm, codec);
    }

    /**
     * Collective. Rank 0 runs the body while the others work for it. All return once it has returned and its tasks are
     * done. If the body throws, the tasks that have not begun are dropped.
     */
    public static <E extends Exception> void run(Communicator ranks, Body<E> body) throws E {
        Calls.given(
                Calls.given(Calls.API.world("run"), "run", "ranks", ranks)
                        .services
                        .comm(),
                "run",
                "body",
                body);
        // Unlike a duplicate, this is made even if a rank dies meanwhile.
        try (Communicator comm = ranks.nonblocking().shrink("TaskPool.run").await("TaskPool.run")) {
            comm.services.comm().setName("the task pool");
            Calls.API.admitThreads(comm.services.comm(), "TaskPool.run");
            if (comm.rank() != 0) {
                new PoolWorker(comm, new TaskCodec(comm)).run();
                return;
            }
            TaskPool pool = new TaskPool(comm);
            boolean returned = false;
            try {
                body.run(pool);
                returned = true;
            } finally {
                pool.shutdown();
                if (!returned) {
                    pool.shutdownNow();
                }
                pool.manager.finish();
            }
        }
    }

    /** Runs a lambda on another rank. If that throws, the future's error has the worker's exception as its cause. */
    public <T> Future<T> submit(Task<T> task) {
        return submit((Callable<T>) task);
    }

    /**
     * The function's result for each input, in their order. Ranks that finish sooner get more of them. The function
     * travels once to each. If it throws, the other inputs are dropped, and this throws {@link Kind#TASK_FAILED}.
     */
    public <A, T> List<T> map(Mapper<? super A, ? extends T> function, Iterable<? extends A> inputs) {
        byte[] shared = codec.encodeTask("function", function);
        List<PoolTask<T>> tasks = new ArrayList<>();
        List<T> results = new ArrayList<>();
        try {
            for (A input : inputs) {
                PoolTask<T> task = new PoolTask<>(shared, codec.encode("an input", input));
                tasks.add(task);
                manager.add(task);
            }
            for (PoolTask<T> task : tasks) {
                results.add(task.get());
            }
            return results;
        } catch (ExecutionException e) {
            throw new BraidException(
                    Kind.TASK_FAILED,
                    owner + ": map: input number " + results.size() + " failed: " + e.getCause(),
                    e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BraidException(Kind.CANCELLED, owner + ": map was interrupted", e);
        } finally {
            tasks.subList(results.size(), tasks.size()).forEach(task -> task.cancel(false));
        }
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Callable<T> task) {
        return made(new PoolTask<>(null, codec.encodeTask("task", task)));
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Runnable task, T result) {
        return made(new PoolTask<T>(null, codec.encodeTask("task", new TaskCodec.Action(task))).giving(result));
    }

    private <T> PoolTask<T> made(PoolTask<T> task) {
        JUST_MADE.set(task);
        return task;
    }

    /**
     * Runs a Serializable task, or a record, on another rank. If it throws, rank 0's uncaught-exception handler hears.
     */
    @Override
    public void execute(Runnable command) {
        PoolTask<?> task = JUST_MADE.get();
        JUST_MADE.remove();
        if (command instanceof PoolTask<?> own) {
            task = own;
        } else if (task != null && command.getClass().getEnclosingClass() == ExecutorCompletionService.class) {
            task.whenDone(command);
        } else {
            task = new PoolTask<>(null, codec.encodeTask("command", new TaskCodec.Action(command))).reportingErrors();
        }
        manager.add(task);
    }

    @Override
    public void shutdown() {
        manager.shutDown();
    }

    /** Cancels the tasks that have not left this rank, and returns them. The others run to their end. */
    @Override
    public List<Runnable> shutdownNow() {
        manager.shutDown();
        return manager.dropQueued();
    }

    @Override
    public boolean isShutdown() {
        return manager.isShutDown();
    }

    @Override
    public boolean isTerminated() {
        return manager.ended.getCount() == 0;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return manager.ended.await(timeout, unit);
    }
}
