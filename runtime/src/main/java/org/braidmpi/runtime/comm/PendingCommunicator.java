package org.braidmpi.runtime.comm;

import java.util.function.Supplier;
import org.braidmpi.bml.progress.Operation;
import org.jspecify.annotations.Nullable;

/** A nonblocking call that makes a communicator. Use it inside the rank's lock. */
public abstract class PendingCommunicator extends Operation {
    private @Nullable Communicator result;
    private boolean abandoned;

    /** Whose error handler applies until the communicator is there. */
    public abstract ErrorScope scope();

    /** Makes the communicator, unless the program has given it up. */
    protected final void make(Supplier<@Nullable Communicator> maker) {
        result = abandoned ? null : maker.get();
    }

    /** Gives up the communicator, made or not, while the operation goes on for the other ranks. */
    public final void abandon() {
        abandoned = true;
        if (result != null) {
            result.free();
        }
    }

    /** Once it is done. */
    public final @Nullable Communicator made() {
        return result;
    }

    /** Waits for the communicator, if need be. Null if this rank gets none. */
    public final @Nullable Communicator result() {
        scope().rank().pointToPoint().await(this);
        return result;
    }
}
