package org.braidmpi.runtime.comm;

import java.util.Arrays;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.collectives.Collective;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.pml.RecvRequest;
import org.jspecify.annotations.Nullable;

/**
 * Waits and tests, for both dialects. Call it inside the rank's lock. A request that is found done stays active until
 * it is {@linkplain #consume consumed}, so that the dialect can read its status first. Java's null counts as a null
 * request.
 */
public final class Requests {
    /** From the calls for any request: none is active. */
    public static final int NONE_ACTIVE = -1;

    /** From the calls for any request: some are active, but none is done. */
    public static final int NONE_DONE = -2;

    private static final int REQUESTS_A_PASS = 16;
    private static final Operation.Listener RECYCLE = new Abandoned(null);

    private Requests() {}

    /** The form of the call that fills this request; without one it is blocking. */
    public static CallForm form(@Nullable RequestHandle request) {
        return request == null ? CallForm.BLOCKING : request.form;
    }

    /** Makes a new request stand for an operation that has started, and returns it. */
    public static <R extends RequestHandle> R attach(R request, ErrorScope scope, Operation operation) {
        request.scope = scope;
        setActive(request, operation);
        return request;
    }

    public static <R extends RequestHandle> R attach(R request, ErrorScope scope, PersistentOperation starter) {
        request.scope = scope;
        request.starter = starter;
        return request;
    }

    /** Gives a collective to the request of its call, which is null for a blocking one. */
    public static void attach(@Nullable RequestHandle request, ErrorScope scope, Collective collective) {
        if (request != null && request.form == CallForm.PERSISTENT) {
            attach(request, scope, new PersistentCollective(collective));
        } else if (request != null) {
            attach(request, scope, (Operation) collective);
        }
    }

    private record PersistentCollective(Collective collective) implements PersistentOperation {
        @Override
        public Operation start() {
            return collective.start();
        }

        @Override
        public void free() {
            collective.release();
        }
    }

    /** Whose error handler applies; null for the predefined null request. */
    public static @Nullable ErrorScope scope(@Nullable RequestHandle request) {
        return request == null ? null : request.scope;
    }

    /** The scope of the first request that has one. */
    public static @Nullable ErrorScope scope(@Nullable RequestHandle[] requests) {
        for (RequestHandle request : requests) {
            if (request != null && request.scope != null) {
                return request.scope;
            }
        }
        return null;
    }

    public static boolean isNull(RequestHandle request) {
        return request.operation == null && request.starter == null;
    }

    public static boolean isActive(@Nullable RequestHandle request) {
        return request != null && request.operation != null;
    }

    /** What the request stands for; one with an empty status if it is not active. */
    public static Operation operation(@Nullable RequestHandle request) {
        return request == null || request.operation == null ? CompletedOperation.EMPTY : request.operation;
    }

    /** Makes a done request null, or inactive if it is persistent. Returns its error, if any. */
    public static @Nullable MpiError consume(@Nullable RequestHandle request) {
        if (request == null || request.operation == null) {
            return null;
        }
        Operation done = request.operation;
        request.operation = null;
        MpiError error = deliver(done);
        done.recycle();
        return error;
    }

    private static @Nullable MpiError deliver(Operation done) {
        if (done.error() != null) {
            return done.error();
        }
        try {
            done.deliver();
            return null;
        } catch (MpiError e) {
            return e;
        }
    }

    /** As {@link #await}, for a request that other threads may wait for, cancel or watch meanwhile. */
    public static boolean awaitShared(Rank rank, RequestHandle request, long nanos) {
        request.waiters++;
        try {
            return await(rank, request, nanos);
        } finally {
            if (--request.waiters == 0 && request.spent != null) {
                request.spent.recycle();
                request.spent = null;
            }
        }
    }

    /** As {@link #consume}, but the request goes on telling every thread how it has ended. */
    public static @Nullable MpiError conclude(RequestHandle request) {
        Operation done = operation(request);
        MpiError error = deliver(done);
        request.operation = error != null
                ? CompletedOperation.failed(error)
                : done.isCancelled() ? CompletedOperation.CANCELLED : CompletedOperation.EMPTY;
        recycle(request, done);
        return error;
    }

    static void recycle(RequestHandle request, Operation done) {
        if (request.waiters == 0) {
            done.recycle();
        } else if (request.spent == null) {
            // Only the first can have a pool: the later ones stand in for it.
            request.spent = done;
        }
    }

    public static void start(RequestHandle request) {
        if (request.starter == null) {
            throw new MpiError(ErrorClass.REQUEST, "the request has been freed");
        }
        if (request.operation != null) {
            throw new MpiError(ErrorClass.REQUEST, "the request is still active; wait for it before starting it again");
        }
        setActive(request, request.starter.start());
    }

    private static void setActive(RequestHandle request, Operation operation) {
        request.operation = operation;
        if (operation.isDone()) {
            return;
        }
        operation.setHasRequest();
        if (operation.gainsByOverlap()) {
            Objects.requireNonNull(request.scope).rank().progress().background().follow(operation);
        }
    }

    public static void cancel(RequestHandle request) {
        if (isNull(request)) {
            throw new MpiError(ErrorClass.REQUEST, "the request is null: it has already completed or been freed");
        }
        operation(request).cancel();
    }

    /** Makes the request null. What is in flight goes on, and keeps its buffer alive. */
    public static void free(RequestHandle request) {
        Operation operation = operation(request);
        PersistentOperation starter = request.starter;
        request.operation = null;
        request.starter = null;
        operation.whenDone(starter == null ? RECYCLE : new Abandoned(starter));
    }

