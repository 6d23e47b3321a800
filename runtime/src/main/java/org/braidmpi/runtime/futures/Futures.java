package org.braidmpi.runtime.futures;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.braidmpi.bml.Operation;
import org.braidmpi.bml.Progress;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.memory.Confinement;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.runtime.RequestHandle;
import org.braidmpi.runtime.Requests;
import org.braidmpi.runtime.Watched;
import org.jspecify.annotations.Nullable;

/** The futures of one rank's requests. They complete outside the gate, and even if the program makes no more calls. */
public final class Futures {
    private final Progress progress;
    private final StageThreads threads = new StageThreads();
    private final Set<Promise<?>> open = ConcurrentHashMap.newKeySet();

    /** How a dialect shows an operation's end. */
    public interface Outcome<T> {
        T of(Operation done) throws Exception;

        /** What a future fails with whose operation will never end. */
        Exception abandoned(MpiError cause);
    }

    public Futures(Progress progress) {
        this.progress = progress;
    }

    /** Inside the gate. The request stays usable: it can still be waited for, tested or cancelled. */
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
        promise.watched = Watched.watch(request, promise::onDone);
        return promise.future;
    }

    /** Inside the gate: the operations that are not done yet. */
    public List<Operation> running() {
        List<Operation> running = new ArrayList<>();
        for (Promise<?> promise : open) {
            if (promise.watched != null && !promise.watched.isMet()) {
                running.add(Watched.behind(promise.watched));
            }
        }
        return running;
    }

    /** No operation will end any more. It returns when every future is done, though its stages may still run. */
    public void failAll(String why) {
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
