package mpi;

import static mpi.Calls.API;
import static mpi.Calls.REQUESTS;

import java.util.Arrays;
import java.util.Objects;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.service.Api;
import org.jspecify.annotations.Nullable;

/**
 * An operation in flight. A wait or test that finds it done makes it null; a {@link Prequest} becomes inactive instead.
 * Null and inactive requests count as done, with {@link MPI#EMPTY_STATUS}, and an array of requests may hold Java's
 * null.
 */
public class Request extends RequestHandle {
    /** That of a receive. */
    private @Nullable Datatype type;

    /** For the status: a receive's count, or a send's tag. */
    private int countOrTag;

    Request(boolean persistent, int sendTag) {
        super(persistent);
        countOrTag = sendTag;
    }

    final void receives(Datatype datatype, int count) {
        type = datatype;
        countOrTag = count;
    }

    /** Waits until the operation is done. */
    public Status Wait() throws MPIException {
        return Objects.requireNonNull(one("Wait", Api.FOREVER));
    }

    /** The status if the operation is done, or else null. */
    public @Nullable Status Test() throws MPIException {
        return one("Test", 0);
    }

    /** Whether this has completed or been freed. An inactive {@link Prequest} is not null. */
    public boolean Is_null() throws MPIException {
        return Requests.isNull(this);
    }

    /** Tries to take the operation back. Wait for it as usual; {@link Status#Test_cancelled} tells the outcome. */
    public void Cancel() throws MPIException {
        API.run(REQUESTS.scope("Cancel", this), "Cancel", () -> Requests.cancel(this));
    }

    /** Makes the request null. The operation goes on, but nothing tells when it ends, and no objects are delivered. */
    public void Free() throws MPIException {
        API.run(REQUESTS.scope("Free", this), "Free", () -> Requests.free(this));
    }

    /** Waits for one active request. Its status has its index, which is {@link MPI#UNDEFINED} if none is active. */
    public static Status Waitany(@Nullable Request[] requests) throws MPIException {
        return Objects.requireNonNull(any("Waitany", requests, Api.FOREVER));
    }

    /** As {@link #Waitany}, but returns null in place of waiting. */
    public static @Nullable Status Testany(@Nullable Request[] requests) throws MPIException {
        return any("Testany", requests, 0);
    }

    /** Waits for every request. If some failed, all are completed, and the first error is thrown. */
    public static Status[] Waitall(@Nullable Request[] requests) throws MPIException {
        return Objects.requireNonNull(all("Waitall", requests, Api.FOREVER));
    }

    /** As {@link #Waitall}, but returns null in place of waiting; every request then stays as it is. */
    public static Status @Nullable [] Testall(@Nullable Request[] requests) throws MPIException {
        return all("Testall", requests, 0);
    }

    /**
     * Waits for an active request, and returns a status with the index for each that is done; null if none is active.
     */
    public static Status @Nullable [] Waitsome(@Nullable Request[] requests) throws MPIException {
        return some("Waitsome", requests, true);
    }

    /** A status with the index for each active request that is done, of which there may be none. */
    public static Status[] Testsome(@Nullable Request[] requests) throws MPIException {
        return Objects.requireNonNullElse(some("Testsome", requests, false), new Status[0]);
    }

    private @Nullable Status one(String call, long nanos) {
        Status status = Requests.isActive(this) ? new Status() : null;
        return REQUESTS.await(call, this, nanos, status) ? finish(this, status, 0) : null;
    }

    private static @Nullable Status any(String call, @Nullable Request[] requests, long nanos) {
        Status status = new Status();
        int index = REQUESTS.awaitAny(call, requests, nanos, status);
        if (index >= 0) {
            return finish(requests[index], status, index);
        }
        return index == Requests.NONE_DONE ? null : Status.empty(Codes.UNDEFINED);
    }

    private static Status @Nullable [] all(String call, @Nullable Request[] requests, long nanos) {
        Status[] statuses = new Status[requests == null ? 0 : requests.length];
        if (!REQUESTS.awaitAll(call, requests, nanos, statuses)) {
            return null;
        }
        for (int i = 0; i < statuses.length; i++) {
            statuses[i] = finish(requests[i], statuses[i], 0);
        }
        return statuses;
    }

    private static Status @Nullable [] some(String call, @Nullable Request[] requests, boolean waiting) {
        Status[] all = new Status[requests == null ? 0 : requests.length];
        int[] indices = REQUESTS.awaitSome(call, requests, waiting, all);
        return indices == null
                ? null
                : Arrays.stream(indices)
                        .mapToObj(i -> finish(requests[i], all[i], i))
                        .toArray(Status[]::new);
    }

    /** Adds what only the request knows. The status is null if the request was not active. */
    private static Status finish(@Nullable Request request, @Nullable Status status, int index) {
        if (request == null || status == null) {
            return MPI.EMPTY_STATUS;
        }
        status.index = index;
        if (request.type != null) {
            return status.ofReceive(request.type, request.countOrTag);
        }
        status.tag = request.countOrTag;
        return status;
    }
}
