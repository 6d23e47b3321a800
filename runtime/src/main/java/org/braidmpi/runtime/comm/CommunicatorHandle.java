package org.braidmpi.runtime.comm;

import org.jspecify.annotations.Nullable;

/** Lets one API see the communicator behind another's. An API's communicator class extends it. */
public abstract class CommunicatorHandle {
    /** Null if it has been freed, or the rank is not open. */
    protected abstract @Nullable Communicator communicator();

    /** A handle of the same API for another intracommunicator. */
    protected abstract CommunicatorHandle sibling(Communicator comm);

    public static @Nullable Communicator behind(CommunicatorHandle handle) {
        return handle.communicator();
    }

    public static CommunicatorHandle like(CommunicatorHandle model, Communicator comm) {
        return model.sibling(comm);
    }
}
