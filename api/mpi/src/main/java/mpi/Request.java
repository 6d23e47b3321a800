package mpi;

import static mpi.Calls.API;
import static mpi.Calls.REQUESTS;

import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.service.Api;
import org.jspecify.annotations.Nullable;

/**
 * An operation in flight. A wait or test that finds it done makes it null; a {@link Prequest} becomes inactive instead.
 * Null and inactive requests count as done, with an empty status, and an array of requests may hold Java's null.
 */
public class Request extends RequestHandle implements Freeable {
    Request() {
        super(false);
    }

    Request(boolean persistent) {
        super(persistent);
    }

    /** Makes the request null. The operation goes on, but nothing tells when it ends. */
    @Override
    public void free() throws MPIException {
        if (!isNull()) {
            API.run(REQUESTS.scope("free", this), "free", () -> Requests.free(this));
        }
    }

    /** Frees the request without waiting. A receive that no message has matched yet is cancelled first. */
    @Override
    public void close() throws MPIException {
        ErrorScope scope = Requests.scope(this);
        if (scope != null && !isNull() && scope.rank().isOpen()) {
            API.run(scope, "close", () -> Requests.abandon(this));
        }
    }

    /** Tries to take the operation back. Wait for it as usual; {@link Status#isCancelled} tells the outcome. */
    public final void cancel() throws MPIException {
        API.run(REQUESTS.scope("cancel", this), "cancel", () -> Requests.cancel(this));
    }

    /** Whether this has completed or been freed. An inactive {@link Prequest} is not null. */
    public final boolean isNull() {
        return Requests.isNull(this);
    }

    /** Waits until the operation is done. */
    public final void waitFor() throws MPIException {
        REQUESTS.await("waitFor", this, Api.FOREVER, null);
    }

    /** Waits at most so long, and returns whether the operation is done. If not, it goes on. */
    public final boolean waitFor(Duration timeout) throws MPIException {
        return REQUESTS.await("waitFor", this, nanos("waitFor", timeout), null);
    }

    /** As {@link #waitFor(Duration)}. */
    public final boolean waitFor(long timeout, TimeUnit unit) throws MPIException {
        return waitFor(Duration.ofNanos(unit.toNanos(timeout)));
    }

    /** Waits until the operation is done, and returns its status. */
    public final Status waitStatus() throws MPIException {
        return Objects.requireNonNull(status("waitStatus", Api.FOREVER));
    }

    /** As {@link #waitStatus()}, but returns null if the time runs out first. */
    public final @Nullable Status waitStatus(Duration timeout) throws MPIException {
        return status("waitStatus", nanos("waitStatus", timeout));
    }

    /** Whether the operation is done. It never waits. */
    public final boolean test() throws MPIException {
        return REQUESTS.await("test", this, 0, null);
    }

    /** The status if the operation is done, or else null. It never waits. */
    public final @Nullable Status testStatus() throws MPIException {
        return status("testStatus", 0);
    }

    /** As {@link #testStatus}, but the request stays as it is. */
    public final @Nullable Status getStatus() throws MPIException {
        Status status = new Status();
        return REQUESTS.peek("getStatus", this, status) ? status : null;
    }

    /**
     * A future that completes when the operation does, even if the program makes no more calls. The request stays
     * usable, and a {@link Prequest} must still be waited for before its next start. Dependent actions may call MPI.
     */
    public final CompletableFuture<Status> toFuture() throws MPIException {
        return API.toFuture(REQUESTS.scope("toFuture", this), "toFuture", this, Status.class);
    }

    /** Waits for one active request and returns its index, or {@link MPI#UNDEFINED} if none is active. */
    public static int waitAny(@Nullable Request[] requests) throws MPIException {
        return anyIndex("waitAny", requests, Api.FOREVER);
    }

    /** As {@link #waitAny(Request[])}, but also returns {@link MPI#UNDEFINED} if the time runs out. */
    public static int waitAny(@Nullable Request[] requests, Duration timeout) throws MPIException {
        return anyIndex("waitAny", requests, nanos("waitAny", timeout));
    }

    /** As {@link #waitAny(Request[])}, with the index in the status. */
    public static Status waitAnyStatus(@Nullable Request[] requests) throws MPIException {
        return Objects.requireNonNull(anyStatus("waitAnyStatus", requests, Api.FOREVER));
    }

