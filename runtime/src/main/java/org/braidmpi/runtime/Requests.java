package org.braidmpi.runtime;

import java.util.Arrays;
import java.util.List;
import org.braidmpi.bml.Condition;
import org.braidmpi.bml.Needs;
import org.braidmpi.bml.Operation;
import org.braidmpi.bml.Progress;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.pml.RecvRequest;
import org.jspecify.annotations.Nullable;

/**
 * Waits and tests, for both dialects. Call it inside the rank's gate. A request that is found done stays active until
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
        return request == null || request.operation == null ? Finished.EMPTY : request.operation;
    }

    /** Makes a done request null, or inactive if it is persistent. Returns its error, if any. */
    public static @Nullable MpiError consume(@Nullable RequestHandle request) {
        if (request == null || request.operation == null) {
            return null;
        }
        Operation done = request.operation;
        request.operation = null;
        MpiError error = done.error();
        done.recycle();
        return error;
    }

    public static void start(RequestHandle request) {
        if (request.starter == null) {
            throw new MpiError(ErrorClass.REQUEST, "the request has been freed");
        }
        if (request.operation != null) {
            throw new MpiError(ErrorClass.REQUEST, "the request is still active; wait for it before starting it again");
        }
        request.operation = request.starter.start();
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
        Starter starter = request.starter;
        request.operation = null;
        request.starter = null;
        operation.whenDone(starter == null ? RECYCLE : new Abandoned(starter));
    }

    /** As {@link #free}, but a receive that has no message yet will never get one. */
    public static void abandon(RequestHandle request) {
        if (Watched.behind(operation(request)) instanceof RecvRequest receive) {
            receive.cancel();
        }
        free(request);
    }

    /** Waits at most {@code nanos}, of which 0 makes it a test. Returns whether the request is done. */
    public static boolean await(Rank rank, @Nullable RequestHandle request, long nanos) {
        if (nanos == Progress.FOREVER) {
            await(rank, request);
            return true;
        }
        return nanos == 0 ? test(rank, request) : rank.progress().await(operation(request), nanos);
    }

    /** As {@link #await(Rank, RequestHandle, long)}, for all of them. */
    public static boolean awaitAll(Rank rank, @Nullable RequestHandle[] requests, long nanos) {
        if (nanos == Progress.FOREVER) {
            awaitAll(rank, requests);
            return true;
        }
        long start = nanos == 0 ? 0 : System.nanoTime();
        for (int i = 0; nanos > 0 && i < requests.length; i++) {
            if (!await(rank, requests[i], Math.max(1, nanos - (System.nanoTime() - start)))) {
                return false;
            }
        }
        return testAll(rank, requests);
    }

    /** As {@link #testAny}, after waiting at most {@code nanos} for one. */
    public static int awaitAny(Rank rank, @Nullable RequestHandle[] requests, long nanos) {
        if (nanos == Progress.FOREVER) {
            return awaitAny(rank, requests);
        }
        if (nanos > 0) {
            rank.progress().await(new AnyDone(requests), nanos);
        }
        return testAny(rank, requests);
    }

    public static void await(Rank rank, @Nullable RequestHandle request) {
        Operation operation = operation(request);
        if (!operation.isMet()) {
            rank.progress().await(operation);
        }
    }

    public static boolean test(Rank rank, @Nullable RequestHandle request) {
        return rank.progress().test(operation(request));
    }

    public static void awaitAll(Rank rank, @Nullable RequestHandle[] requests) {
        for (RequestHandle request : requests) {
            await(rank, request);
        }
    }

    public static boolean testAll(Rank rank, @Nullable RequestHandle[] requests) {
        int open = firstOpen(requests, 0);
        if (open < requests.length) {
            catchUp(rank, requests.length);
            open = firstOpen(requests, open);
        }
        return open == requests.length || (test(rank, requests[open]) && firstOpen(requests, open) == requests.length);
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

    /** The index of a done request, or {@link #NONE_ACTIVE}. */
    public static int awaitAny(Rank rank, @Nullable RequestHandle[] requests) {
        int index = firstDone(requests);
        if (index != NONE_DONE) {
            return index;
        }
        rank.progress().await(new AnyDone(requests));
        return firstDone(requests);
    }

    /** The index of a done request, {@link #NONE_DONE} or {@link #NONE_ACTIVE}. */
    public static int testAny(Rank rank, @Nullable RequestHandle[] requests) {
        int index = firstDone(requests);
        if (index != NONE_DONE) {
            return index;
        }
        rank.progress().test(new AnyDone(requests));
        return firstDone(requests);
    }

    /** The indices of all done requests, after waiting for one if asked to; null if none is active. */
    public static int @Nullable [] some(Rank rank, @Nullable RequestHandle[] requests, boolean wait) {
        // Even when one is done already, so that a busy sender cannot starve the others.
        rank.progress().poll();
        catchUp(rank, requests.length);
        if ((wait ? awaitAny(rank, requests) : testAny(rank, requests)) == NONE_ACTIVE) {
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
        return isActive(request) && operation(request).isMet();
    }

    /** The first request at or after {@code from} that is not done, or the array's length. */
    private static int firstOpen(@Nullable RequestHandle[] requests, int from) {
        int index = from;
        while (index < requests.length && operation(requests[index]).isMet()) {
            index++;
        }
        return index;
    }

    private static int firstDone(@Nullable RequestHandle[] requests) {
        int result = NONE_ACTIVE;
        for (int i = 0; i < requests.length; i++) {
            if (isActive(requests[i])) {
                if (operation(requests[i]).isMet()) {
                    return i;
                }
                result = NONE_DONE;
            }
        }
        return result;
    }

    /** What a wait for any of several requests waits for. */
    public record AnyDone(@Nullable RequestHandle[] requests) implements Condition {
        @Override
        public boolean isMet() {
            return firstDone(requests) != NONE_DONE;
        }

        @Override
        public void tellNeeds(Needs needs) {
            needs.anyOf(active());
        }

        public List<Operation> active() {
            return Arrays.stream(requests)
                    .filter(Requests::isActive)
                    .map(Requests::operation)
                    .toList();
        }
    }

    private record Abandoned(@Nullable Starter starter) implements Operation.Listener {
        @Override
        public void onDone(Operation operation) {
            operation.recycle();
            if (starter != null) {
                starter.free();
            }
        }
    }
}
