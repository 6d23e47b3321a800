package org.braidmpi.runtime.comm;

import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Operation;

/** An operation that is over as soon as it is asked for. It has no state, so all can share one. */
public final class CompletedOperation extends Operation {
    /** With an empty status. */
    public static final Operation EMPTY = new CompletedOperation(ANY);

    /** A receive from PROC_NULL. */
    public static final Operation FROM_PROC_NULL = new CompletedOperation(Communicator.PROC_NULL);

    static final Operation CANCELLED = cancelled();

    private final int source;

    /** One that has ended with this error. */
    static Operation failed(MpiError cause) {
        CompletedOperation failed = new CompletedOperation(ANY);
        failed.fail(cause);
        return failed;
    }

    private static Operation cancelled() {
        CompletedOperation cancelled = new CompletedOperation(ANY);
        cancelled.completeCancelled();
        return cancelled;
    }

    private CompletedOperation(int source) {
        this.source = source;
    }

    @Override
    public int source() {
        return source;
    }
}
