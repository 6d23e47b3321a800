package org.braidmpi.runtime;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.braidmpi.bml.Operation;
import org.braidmpi.core.error.MpiError;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a request's operation and reports its end to a callback, on a thread that does not hold the gate. The
 * request stays usable: it can still be waited for, tested or cancelled.
 */
public final class Watched extends Operation implements Operation.Listener {
    private final RankSlot slot = RankSlot.current();
    private final Consumer<Operation> callback;
    private @Nullable Operation running;
    private int source = ANY;
    private int tag = ANY;
    private long bytes;

    private Watched(Operation running, Consumer<Operation> callback) {
        this.running = running;
        this.callback = callback;
    }

    /** From inside the gate. The operation now completes even if the program makes no more calls. */
    public static void watch(Rank rank, RequestHandle request, Consumer<Operation> callback) {
        Operation operation = Requests.operation(request);
        Watched watched = new Watched(operation, callback);
        watched.begin();
        if (request.operation != null) {
            request.operation = watched;
        }
        // Also for an operation that is over: the callback may call MPI from its own thread.
        rank.progress().startHelper();
        operation.whenDone(watched);
    }

    /** The operation that does the work, for as long as it runs. */
    static Operation behind(Operation operation) {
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
        new CompletableFuture<Void>().defaultExecutor().execute(slot.bound(() -> callback.accept(this)));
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
