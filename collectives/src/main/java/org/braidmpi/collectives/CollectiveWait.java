package org.braidmpi.collectives;

import org.braidmpi.bml.Condition;

/** For reports: every condition on which a thread waits inside a collective, or for one, is of this type. */
public interface CollectiveWait extends Condition {
    Scope scope();

    /** Names the call; see {@link CollectiveTag}. */
    long collectiveTag();

    /** The peers that must all act before the collective goes on. It is empty if data is merely on its way. */
    int[] awaitedPeers();
}
