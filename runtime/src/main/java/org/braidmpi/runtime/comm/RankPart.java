package org.braidmpi.runtime.comm;

import java.util.List;
import org.braidmpi.bml.progress.Operation;

/**
 * A part of a rank that lies above its communicators, such as its files or its deadlock watch. It {@linkplain Rank#add
 * registers} with the rank, which tells it of the events below and knows nothing else about it.
 */
public interface RankPart {
    default void onCreated(Communicator comm) {}

    default void onFreed(Communicator comm) {}

    /** At the start of Finalize, while messages still move. */
    default void beforeLastBarrier() {}

    /** In Finalize, when every message has arrived. */
    default void afterLastMessage() {}

    /** From any thread: no operation of this rank will end any more, for this reason. */
    default void onStopped(String why) {}

    /** The rank releases everything, after Finalize or after a failure. */
    default void close() {}

    /** The launcher knows that this rank has finalized. */
    default void afterFinalize() {}

    /** For statistics: the bytes that the program has asked this part to move. */
    default long accessedBytes() {
        return 0;
    }

    /** For reports: the operations that the program awaits through this part, with no thread in a call of MPI. */
    default List<Operation> awaitedInBackground() {
        return List.of();
    }
}
