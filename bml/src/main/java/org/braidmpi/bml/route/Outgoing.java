package org.braidmpi.bml.route;

import org.jspecify.annotations.Nullable;

/** Something that waits in a {@link Route}'s queue until the transport takes it. It is in one queue at a time. */
public abstract class Outgoing {
    @Nullable
    OutgoingQueue queue;

    @Nullable
    Outgoing previous;

    @Nullable
    Outgoing next;

    /**
     * Hands over as much as is taken, through {@link Route#sendOrdered} or {@link Route#sendBulk}. Returns true once
     * nothing is left. It must not queue anything.
     */
    protected abstract boolean push(Route route);

    /** All of it was taken, and will arrive with no further help from this rank. */
    protected abstract void sent();
}
