package mpi;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.braidmpi.bml.Operation;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.ErrorMode;
import org.braidmpi.runtime.ErrorScope;
import org.braidmpi.runtime.Finished;
import org.braidmpi.runtime.Rank;
import org.braidmpi.runtime.Requests;
import org.braidmpi.runtime.futures.Futures;
import org.jspecify.annotations.Nullable;

/**
 * The edge of {@link Request}'s waits and tests: it enters the gate, reads statuses and raises errors. A time limit is
 * in nanoseconds, and 0 makes the call a test.
 */
final class Completion {
    /** What stands for "done" when the caller wants no status. */
    private static final Status DONE = new Status(Finished.EMPTY, 0);

    private static final Status[] ALL_DONE = {};

    private Completion() {}

    static ErrorScope scope(String call, @Nullable Request request) throws MPIException {
        ErrorScope scope = Requests.scope(request);
        return scope != null ? scope : Calls.world(call);
    }

    static ErrorScope scope(String call, @Nullable Request @Nullable [] requests) throws MPIException {
        if (requests == null) {
            throw Calls.raise(Calls.world(call), call, new MpiError(ErrorClass.REQUEST, "requests is null"));
        }
        ErrorScope scope = Requests.scope(requests);
        return scope != null ? scope : Calls.world(call);
    }

    static long nanos(String call, @Nullable Duration timeout) throws MPIException {
        if (timeout == null) {
            throw Calls.raise(Calls.world(call), call, new MpiError(ErrorClass.ARG, "timeout is null"));
        }
        return Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    }

    /** Null if the request is not done. */
    static @Nullable Status one(String call, Request request, long nanos, boolean withStatus) throws MPIException {
        ErrorScope scope = scope(call, request);
        Rank rank = Calls.enter(scope, call);
        try {
            if (!Requests.await(rank, request, nanos)) {
                return null;
            }
            Status status = withStatus ? new Status(Requests.operation(request), 0) : DONE;
            consume(call, request);
            return status;
        } catch (MpiError e) {
            throw Calls.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    static @Nullable Status peek(String call, Request request) throws MPIException {
        ErrorScope scope = scope(call, request);
        return Calls.<@Nullable Status>call(
                scope,
                call,
                () -> Requests.test(scope.rank(), request) ? new Status(Requests.operation(request), 0) : null);
    }

    static CompletableFuture<Status> future(String call, Request request) throws MPIException {
        ErrorScope scope = scope(call, request);
        return Calls.call(scope, call, () -> scope.rank().futures().of(request, new FutureStatus(scope, call)));
    }

    private record FutureStatus(ErrorScope scope, String call) implements Futures.Outcome<Status> {
        @Override
        public Status of(Operation done) throws MPIException {
            MpiError error = done.error();
            if (error != null) {
                throw Calls.raise(scope, call, error);
            }
            return new Status(done, 0);
        }

        /** Never fatal: a program may well leave a receive open that nobody will answer. */
        @Override
        public Exception abandoned(MpiError cause) {
            return Calls.exception(cause, scope.rank().handle(ErrorMode.RETURN, call, cause));
        }
    }

    static int anyIndex(String call, @Nullable Request[] requests, long nanos) throws MPIException {
        ErrorScope scope = scope(call, requests);
        Rank rank = Calls.enter(scope, call);
        try {
            int index = Requests.awaitAny(rank, requests, nanos);
            if (index < 0) {
                return MPI.UNDEFINED;
            }
            consume(call, requests[index]);
            return index;
        } catch (MpiError e) {
            throw Calls.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    static @Nullable Status anyStatus(String call, @Nullable Request[] requests, long nanos) throws MPIException {
        ErrorScope scope = scope(call, requests);
        Rank rank = Calls.enter(scope, call);
        try {
            int index = Requests.awaitAny(rank, requests, nanos);
            if (index < 0) {
                return index == Requests.NONE_DONE ? null : new Status(Finished.EMPTY, MPI.UNDEFINED);
            }
            Status status = new Status(Requests.operation(requests[index]), index);
            consume(call, requests[index]);
            return status;
        } catch (MpiError e) {
            throw Calls.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Null if not all are done. */
    static Status @Nullable [] all(String call, @Nullable Request[] requests, long nanos, boolean withStatuses)
            throws MPIException {
        ErrorScope scope = scope(call, requests);
        Rank rank = Calls.enter(scope, call);
        try {
            if (!Requests.awaitAll(rank, requests, nanos)) {
                return null;
            }
            Status[] statuses = withStatuses ? new Status[requests.length] : ALL_DONE;
            for (int i = 0; i < statuses.length; i++) {
                statuses[i] = new Status(Requests.operation(requests[i]), 0);
            }
            consume(call, requests, null);
            return statuses;
        } catch (MpiError e) {
            throw Calls.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    static int @Nullable [] someIndices(String call, @Nullable Request[] requests, boolean wait) throws MPIException {
        ErrorScope scope = scope(call, requests);
        Rank rank = Calls.enter(scope, call);
        try {
            int[] indices = Requests.some(rank, requests, wait);
            if (indices != null) {
                consume(call, requests, indices);
            }
            return indices;
        } catch (MpiError e) {
            throw Calls.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    static Status @Nullable [] someStatuses(String call, @Nullable Request[] requests, boolean wait)
            throws MPIException {
        ErrorScope scope = scope(call, requests);
        Rank rank = Calls.enter(scope, call);
        try {
            int[] indices = Requests.some(rank, requests, wait);
            if (indices == null) {
                return null;
            }
            Status[] statuses = new Status[indices.length];
            for (int i = 0; i < indices.length; i++) {
                statuses[i] = new Status(Requests.operation(requests[indices[i]]), indices[i]);
            }
            consume(call, requests, indices);
            return statuses;
        } catch (MpiError e) {
            throw Calls.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    private static void consume(String call, @Nullable Request request) throws MPIException {
        MpiError error = Requests.consume(request);
        if (error != null) {
            throw Calls.raise(scope(call, request), call, error);
        }
    }

    /** Completes those at the indices, or with null all of them, and then reports the first that failed. */
    private static void consume(String call, @Nullable Request[] requests, int @Nullable [] indices)
            throws MPIException {
        MpiError first = null;
        int failed = 0;
        for (int i = 0; i < (indices == null ? requests.length : indices.length); i++) {
            int index = indices == null ? i : indices[i];
            MpiError error = Requests.consume(requests[index]);
            if (first == null && error != null) {
                first = error;
                failed = index;
            }
        }
        if (first != null) {
            MPIException cause = Calls.raise(scope(call, requests[failed]), call + ": requests[" + failed + "]", first);
            throw new MPIException(MPI.ERR_IN_STATUS, "MPI_ERR_IN_STATUS: " + cause.getMessage(), cause);
        }
    }
}
