package org.braidmpi.bml.progress;

import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/** Something in flight: what lies behind every request. It can be started again once it is done. */
public abstract class Operation implements Condition {
    /** The source and tag of an empty status. */
    public static final int ANY = -1;

    private boolean done = true;
    private boolean cancelled;
    private @Nullable MpiError error;
    private @Nullable Listener listener;
    private boolean hasRequest;

    /** Set while it counts this operation. */
    @Nullable
    BackgroundProgress background;

    boolean pausesBackground;

    /** Runs inside progress, or inside the call that started the operation. It may start others, but must not wait. */
    public interface Listener {
        void onDone(Operation operation);
    }

    /** Whether it is done: completed, failed, cancelled or never started. */
    @Override
    public final boolean isDone() {
        return done;
    }

    public final boolean isCancelled() {
        return cancelled;
    }

    public final @Nullable MpiError error() {
        return error;
    }

    /** Tells the listener once, at the end of the present run, or now if that is over. It replaces an earlier one. */
    public final void whenDone(Listener next) {
        if (done) {
            next.onDone(this);
        } else {
            listener = next;
        }
    }

    /** Whether its end will set something else going. */
    public final boolean hasListener() {
        return listener != null;
    }

    public final boolean isAwaitedBy(Class<? extends Listener> type) {
        return type.isInstance(listener);
    }

    /** For the status: the sender's rank. */
    public int source() {
        return ANY;
    }

    /** For the status. */
    public int tag() {
        return ANY;
    }

    /** For the status: the packed bytes that were moved. */
    public long bytes() {
        return 0;
    }

    /** Whether it may need this rank's progress to go on, and is long enough to be worth a thread's looks. */
    public boolean gainsByOverlap() {
        return !done;
    }

    /** Tries to end the operation without its effect. Either way it must still be waited for. */
    public void cancel() {}

    /** Ends the operation with this error, as soon as nothing can touch its buffer any more. */
    @Override
    public void abort(MpiError cause) {
        if (!done) {
            fail(cause);
            cancel();
        }
    }

    /** The program holds a request for this run, and can wait for it again. */
    public final void setHasRequest() {
        hasRequest = true;
    }

    /** The receive of a request stays posted, so that a living sender's message is not lost. */
    @Override
    public final void onWildcardFailure(MpiError cause) {
        if (hasRequest) {
            throw new StillPending(this, cause);
        }
        abort(cause);
    }

    /**
     * Called once by the thread that finds the operation done and successful, before {@link #recycle}. It may run the
     * program's own code, such as deserialization, and may throw.
     */
    public void deliver() {}

    /** Hands a finished operation back to its pool, if it has one. Nobody may touch it afterwards. */
    public void recycle() {}

    protected final void begin() {
        done = false;
        hasRequest = false;
        cancelled = false;
        error = null;
    }

    /** Notes the first error. The operation goes on until {@link #complete}. */
    protected final void fail(MpiError cause) {
        if (error == null) {
            error = cause;
        }
    }

    protected final void completeCancelled() {
        cancelled = error == null;
        complete();
    }

    protected final void complete() {
        done = true;
        if (background != null) {
            background.onDone(this);
        }
        Listener told = listener;
        if (told != null) {
            listener = null;
            told.onDone(this);
        }
    }
}