    /** The index of an active request that is done, or {@link MPI#UNDEFINED}. */
    public static int testAny(@Nullable Request[] requests) throws MPIException {
        return anyIndex("testAny", requests, 0);
    }

    /** As {@link #waitAnyStatus}, but returns null in place of waiting. */
    public static @Nullable Status testAnyStatus(@Nullable Request[] requests) throws MPIException {
        return anyStatus("testAnyStatus", requests, 0);
    }

    /** Waits for every request. If some failed, all are completed and the class is {@link MPI#ERR_IN_STATUS}. */
    public static void waitAll(@Nullable Request[] requests) throws MPIException {
        REQUESTS.awaitAll("waitAll", requests, Api.FOREVER, null);
    }

    /** Waits at most so long, and returns whether all are done. If not, every request stays as it is. */
    public static boolean waitAll(@Nullable Request[] requests, Duration timeout) throws MPIException {
        return REQUESTS.awaitAll("waitAll", requests, nanos("waitAll", timeout), null);
    }

    /** As {@link #waitAll(Request[])}, with a status for each. */
    public static Status[] waitAllStatus(@Nullable Request[] requests) throws MPIException {
        return Objects.requireNonNull(allStatuses("waitAllStatus", requests, Api.FOREVER));
    }

    /** Whether all are done. If not, every request stays as it is. */
    public static boolean testAll(@Nullable Request[] requests) throws MPIException {
        return REQUESTS.awaitAll("testAll", requests, 0, null);
    }

    /** As {@link #testAll}, with a status for each, or null if not all are done. */
    public static Status @Nullable [] testAllStatus(@Nullable Request[] requests) throws MPIException {
        return allStatuses("testAllStatus", requests, 0);
    }

    /** Waits for at least one active request, and returns the indices of all that are done; null if none is active. */
    public static int @Nullable [] waitSome(@Nullable Request[] requests) throws MPIException {
        return REQUESTS.awaitSome("waitSome", requests, true, null);
    }

    /** As {@link #waitSome}, with each index in a status. */
    public static Status @Nullable [] waitSomeStatus(@Nullable Request[] requests) throws MPIException {
        return someStatuses("waitSomeStatus", requests, true);
    }

    /** As {@link #waitSome}, but returns an empty array in place of waiting. */
    public static int @Nullable [] testSome(@Nullable Request[] requests) throws MPIException {
        return REQUESTS.awaitSome("testSome", requests, false, null);
    }

    /** As {@link #testSome}, with each index in a status. */
    public static Status @Nullable [] testSomeStatus(@Nullable Request[] requests) throws MPIException {
        return someStatuses("testSomeStatus", requests, false);
    }

    private static long nanos(String call, @Nullable Duration timeout) throws MPIException {
        if (timeout == null) {
            throw API.raise(API.world(call), call, new MpiError(ErrorClass.ARG, "timeout is null"));
        }
        return Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    }

    private @Nullable Status status(String call, long nanos) throws MPIException {
        Status status = new Status();
        return REQUESTS.await(call, this, nanos, status) ? status : null;
    }

    private static int anyIndex(String call, @Nullable Request[] requests, long nanos) throws MPIException {
        int index = REQUESTS.awaitAny(call, requests, nanos, null);
        return index < 0 ? MPI.UNDEFINED : index;
    }

    private static @Nullable Status anyStatus(String call, @Nullable Request[] requests, long nanos)
            throws MPIException {
        Status status = new Status();
        int index = REQUESTS.awaitAny(call, requests, nanos, status);
        return index == Requests.NONE_DONE ? null : status.at(index < 0 ? MPI.UNDEFINED : index);
    }

    private static Status @Nullable [] allStatuses(String call, @Nullable Request[] requests, long nanos)
            throws MPIException {
        Status[] statuses = new Status[requests == null ? 0 : requests.length];
        if (!REQUESTS.awaitAll(call, requests, nanos, statuses)) {
            return null;
        }
        for (int i = 0; i < statuses.length; i++) {
            statuses[i] = statuses[i] == null ? new Status() : statuses[i];
        }
        return statuses;
    }

    private static Status @Nullable [] someStatuses(String call, @Nullable Request[] requests, boolean waiting)
            throws MPIException {
        Status[] all = new Status[requests == null ? 0 : requests.length];
        int[] indices = REQUESTS.awaitSome(call, requests, waiting, all);
        return indices == null
                ? null
                : Arrays.stream(indices).mapToObj(i -> all[i].at(i)).toArray(Status[]::new);
    }
}
