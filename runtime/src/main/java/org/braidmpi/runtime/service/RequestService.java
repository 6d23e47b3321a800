package org.braidmpi.runtime.service;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.StillPending;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.runtime.comm.ErrorScope;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.comm.StatusHandle;
import org.jspecify.annotations.Nullable;

/**
 * Waits and tests. A time limit is in nanoseconds: 0 makes the call a test, and {@link Api#FOREVER} a plain wait. A
 * request that is found done is completed, and its error is raised. An array of statuses may be null; its entry for a
 * request that was not active stays null.
 */
public final class RequestService<E extends Exception> {
    private final Api<E> api;

    public RequestService(Api<E> api) {
        this.api = api;
    }

    /** Whose error handler applies to the request. */
    public ErrorScope scope(String call, @Nullable RequestHandle request) throws E {
        ErrorScope scope = Requests.scope(request);
        return scope != null ? scope : api.world(call);
    }

    /** As {@link #scope(String, RequestHandle)}, for the first that has one. It also refuses a null array. */
    public ErrorScope scope(String call, @Nullable RequestHandle @Nullable [] requests) throws E {
        if (requests == null) {
            throw api.raise(api.world(call), call, new MpiError(ErrorClass.REQUEST, "requests is null"));
        }
        ErrorScope scope = Requests.scope(requests);
        return scope != null ? scope : api.world(call);
    }

