package org.braidmpi.runtime;

import org.jspecify.annotations.Nullable;

/** An immutable, ordered set of peers. A regular one, such as the world, takes no memory for its members. */
public final class Group {
    public static final int UNDEFINED = -32766;

    private final int first;
    private final int size;
    private final int @Nullable [] peers;

    private Group(int first, int size, int @Nullable [] peers) {
        this.first = first;
        this.size = size;
        this.peers = peers;
    }

    public static Group range(int firstPeer, int size) {
        return new Group(firstPeer, size, null);
    }

    public static Group of(int[] peers) {
        return new Group(0, peers.length, peers.clone());
    }

    public int size() {
        return size;
    }

    /** The index in {@link Peers} of a member. */
    public int peer(int rank) {
        return peers == null ? first + rank : peers[rank];
    }

    /** The peer's rank here, or {@link #UNDEFINED}. */
    public int rankOf(int peer) {
        if (peers == null) {
            return peer >= first && peer - first < size ? peer - first : UNDEFINED;
        }
        for (int rank = 0; rank < size; rank++) {
            if (peers[rank] == peer) {
                return rank;
            }
        }
        return UNDEFINED;
    }
}
