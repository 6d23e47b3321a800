package org.braidmpi.collectives;

import org.braidmpi.bml.Condition;
import org.braidmpi.bml.Needs;

/** For reports: every condition on which a thread waits inside a collective, or for one, is of this type. */
public interface CollectiveWait extends Condition {
    Scope scope();

    /** How many collectives came before it on its communicator. */
    long number();

    /** Names the call; see {@link CollectiveTag}. */
    long collectiveTag();

    /** The peers that must all act before the collective goes on. It is empty if data is merely on its way. */
    int[] awaitedPeers();

    @Override
    default void tellNeeds(Needs needs) {
        int[] peers = awaitedPeers();
        for (int peer : peers) {
            needs.peer(peer);
        }
        if (peers.length == 0) {
            needs.unknown();
        }
    }
}