    /** As {@link #free}, but a receive that has no message yet will never get one. */
    public static void abandon(RequestHandle request) {
        cancelReceive(request);
        free(request);
    }

    /** Withdraws a receive that has no message yet, and leaves any other request alone. */
    public static void cancelReceive(RequestHandle request) {
        if (WatchedOperation.behind(operation(request)) instanceof RecvRequest receive) {
            receive.cancel();
        }
    }

    /** Waits at most {@code nanos}, of which 0 makes it a test. Returns whether the request is done. */
    public static boolean await(Rank rank, @Nullable RequestHandle request, long nanos) {
        Operation operation = operation(request);
        if (operation.isDone()) {
            return true;
        } else if (nanos != Progress.FOREVER) {
            return nanos == 0
                    ? rank.progress().test(operation)
                    : rank.progress().await(operation, nanos);
        }
        rank.progress().await(operation);
        return true;
    }

    /**
     * As {@link #await}, for all of them. In a job that outlives its ranks, it also returns when a death has failed
     * one.
     */
    public static boolean awaitAll(Rank rank, @Nullable RequestHandle[] requests, long nanos) {
        if (rank.outlivesDeaths()) {
            return new AllOrFailure(rank.progress(), requests).await(nanos);
        }
        if (nanos != Progress.FOREVER) {
            return awaitAllWithin(rank, requests, nanos);
        }
        for (RequestHandle request : requests) {
            Operation operation = request == null ? null : request.operation;
            if (operation != null && !operation.isDone()) {
                rank.progress().await(operation);
            }
        }
        return true;
    }

    private static boolean awaitAllWithin(Rank rank, @Nullable RequestHandle[] requests, long nanos) {
        long start = nanos == 0 ? 0 : System.nanoTime();
        for (int i = 0; nanos > 0 && i < requests.length; i++) {
            if (!await(rank, requests[i], Math.max(1, nanos - (System.nanoTime() - start)))) {
                return false;
            }
        }
        return testAll(rank, requests);
    }

    /** As {@link #await}, for one of them. Returns its index, {@link #NONE_DONE} or {@link #NONE_ACTIVE}. */
    public static int awaitAny(Rank rank, @Nullable RequestHandle[] requests, long nanos) {
        int index = firstDone(requests);
        if (index != NONE_DONE) {
            return index;
        } else if (nanos == Progress.FOREVER) {
            rank.progress().await(new AnyDone(requests));
        } else if (nanos == 0 || !rank.progress().await(new AnyDone(requests), nanos)) {
            rank.progress().test(new AnyDone(requests));
        }
        return firstDone(requests);
    }

    private static boolean testAll(Rank rank, @Nullable RequestHandle[] requests) {
        int open = firstOpen(requests, 0);
        if (open < requests.length) {
            catchUp(rank, requests.length);
            open = firstOpen(requests, open);
        }
        return open == requests.length
                || (await(rank, requests[open], 0) && firstOpen(requests, open) == requests.length);
    }

    /**
     * Polls while there is news, for about as long as a look at so many requests takes. One pass completes only a few
     * requests, so a loop of calls would otherwise spend its time on the looks.
     */
    private static void catchUp(Rank rank, int requests) {
        int passes = requests / REQUESTS_A_PASS;
        while (passes > 0 && rank.progress().poll() > 0) {
            passes--;
        }
    }

    /** The indices of all done requests, after waiting for one if asked to; null if none is active. */
    public static int @Nullable [] some(Rank rank, @Nullable RequestHandle[] requests, boolean wait) {
        // Even when one is done already, so that a busy sender cannot starve the others.
        rank.progress().poll();
        catchUp(rank, requests.length);
        if (awaitAny(rank, requests, wait ? Progress.FOREVER : 0) == NONE_ACTIVE) {
            return null;
        }
        int count = 0;
        for (RequestHandle request : requests) {
            count += isActiveAndDone(request) ? 1 : 0;
        }
        int[] indices = new int[count];
        for (int i = requests.length - 1; i >= 0; i--) {
            if (isActiveAndDone(requests[i])) {
                indices[--count] = i;
            }
        }
        return indices;
    }

    private static boolean isActiveAndDone(@Nullable RequestHandle request) {
        return isActive(request) && operation(request).isDone();
    }

    /** The first request at or after {@code from} that is not done, or the array's length. */
    private static int firstOpen(@Nullable RequestHandle[] requests, int from) {
        int index = from;
        while (index < requests.length && operation(requests[index]).isDone()) {
            index++;
        }
        return index;
    }

    private static int firstDone(@Nullable RequestHandle[] requests) {
        int result = NONE_ACTIVE;
        for (int i = 0; i < requests.length; i++) {
            if (isActive(requests[i])) {
                if (operation(requests[i]).isDone()) {
                    return i;
                }
                result = NONE_DONE;
            }
        }
        return result;
    }

    /** What a wait for any of several requests waits for. */
    private record AnyDone(@Nullable RequestHandle[] requests) implements Condition {
        @Override
        public boolean isDone() {
            return firstDone(requests) != NONE_DONE;
        }

        @Override
        public void tellNeeds(Needs needs) {
            needs.anyOf(Arrays.stream(requests)
                    .filter(Requests::isActive)
                    .map(Requests::operation)
                    .toList());
        }
    }

    private record Abandoned(@Nullable PersistentOperation starter) implements Operation.Listener {
        @Override
        public void onDone(Operation operation) {
            operation.recycle();
            if (starter != null) {
                starter.free();
            }
        }
    }
}
