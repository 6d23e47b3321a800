package org.braidmpi.runtime;

import java.util.Objects;
import org.braidmpi.bml.Operation;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.MpiError;
import org.jspecify.annotations.Nullable;

/** A nonblocking dup. What the copy inherits is fixed when it starts. */
public final class Duplication extends Operation implements Operation.Listener {
    /** Holds what the copy inherits, and the processes of other jobs, until the ranks agree on its context. */
    private final Communicator draft;

    private final long[] context;
    private @Nullable Communicator result;
    private boolean abandoned;

    public Duplication(Communicator parent) {
        context = new long[] {parent.rank().newContext()};
        draft = parent.child(context[0], parent.local(), parent.remote());
        draft.inherit(parent);
        begin();
        parent.rank()
                .collectives()
                .bcast(CallForm.NONBLOCKING, parent.everyone(), context, 0, 1, Type.LONG, 0)
                .whenDone(this);
    }

    @Override
    public void onDone(Operation bcast) {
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

    /** Gives up the copy, made or not, while the operation goes on for the other ranks. Call it inside the gate. */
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
