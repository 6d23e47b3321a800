package org.braidmpi;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.braidmpi.BraidException.Kind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.CompletedOperation;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.comm.StatusHandle;
import org.braidmpi.runtime.service.Api;
import org.braidmpi.runtime.service.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * A call that is under way; see {@link Nonblocking}. Its result can be asked for any number of times.
 *
 * @param <T> the result's class
 */
public final class Request<T> extends RequestHandle {
    private final Services services;
    private final String call;

    private Outcome outcome = Outcome.NOTHING;

    /** The result in place of the error of a death, if there is one. */
    private @Nullable T afterDeath;

    private volatile boolean settled;
    private @Nullable T value;
    private @Nullable RuntimeException failure;

    Request(Services services, String call) {
        super(false);
        this.services = services;
        this.call = call;
    }

    /** How an operation ended. */
    static final class Ending extends StatusHandle {
        boolean over;
        boolean cancelled;

        @Override
        protected void fill(int source, int tag, long bytes, boolean wasCancelled, @Nullable MpiError error) {
            over = true;
            cancelled = wasCancelled;
        }
    }

    String call() {
        return call;
    }

    Request<T> giving(Outcome result) {
        outcome = result;
        return this;
    }

    /** Most short sends are over when they return, and then need no wait. The program does not have it yet. */
    Request<T> sent() {
        if (Requests.operation(this) == CompletedOperation.EMPTY) {
            settled = true;
        }
        return this;
    }

    Request<T> givingAfterDeath(T result) {
        afterDeath = result;
        return this;
    }

    /** Waits until the call is done, and returns its result or throws its error. */
    public T await() {
        return await("await");
    }

    T await(String waitingCall) {
        complete(waitingCall, Api.FOREVER);
        return result();
    }

    /** As {@link #await()}, but throws {@link Kind#TIMED_OUT} when the time is up. The call then goes on. */
    public T await(Duration limit) {
        if (!complete("await", nanosIn(limit))) {
            throw timedOut(limit);
        }
        return result();
    }

    /** Whether {@link #await()} would return or throw at once. */
    public boolean isDone() {
        return complete("isDone", 0);
    }

    /** Withdraws a receive that has no message yet. Returns whether that is how it has ended. */
    public boolean cancel() {
        if (!settled) {
            Calls.API.run(services.comm(), "cancel", () -> Requests.cancelReceive(this));
        }
        return complete("cancel", 0) && failure instanceof BraidException ended && ended.kind() == Kind.CANCELLED;
    }

    /**
     * A future of the result, which completes even if the program makes no more calls. Its stages may block and call
     * Braid. To withdraw a receive, cancel the request and not the future.
     */
    public CompletableFuture<T> future() {
        return Calls.API.toFuture(services.comm(), call, this, Ending.class).handle((ended, thrown) -> {
            settle(ended, thrown instanceof CompletionException wrapper ? wrapper.getCause() : thrown);
            return result();
        });
    }

    /** The results of all, in their order. If several fail, it throws the error of the first. */
    @SuppressWarnings("unchecked")
    public static <T> List<T> awaitAll(List<? extends Request<? extends T>> requests) {
        Object[] all = requests.toArray();
        for (Object request : all) {
            if (!((Request<?>) request).settled) {
                ((Request<?>) request).complete("awaitAll", Api.FOREVER);
            }
        }
        for (int i = 0; i < all.length; i++) {
            all[i] = ((Request<?>) all[i]).result();
        }
        return (List<T>) Arrays.asList(all);
    }

    /** As {@link #awaitAll(List)}, with one time limit for all. */
    public static <T> List<T> awaitAll(List<? extends Request<? extends T>> requests, Duration limit) {
        long start = System.nanoTime();
        for (Request<? extends T> request : requests) {
            if (!request.complete("awaitAll", Math.max(0, request.nanosIn(limit) - (System.nanoTime() - start)))) {
                throw request.timedOut(limit);
            }
        }
        return awaitAll(requests);
    }

    /** Waits until one is done, and returns it. Take it out of the list before the next call. */
    public static <R extends Request<?>> R awaitAny(List<R> requests) {
        for (R request : requests) {
            if (((Request<?>) request).settled) {
                return request;
            }
        }
        if (requests.isEmpty()) {
            throw Calls.API.raise(
                    Calls.API.world("awaitAny"), "awaitAny", new MpiError(ErrorClass.ARG, "requests is empty"));
        }
        return requests.get(
                Math.max(0, Calls.REQUESTS.findDone("awaitAny", requests.toArray(new RequestHandle[0]), Api.FOREVER)));
    }

    private long nanosIn(Duration limit) {
        return Math.max(
                0,
                Math.min(
                        Long.MAX_VALUE / 2,
                        TimeUnit.NANOSECONDS.convert(Calls.given(services.comm(), "await", "limit", limit))));
    }

    private BraidException timedOut(Duration limit) {
        return new BraidException(
                Kind.TIMED_OUT, describe() + " was not done within " + limit.toMillis() + " ms", null);
    }

    private String describe() {
        return services.comm().rank().describe() + ": " + call;
    }

    private boolean complete(String waitingCall, long nanos) {
        Ending ending = new Ending();
        try {
            if (!settled && Calls.REQUESTS.awaitShared(waitingCall, this, nanos, ending)) {
                settle(ending, null);
            }
        } catch (BraidException e) {
            if (!ending.over) {
                // As a receive from any source is, after a death that has not been acknowledged.
                throw e;
            }
            settle(null, e);
        }
        return settled;
    }

    /** A wait and a future may both come here. */
    private synchronized void settle(@Nullable Ending ended, @Nullable Throwable thrown) {
        if (settled) {
            return;
        }
        try {
            if (thrown instanceof BraidException error && error.kind() == Kind.RANK_FAILED && afterDeath != null) {
                value = afterDeath;
            } else if (thrown != null) {
                failure = thrown instanceof RuntimeException unchecked ? unchecked : new CompletionException(thrown);
            } else if (ended != null && ended.cancelled) {
                failure = new BraidException(Kind.CANCELLED, describe() + " was cancelled", null);
            } else {
                value = Calls.result(services.comm(), call, outcome);
            }
        } catch (RuntimeException e) {
            failure = e;
        }
        outcome = Outcome.NOTHING;
        settled = true;
    }

    @SuppressWarnings("NullAway")
    private T result() {
        if (failure != null) {
            throw failure;
        }
        return value;
    }
}
