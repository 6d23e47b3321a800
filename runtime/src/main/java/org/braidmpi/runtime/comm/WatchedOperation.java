package org.braidmpi.runtime.comm;

import java.util.function.Consumer;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a request's operation and reports its end to a callback, inside the rank's lock. It has no pool, so its
 * status can be read long after the request has been waited for.
 */
public final class WatchedOperation extends Operation implements Operation.Listener {
    private final RequestHandle request;
    private final Consumer<Operation> callback;
    private @Nullable Operation running;
    private int source = ANY;
    private int tag = ANY;
    private long bytes;

    private WatchedOperation(RequestHandle request, Operation running, Consumer<Operation> callback) {
        this.request = request;
        this.running = running;
        this.callback = callback;
    }

    /** From inside the rank's lock. Returns what now stands for the request's operation. */
    public static Operation watch(RequestHandle request, Consumer<Operation> callback) {
        Operation operation = Requests.operation(request);
        WatchedOperation watched = new WatchedOperation(request, operation, callback);
        watched.begin();
        if (request.operation != null) {
            request.operation = watched;
            watched.setHasRequest();
        }
        operation.whenDone(watched);
        return watched;
    }

    /** The operation that does the work, for as long as it runs. */
    public static Operation behind(Operation operation) {
        return operation instanceof WatchedOperation watched && watched.running != null
                ? behind(watched.running)
                : operation;
    }

    @Override
    public void onDone(Operation done) {
        MpiError failure = done.error();
        boolean wasCancelled = done.isCancelled();
        source = done.source();
        tag = done.tag();
        bytes = done.bytes();
        running = null;
        Requests.recycle(request, done);
        if (failure != null) {
            fail(failure);
        }
        if (wasCancelled) {
            completeCancelled();
        } else {
            complete();
        }
        callback.accept(this);
    }

    @Override
    public void tellNeeds(Needs needs) {
        if (running != null) {
            running.tellNeeds(needs);
        }
    }

    @Override
    public String awaited() {
        return running == null ? "" : running.awaited();
    }

    @Override
    public void abort(MpiError cause) {
        if (running != null) {
            running.abort(cause);
        }
    }

    @Override
    public void cancel() {
        if (running != null) {
            running.cancel();
        }
    }

    @Override
    public int source() {
        return source;
    }

    @Override
    public int tag() {
        return tag;
    }

    @Override
    public long bytes() {
        return bytes;
    }
}
