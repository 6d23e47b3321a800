package org.braidmpi.runtime.comm;

import org.braidmpi.bml.progress.Operation;

/** An operation that is over as soon as it is asked for. It has no state, so all can share one. */
public final class CompletedOperation extends Operation {
    /** With an empty status. */
    public static final Operation EMPTY = new CompletedOperation(ANY);

    /** A receive from PROC_NULL. */
    public static final Operation FROM_PROC_NULL = new CompletedOperation(Communicator.PROC_NULL);

    private final int source;

    private CompletedOperation(int source) {
        this.source = source;
    }

    @Override
    public int source() {
        return source;
    }
}
