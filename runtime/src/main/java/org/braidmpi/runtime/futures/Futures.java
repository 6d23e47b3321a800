package org.braidmpi.runtime.futures;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.datatype.memory.Confinement;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.runtime.comm.RankPart;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.comm.WatchedOperation;
import org.jspecify.annotations.Nullable;

/**
 * The futures of one rank's requests. They complete outside the rank's lock, and even if the program makes no more
 * calls.
 */
public final class Futures implements RankPart {
    private final Progress progress;
    private final StageThreads threads;
    private final Set<Promise<?>> open = ConcurrentHashMap.newKeySet();

    /** How a dialect shows an operation's end. */
    public interface Outcome<T> {
        T of(Operation done) throws Exception;

        /** What a future fails with whose operation will never end. */
        Exception abandoned(MpiError cause);
    }

    /** {@code asThisRank} wraps a task so that the API's static methods find this rank from any thread. */
    public Futures(Progress progress, UnaryOperator<Runnable> asThisRank) {
        threads = new StageThreads(asThisRank);
        this.progress = progress;
    }

    /** Inside the rank's lock. The request stays usable: it can still be waited for, tested or cancelled. */
    public <T> CompletableFuture<T> of(RequestHandle request, Outcome<T> outcome) {
        if (Requests.operation(request) instanceof RecvRequest receive && receive.isDeferred()) {
            throw new MpiError(
                    ErrorClass.BUFFER,
                    "the receive's buffer lies in a confined arena, but a future is completed by another thread; "
                            + Confinement.ADVICE);
        }
        // Also for an operation that is over: a stage may call MPI from its own thread.
        progress.startHelper();
        Promise<T> promise = new Promise<>(outcome);
        open.add(promise);
        promise.watched = WatchedOperation.watch(request, promise::onDone);
        return promise.future;
    }

    @Override
    public List<Operation> awaitedInBackground() {
        List<Operation> running = new ArrayList<>();
        for (Promise<?> promise : open) {
            if (promise.watched != null && !promise.watched.isDone()) {
                running.add(WatchedOperation.behind(promise.watched));
            }
        }
        return running;
    }

    /** It returns when every future is done, though its stages may still run. */
    @Override
    public void onStopped(String why) {
        for (Promise<?> promise : open) {
            promise.abandon(new MpiError(ErrorClass.PENDING, why + " while the future's request was in flight"));
        }
        for (Promise<?> promise : open) {
            while (!promise.future.isDone()) {
                Thread.yield();
            }
        }
    }

    private final class Promise<T> {
        final CompletableFuture<T> future = new Stage<>();
        final AtomicBoolean settled = new AtomicBoolean();
        final Outcome<T> outcome;

        @Nullable
        Operation watched;

        Promise(Outcome<T> outcome) {
            this.outcome = outcome;
        }

        void onDone(Operation done) {
            if (settled.compareAndSet(false, true)) {
                threads.execute(() -> {
                    try {
                        T value = outcome.of(done);
                        finish(() -> future.complete(value));
                    } catch (Exception | Error e) {
                        finish(() -> future.completeExceptionally(e));
                    }
                });
            }
        }

        void abandon(MpiError cause) {
            if (settled.compareAndSet(false, true)) {
                Exception failure = outcome.abandoned(cause);
                threads.execute(() -> finish(() -> future.completeExceptionally(failure)));
            }
        }

        /** Every thread that completes a future takes stages from it, so one that blocks does not hold up the next. */
        private void finish(Runnable completion) {
            for (int more = future.getNumberOfDependents() - 1; more > 0; more--) {
                threads.execute(completion);
            }
            completion.run();
            open.remove(this);
        }
    }

    /** Its asynchronous stages run on the rank's threads too: on the common pool, a few that block would stop all. */
    private final class Stage<T> extends CompletableFuture<T> {
        @Override
        public Executor defaultExecutor() {
            return threads;
        }

        @Override
        public <U> CompletableFuture<U> newIncompleteFuture() {
            return new Stage<>();
        }
    }
}
