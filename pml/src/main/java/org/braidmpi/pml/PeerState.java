package org.braidmpi.pml;

import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/** What this rank keeps about one peer: credit in both directions, and the head that is still arriving. */
final class PeerState {
    final int peer;

    /** Credit goes back to the peer once this much is owed. */
    final long refundBatch;

    /** What this rank may still send before any receive. */
    long credit;

    /** What the peer has spent on messages that are now matched. */
    long owed;

    /** What the peer has said about its next message. */
    long stamp;

    /** That of the peer's latest envelope; see {@link MatchKey#labelled}. */
    int label;

    /** Set once the peer is known to be dead. It then has no credit, which keeps sends off their quick path. */
    @Nullable
    MpiError failure;

    int headMissing;

    /** Where the rest of the head goes: to its receive, or else to the message that waits for one. */
    @Nullable
    RecvRequest headRequest;

    @Nullable
    UnexpectedMessage headMessage;

    PeerState(int peer, long credit, long refundBatch) {
        this.peer = peer;
        this.refundBatch = refundBatch;
        this.credit = credit;
    }

    /** Takes the label off an envelope's key. */
    long unlabel(long context, long labelledKey) {
        label = MatchKey.label(context, labelledKey);
        return MatchKey.unlabelled(labelledKey, label);
    }
}
