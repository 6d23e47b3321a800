package org.braidmpi.runtime.comm;

import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.type.Type;

/** A nonblocking dup. What the copy inherits is fixed when it starts. */
public final class Duplication extends PendingCommunicator implements Operation.Listener {
    /** Holds what the copy inherits, and the processes of other jobs, until the ranks agree on its context. */
    private final Communicator draft;

    private final long[] context;
    private final Operation bcast;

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
        } else {
            make(this::copyDraft);
        }
        draft.free();
        complete();
    }

    private Communicator copyDraft() {
        Communicator copy = draft.child(context[0], draft.local(), draft.remote());
        copy.inherit(draft);
        return copy;
    }

    @Override
    public ErrorScope scope() {
        return draft;
    }
}
