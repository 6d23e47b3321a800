package org.braidmpi.osc;

/** The ranks of a window, and the collective calls that it needs among them, in a context of their own. */
public interface Members {
    int size();

    int ownRank();

    /** A member's index in {@link Peers}. */
    int peer(int rank);

    /** The context that fails when a member dies. */
    long context();

    void barrier();

    /**
     * Collective: runs {@code release} once no living member uses the window any more. It returns after that, or as
     * soon as a member is known to be dead.
     */
    void part(Runnable release);

    /** Every member's bytes, by rank. */
    byte[][] allGather(byte[] own);
}
