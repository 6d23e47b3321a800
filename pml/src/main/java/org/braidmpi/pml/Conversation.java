package org.braidmpi.pml;

import org.jspecify.annotations.Nullable;

/** What this rank keeps about one peer: credit in both directions, and the head that is still arriving. */
final class Conversation {
    final int peer;

    /** What this rank may still send before any receive. */
    long credit;

    /** What the peer has spent on messages that are now matched. */
    long owed;

    /** What the peer has said about its next message. */
    long stamp;

    int headMissing;

    /** Where the rest of the head goes. With neither, its send was cancelled. */
    @Nullable
    RecvRequest headRequest;

    @Nullable
    Arrival headArrival;

    Conversation(int peer, long credit) {
        this.peer = peer;
        this.credit = credit;
    }
}
