package mpi;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.braidmpi.bml.Operation;
import org.braidmpi.bml.Progress;
import org.braidmpi.collectives.Collective;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.runtime.CollectiveCalls;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.ErrorScope;
import org.braidmpi.runtime.RequestHandle;
import org.braidmpi.runtime.Requests;
import org.braidmpi.runtime.Starter;
import org.jspecify.annotations.Nullable;

/**
 * An operation in flight. A wait or test that finds it done makes it null; a {@link Prequest} becomes inactive instead.
 * Null and inactive requests count as done, with an empty status, and an array of requests may hold Java's null.
 */
public class Request extends RequestHandle implements Freeable {
    Request(@Nullable ErrorScope scope, @Nullable Operation operation) {
        super(scope, operation, null);
    }

    Request(ErrorScope scope, @Nullable Operation operation, Starter starter) {
        super(scope, operation, starter);
    }

    /** What a collective call returns; a blocking one has no request. */
    static Request of(CallForm form, Communicator comm, Collective collective) {
        if (form == CallForm.BLOCKING) {
            return MPI.REQUEST_NULL;
        }
        return form == CallForm.NONBLOCKING
                ? new Request(comm, collective)
                : new Prequest(comm, CollectiveCalls.starter(collective));
    }

    /** Makes the request null. The operation goes on, but nothing tells when it ends. */
    @Override
    public void free() throws MPIException {
        if (!isNull()) {
            Calls.run(Completion.scope("free", this), "free", () -> Requests.free(this));
        }
    }

    /** Frees the request without waiting. A receive that no message has matched yet is cancelled first. */
    @Override
    public void close() throws MPIException {
        ErrorScope scope = Requests.scope(this);
        if (scope != null && !isNull() && scope.rank().isOpen()) {
            Calls.run(scope, "close", () -> Requests.abandon(this));
        }
    }

    /** Tries to take the operation back. Wait for it as usual; {@link Status#isCancelled} tells the outcome. */
    public final void cancel() throws MPIException {
        Calls.run(Completion.scope("cancel", this), "cancel", () -> Requests.cancel(this));
    }

    /** Whether this has completed or been freed. An inactive {@link Prequest} is not null. */
    public final boolean isNull() {
        return Requests.isNull(this);
    }

    /** Waits until the operation is done. */
    public final void waitFor() throws MPIException {
        Completion.one("waitFor", this, Progress.FOREVER, false);
    }

    /** Waits at most so long, and returns whether the operation is done. If not, it goes on. */
    public final boolean waitFor(Duration timeout) throws MPIException {
        return Completion.one("waitFor", this, Completion.nanos("waitFor", timeout), false) != null;
    }

    /** As {@link #waitFor(Duration)}. */
    public final boolean waitFor(long timeout, TimeUnit unit) throws MPIException {
        return waitFor(Duration.ofNanos(unit.toNanos(timeout)));
    }

    /** Waits until the operation is done, and returns its status. */
    public final Status waitStatus() throws MPIException {
        return Objects.requireNonNull(Completion.one("waitStatus", this, Progress.FOREVER, true));
    }

    /** As {@link #waitStatus()}, but returns null if the time runs out first. */
    public final @Nullable Status waitStatus(Duration timeout) throws MPIException {
        return Completion.one("waitStatus", this, Completion.nanos("waitStatus", timeout), true);
    }

    /** Whether the operation is done. It never waits. */
    public final boolean test() throws MPIException {
        return Completion.one("test", this, 0, false) != null;
    }

    /** The status if the operation is done, or else null. It never waits. */
    public final @Nullable Status testStatus() throws MPIException {
        return Completion.one("testStatus", this, 0, true);
    }

    /** As {@link #testStatus}, but the request stays as it is. */
    public final @Nullable Status getStatus() throws MPIException {
        return Completion.peek("getStatus", this);
    }

    /**
     * A future that completes when the operation does, even if the program makes no more calls. The request stays
     * usable, and a {@link Prequest} must still be waited for before its next start. Dependent actions may call MPI.
     */
    public final CompletableFuture<Status> toFuture() throws MPIException {
        return Completion.future("toFuture", this);
    }

    /** Waits for one active request and returns its index, or {@link MPI#UNDEFINED} if none is active. */
    public static int waitAny(@Nullable Request[] requests) throws MPIException {
        return Completion.anyIndex("waitAny", requests, Progress.FOREVER);
    }

    /** As {@link #waitAny(Request[])}, but also returns {@link MPI#UNDEFINED} if the time runs out. */
    public static int waitAny(@Nullable Request[] requests, Duration timeout) throws MPIException {
        return Completion.anyIndex("waitAny", requests, Completion.nanos("waitAny", timeout));
    }

    /** As {@link #waitAny(Request[])}, with the index in the status. */
    public static Status waitAnyStatus(@Nullable Request[] requests) throws MPIException {
        return Objects.requireNonNull(Completion.anyStatus("waitAnyStatus", requests, Progress.FOREVER));
    }

    /** The index of an active request that is done, or {@link MPI#UNDEFINED}. */
    public static int testAny(@Nullable Request[] requests) throws MPIException {
        return Completion.anyIndex("testAny", requests, 0);
    }

    /** As {@link #waitAnyStatus}, but returns null in place of waiting. */
    public static @Nullable Status testAnyStatus(@Nullable Request[] requests) throws MPIException {
        return Completion.anyStatus("testAnyStatus", requests, 0);
    }

    /** Waits for every request. If some failed, all are completed and the class is {@link MPI#ERR_IN_STATUS}. */
    public static void waitAll(@Nullable Request[] requests) throws MPIException {
        Completion.all("waitAll", requests, Progress.FOREVER, false);
    }

    /** Waits at most so long, and returns whether all are done. If not, every request stays as it is. */
    public static boolean waitAll(@Nullable Request[] requests, Duration timeout) throws MPIException {
        return Completion.all("waitAll", requests, Completion.nanos("waitAll", timeout), false) != null;
    }

    /** As {@link #waitAll(Request[])}, with a status for each. */
    public static Status[] waitAllStatus(@Nullable Request[] requests) throws MPIException {
        return Objects.requireNonNull(Completion.all("waitAllStatus", requests, Progress.FOREVER, true));
    }

    /** Whether all are done. If not, every request stays as it is. */
    public static boolean testAll(@Nullable Request[] requests) throws MPIException {
        return Completion.all("testAll", requests, 0, false) != null;
    }

    /** As {@link #testAll}, with a status for each, or null if not all are done. */
    public static Status @Nullable [] testAllStatus(@Nullable Request[] requests) throws MPIException {
        return Completion.all("testAllStatus", requests, 0, true);
    }

    /** Waits for at least one active request, and returns the indices of all that are done; null if none is active. */
    public static int @Nullable [] waitSome(@Nullable Request[] requests) throws MPIException {
        return Completion.someIndices("waitSome", requests, true);
    }

    /** As {@link #waitSome}, with each index in a status. */
    public static Status @Nullable [] waitSomeStatus(@Nullable Request[] requests) throws MPIException {
        return Completion.someStatuses("waitSomeStatus", requests, true);
    }

    /** As {@link #waitSome}, but returns an empty array in place of waiting. */
    public static int @Nullable [] testSome(@Nullable Request[] requests) throws MPIException {
        return Completion.someIndices("testSome", requests, false);
    }

    /** As {@link #testSome}, with each index in a status. */
    public static Status @Nullable [] testSomeStatus(@Nullable Request[] requests) throws MPIException {
        return Completion.someStatuses("testSomeStatus", requests, false);
    }
}
