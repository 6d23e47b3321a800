package mpi;

import java.util.Objects;
import org.braidmpi.bml.Operation;
import org.braidmpi.bml.Progress;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.JobFailed;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.runtime.Communicator;
import org.braidmpi.runtime.ErrorScope;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.RequestHandle;
import org.braidmpi.runtime.Requests;
import org.braidmpi.runtime.Starter;
import org.jspecify.annotations.Nullable;

/**
 * An operation in flight. A wait or test that finds it done makes it null; a {@link Prequest} becomes inactive instead.
 * Null and inactive requests count as done, with {@link MPI#EMPTY_STATUS}, and an array of requests may hold Java's
 * null.
 */
public class Request extends RequestHandle {
    /** For the calls that report no index. */
    private static final int NO_INDEX = -1;

    /** That of a receive. */
    private final @Nullable Datatype type;

    /** For the status: a receive's count, or a send's tag. */
    private final int countOrTag;

    private final @Nullable Slots slots;

    Request(
            @Nullable Communicator comm,
            @Nullable Operation operation,
            @Nullable Starter starter,
            @Nullable Datatype type,
            int countOrTag,
            @Nullable Slots slots) {
        super(comm, operation, starter);
        this.countOrTag = countOrTag;
        this.type = type;
        this.slots = slots;
    }

    /** Waits until the operation is done. */
    public Status Wait() throws MPIException {
        return Objects.requireNonNull(one("Wait", Progress.FOREVER));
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
        Calls.run(rank("Cancel", Requests.scope(this)), "Cancel", () -> Requests.cancel(this));
    }

    /** Makes the request null. The operation goes on, but nothing tells when it ends, and no objects are delivered. */
    public void Free() throws MPIException {
        Calls.run(rank("Free", Requests.scope(this)), "Free", () -> Requests.free(this));
    }

    /** Waits for one active request. Its status has its index, which is {@link MPI#UNDEFINED} if none is active. */
    public static Status Waitany(@Nullable Request[] requests) throws MPIException {
        return Objects.requireNonNull(any("Waitany", requests, Progress.FOREVER));
    }

    /** As {@link #Waitany}, but returns null in place of waiting. */
    public static @Nullable Status Testany(@Nullable Request[] requests) throws MPIException {
        return any("Testany", requests, 0);
    }

    /** Waits for every request. If some failed, all are completed, and the first error is thrown. */
    public static Status[] Waitall(@Nullable Request[] requests) throws MPIException {
        return Objects.requireNonNull(all("Waitall", requests, Progress.FOREVER));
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

    static Rank rank(String call, @Nullable ErrorScope scope) {
        return scope == null ? Calls.rank(call) : Calls.open(scope.rank(), call);
    }

    static Rank rank(String call, @Nullable Request @Nullable [] requests) {
        if (requests == null) {
            throw Calls.raise(Calls.rank(call), call, new MpiError(ErrorClass.REQUEST, "the array is null"));
        }
        return rank(call, Requests.scope(requests));
    }

    private @Nullable Status one(String call, long nanos) {
        if (!Requests.isActive(this)) {
            return MPI.EMPTY_STATUS;
        }
        Rank rank = rank(call, Requests.scope(this));
        rank.enter(call);
        try {
            if (nanos == Progress.FOREVER && Requests.operation(this) instanceof RecvRequest receive) {
                receive.stopDeferring();
            }
            return Requests.await(rank, this, nanos) ? complete(this, NO_INDEX) : null;
        } catch (MpiError e) {
            throw Calls.raise(rank, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    private static @Nullable Status any(String call, @Nullable Request[] requests, long nanos) {
        Rank rank = rank(call, requests);
        rank.enter(call);
        try {
            int index = Requests.awaitAny(rank, requests, nanos);
            if (index >= 0) {
                return complete(requests[index], index);
            }
            return index == Requests.NONE_DONE ? null : Status.empty(Codes.UNDEFINED);
        } catch (MpiError e) {
            throw Calls.raise(rank, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    private static Status @Nullable [] all(String call, @Nullable Request[] requests, long nanos) {
        Rank rank = rank(call, requests);
        rank.enter(call);
        try {
            return Requests.awaitAll(rank, requests, nanos) ? complete(requests, null) : null;
        } catch (MpiError e) {
            throw Calls.raise(rank, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    private static Status @Nullable [] some(String call, @Nullable Request[] requests, boolean wait) {
        Rank rank = rank(call, requests);
        return Calls.<Status @Nullable []>inGate(rank, call, () -> {
            int[] indices = Requests.some(rank, requests, wait);
            return indices == null ? null : complete(requests, indices);
        });
    }

    /** Those at the indices, or with null all of them. */
    private static Status[] complete(@Nullable Request[] requests, int @Nullable [] indices) {
        Status[] statuses = new Status[indices == null ? requests.length : indices.length];
        MpiError first = null;
        for (int i = 0; i < statuses.length; i++) {
            int index = indices == null ? i : indices[i];
            try {
                statuses[i] = complete(requests[index], indices == null ? NO_INDEX : index);
            } catch (MpiError e) {
                if (e instanceof JobFailed) {
                    throw e;
                }
                if (first == null) {
                    first = new MpiError(e.errorClass(), "request " + index + ": " + e.getMessage(), e.getCause());
                }
            }
        }
        if (first != null) {
            throw first;
        }
        return statuses;
    }

    private static Status complete(@Nullable Request request, int index) {
        if (request == null || !Requests.isActive(request)) {
            return MPI.EMPTY_STATUS;
        }
        Operation done = Requests.operation(request);
        Status status = new Status(done, request.type, request.countOrTag);
        status.tag = request.type == null ? request.countOrTag : status.tag;
        status.index = Math.max(0, index);
        MpiError error = Requests.consume(request);
        if (error != null) {
            throw error;
        }
        // A transfer of objects has no pool, so it can still be read.
        Messages.deliver(done, request.slots);
        return status;
    }
}
