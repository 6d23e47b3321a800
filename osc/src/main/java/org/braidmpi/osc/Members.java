package org.braidmpi.osc;

/** The ranks of a window, and the collective calls that it needs among them, in a context of their own. */
public interface Members {
    int size();

    int ownRank();

    /** A member's index in {@link Peers}. */
    int peer(int rank);

    void barrier();

    /** Every member's bytes, by rank. */
    byte[][] allGather(byte[] own);
}
