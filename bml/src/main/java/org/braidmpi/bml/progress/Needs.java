package org.braidmpi.bml.progress;

import java.util.List;

/**
 * Hears from a {@link Condition} what must happen before it is done. A condition may tell of several needs, which must
 * all be met. Deadlock reports and {@link KnownFailures} both work from this one answer.
 */
public interface Needs {
    /** As the sender of {@link #message}: any member of the communicator. */
    int ANY_PEER = -1;

    /** This peer must act. */
    void peer(int peer);

    /** Some rank must send in this context. */
    void anySender(long context);

    /** Some rank must act, such as the one that holds a lock. */
    void anyRank();

    /** One of these must be done. */
    void anyOf(List<? extends Condition> choices);

    /** It may end with no act of any rank, as when a disk or a network card finishes its work. */
    void unknown();

    /** The wait belongs to the communicator that has this context. */
    default void communicator(long context) {}

    /** A message must come that matches the key, which holds a source and a tag. */
    default void message(long context, int sender, long key) {
        communicator(context);
        if (sender == ANY_PEER) {
            anySender(context);
        } else {
            peer(sender);
        }
    }

    /** The peer must receive a message of this rank's. */
    default void receipt(long context, int receiver, long key, long bytes, boolean synchronous) {
        communicator(context);
        peer(receiver);
    }

    /** These peers must take part in a collective. There are none if its data is merely on its way. */
    default void collective(long context, long number, long tag, int[] peers) {
        communicator(context);
        for (int peer : peers) {
            peer(peer);
        }
        if (peers.length == 0) {
            unknown();
        }
    }
}
