package org.braidmpi.runtime;

import java.util.function.Consumer;
import org.braidmpi.bml.Needs;
import org.braidmpi.bml.Operation;
import org.braidmpi.core.error.MpiError;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a request's operation and reports its end to a callback, inside the gate. It has no pool, so its status
 * can be read long after the request has been waited for.
 */
public final class Watched extends Operation implements Operation.Listener {
    private final Consumer<Operation> callback;
    private @Nullable Operation running;
    private int source = ANY;
    private int tag = ANY;
    private long bytes;

    private Watched(Operation running, Consumer<Operation> callback) {
        this.running = running;
        this.callback = callback;
    }

    /** From inside the gate. Returns what now stands for the request's operation. */
    public static Operation watch(RequestHandle request, Consumer<Operation> callback) {
        Operation operation = Requests.operation(request);
        Watched watched = new Watched(operation, callback);
        watched.begin();
        if (request.operation != null) {
            request.operation = watched;
        }
        operation.whenDone(watched);
        return watched;
    }

    /** The operation that does the work, for as long as it runs. */
    public static Operation behind(Operation operation) {
        return operation instanceof Watched watched && watched.running != null ? behind(watched.running) : operation;
    }

    @Override
    public void onDone(Operation done) {
        MpiError failure = done.error();
        boolean wasCancelled = done.isCancelled();
        source = done.source();
        tag = done.tag();
        bytes = done.bytes();
        running = null;
        done.recycle();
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
