package org.braidmpi.runtime.comm;

import java.util.Objects;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/** A nonblocking dup. What the copy inherits is fixed when it starts. */
public final class Duplication extends Operation implements Operation.Listener {
    /** Holds what the copy inherits, and the processes of other jobs, until the ranks agree on its context. */
    private final Communicator draft;

    private final long[] context;
    private final Operation bcast;
    private @Nullable Communicator result;
    private boolean abandoned;

    public Duplication(Communicator parent) {
        context = new long[] {parent.rank().newContext()};
        draft = parent.child(context[0], parent.local(), parent.remote());
        draft.inherit(parent);
        begin();
        bcast = parent.rank().collectives().bcast(CallForm.NONBLOCKING, parent.everyone(), context, 0, 1, Type.LONG, 0);
        bcast.whenDone(this);
    }

    @Override
    public void tellNeeds(Needs needs) {
        bcast.tellNeeds(needs);
    }

    @Override
    public void abort(MpiError cause) {
        if (!isDone()) {
            bcast.abort(cause);
        }
    }

    @Override
    public void onDone(Operation done) {
        MpiError failure = bcast.error();
        bcast.recycle();
        if (failure != null) {
            fail(failure);
        } else if (!abandoned) {
            result = draft.child(context[0], draft.local(), draft.remote());
            result.inherit(draft);
        }
        draft.free();
        complete();
    }

    /**
     * Gives up the copy, made or not, while the operation goes on for the other ranks. Call it inside the rank's lock.
     */
    public void abandon() {
        abandoned = true;
        if (result != null) {
            result.free();
        }
    }

    public ErrorScope scope() {
        return draft;
    }

    /** Waits for the copy, if need be. */
    public Communicator result() {
        draft.rank().pointToPoint().await(this);
        return Objects.requireNonNull(result);
    }
}
