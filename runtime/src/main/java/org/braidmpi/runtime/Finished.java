package org.braidmpi.runtime;

import org.braidmpi.bml.Operation;

/** An operation that is over as soon as it is asked for. It has no state, so all can share one. */
public final class Finished extends Operation {
    /** With an empty status. */
    public static final Operation EMPTY = new Finished(ANY);

    /** A receive from PROC_NULL. */
    public static final Operation FROM_PROC_NULL = new Finished(Communicator.PROC_NULL);

    private final int source;

    private Finished(int source) {
        this.source = source;
    }

    @Override
    public int source() {
        return source;
    }
}