    /** Starts a persistent request. */
    public void start(String call, RequestHandle request) throws E {
        ErrorScope scope = scope(call, request);
        Rank rank = api.enter(scope, call);
        try {
            Requests.start(request);
        } catch (MpiError e) {
            throw api.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Returns whether the request is done. */
    public boolean await(String call, RequestHandle request, long nanos, @Nullable StatusHandle status) throws E {
        ErrorScope scope = scope(call, request);
        Rank rank = api.enter(scope, call);
        try {
            if (nanos == Api.FOREVER && Requests.operation(request) instanceof RecvRequest receive) {
                receive.stopDeferring();
            }
            if (!Requests.await(rank, request, nanos)) {
                return false;
            }
            MpiError error = consume(rank, request, status);
            if (error != null) {
                throw error;
            }
            return true;
        } catch (MpiError e) {
            throw api.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** As {@link #await}, for a request that any number of threads may use. Each of them learns how it has ended. */
    public boolean awaitShared(String call, RequestHandle request, long nanos, StatusHandle status) throws E {
        ErrorScope scope = scope(call, request);
        Rank rank = api.enter(scope, call);
        try {
            if (nanos == Api.FOREVER && Requests.operation(request) instanceof RecvRequest receive) {
                receive.stopDeferring();
            }
            if (!Requests.awaitShared(rank, request, nanos)) {
                return false;
            }
            StatusHandle.tell(Requests.operation(request), status);
            MpiError error = Requests.conclude(request);
            if (error != null) {
                rank.progress().catchUpAfter(error);
                throw error;
            }
            return true;
        } catch (MpiError e) {
            throw api.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** As {@link #awaitAny}, but every request stays as it is. */
    public int findDone(String call, @Nullable RequestHandle[] requests, long nanos) throws E {
        ErrorScope scope = scope(call, requests);
        return api.call(scope, call, () -> Requests.awaitAny(scope.rank(), requests, nanos));
    }

    /** As a test, but the request stays as it is. */
    public boolean peek(String call, RequestHandle request, StatusHandle status) throws E {
        ErrorScope scope = scope(call, request);
        return api.call(scope, call, () -> {
            boolean done = Requests.await(scope.rank(), request, 0);
            StatusHandle.tell(Requests.operation(request), status);
            return done;
        });
    }

    /** The index of the request that was completed, {@link Requests#NONE_DONE} or {@link Requests#NONE_ACTIVE}. */
    public int awaitAny(String call, @Nullable RequestHandle[] requests, long nanos, @Nullable StatusHandle status)
            throws E {
        ErrorScope scope = scope(call, requests);
        Rank rank = api.enter(scope, call);
        try {
            int index = Requests.awaitAny(rank, requests, nanos);
            MpiError error = index < 0 ? null : consume(rank, requests[index], status);
            if (error != null) {
                throw api.atIndex(api.raise(scope(call, requests[index]), call, error), index);
            }
            return index;
        } catch (StillPending e) {
            int index = indexOf(requests, e);
            throw api.atIndex(api.raise(scope(call, requests[index]), call, e), index);
        } catch (MpiError e) {
            throw api.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Returns whether all are done. If not, every request stays as it is. */
    public boolean awaitAll(
            String call, @Nullable RequestHandle[] requests, long nanos, @Nullable StatusHandle @Nullable [] statuses)
            throws E {
        ErrorScope scope = scope(call, requests);
        Rank rank = api.enter(scope, call);
        try {
            if (!Requests.awaitAll(rank, requests, nanos)) {
                return false;
            }
            complete(call, rank, requests, null, statuses, null);
            return true;
        } catch (StillPending e) {
            complete(call, rank, requests, null, statuses, e);
            throw api.raise(scope, call, e);
        } catch (MpiError e) {
            throw api.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** The indices of all that were completed, after waiting for one if asked to; null if none is active. */
    public int @Nullable [] awaitSome(
            String call,
            @Nullable RequestHandle[] requests,
            boolean waiting,
            @Nullable StatusHandle @Nullable [] statuses)
            throws E {
        ErrorScope scope = scope(call, requests);
        Rank rank = api.enter(scope, call);
        try {
            int[] indices = Requests.some(rank, requests, waiting);
            if (indices != null) {
                complete(call, rank, requests, indices, statuses, null);
            }
            return indices;
        } catch (StillPending e) {
            complete(call, rank, requests, new int[] {indexOf(requests, e)}, statuses, e);
            throw api.raise(scope, call, e);
        } catch (MpiError e) {
            throw api.raise(scope, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    private static @Nullable MpiError consume(
            Rank rank, @Nullable RequestHandle request, @Nullable StatusHandle status) {
        StatusHandle.tell(Requests.operation(request), status);
        MpiError error = Requests.consume(request);
        if (error != null) {
            rank.progress().catchUpAfter(error);
        }
        return error;
    }

    @SuppressWarnings("ReferenceEquality")
    private static int indexOf(@Nullable RequestHandle[] requests, StillPending failure) {
        int index = 0;
        while (Requests.operation(requests[index]) != failure.receive()) {
            index++;
        }
        return index;
    }

    /**
     * Completes the done ones of those at the indices, or with null of all, and then raises the error of the first that
     * failed.
     */
    private void complete(
            String call,
            Rank rank,
            @Nullable RequestHandle[] requests,
            int @Nullable [] indices,
            @Nullable StatusHandle @Nullable [] wanted,
            @Nullable StillPending pending)
            throws E {
        int count = indices == null ? requests.length : indices.length;
        @Nullable
        StatusHandle[] statuses = wanted != null || !(pending != null || anyFailed(requests, indices))
                ? wanted
                : new StatusHandle[requests.length];
        int pendingAt = pending == null ? -1 : indexOf(requests, pending);
        MpiError first = null;
        int failed = 0;
        for (int i = 0; i < count; i++) {
            int index = indices == null ? i : indices[i];
            Operation operation = Requests.operation(requests[index]);
            boolean done = operation.isDone();
            if (statuses != null && Requests.isActive(requests[index])) {
                statuses[index] = done
                        ? StatusHandle.of(operation, api.newStatus())
                        : StatusHandle.ofUnfinished(
                                index == pendingAt && pending != null
                                        ? pending
                                        : new MpiError(ErrorClass.PENDING, "it is still active"),
                                api.newStatus());
            }
            MpiError error = done ? Requests.consume(requests[index]) : index == pendingAt ? pending : null;
            if (first == null && error != null) {
                first = error;
                failed = index;
            }
        }
        if (first != null) {
            rank.progress().catchUpAfter(first);
            E cause = api.raise(scope(call, requests[failed]), call + ": requests[" + failed + "]", first);
            throw api.inStatus(cause, failed, statuses != null ? statuses : new StatusHandle[requests.length]);
        }
    }

    private static boolean anyFailed(@Nullable RequestHandle[] requests, int @Nullable [] indices) {
        for (int i = 0; i < (indices == null ? requests.length : indices.length); i++) {
            if (Requests.operation(requests[indices == null ? i : indices[i]]).error() != null) {
                return true;
            }
        }
        return false;
    }
}
