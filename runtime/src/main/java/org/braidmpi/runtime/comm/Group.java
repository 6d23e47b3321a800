package org.braidmpi.runtime.comm;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An immutable, ordered set of peers. An evenly spaced one, such as the world, takes no memory for its members. */
public final class Group {
    public static final int UNDEFINED = -32766;
    public static final Group EMPTY = range(0, 0);

    private final int first;
    private final int stride;
    private final int size;
    private final int @Nullable [] peers;

    /** Each member as its peer in the high half and its rank in the low one, sorted; made on first use. */
    private volatile long @Nullable [] byPeer;

    private Group(int first, int stride, int size, int @Nullable [] peers) {
        this.first = first;
        this.stride = stride;
        this.size = size;
        this.peers = peers;
    }

    public static Group range(int firstPeer, int size) {
        return new Group(firstPeer, 1, size, null);
    }

    /** The peers must be distinct. */
    public static Group of(int[] peers) {
        if (peers.length <= 1) {
            return peers.length == 0 ? EMPTY : range(peers[0], 1);
        }
        int stride = peers[1] - peers[0];
        for (int i = 2; i < peers.length; i++) {
            if (peers[i] - peers[i - 1] != stride) {
                return new Group(0, 0, peers.length, peers.clone());
            }
        }
        return new Group(peers[0], stride, peers.length, null);
    }

    public int size() {
        return size;
    }

    /** The index in {@code Peers} of a member. */
    public int peer(int rank) {
        return peers == null ? first + rank * stride : peers[rank];
    }

    /** The peer's rank here, or {@link #UNDEFINED}. */
    public int rankOf(int peer) {
        if (peers == null) {
            int rank = (peer - first) / stride;
            return rank >= 0 && rank < size && peer(rank) == peer ? rank : UNDEFINED;
        }
        long[] index = byPeer;
        if (index == null) {
            index = new long[size];
            for (int rank = 0; rank < size; rank++) {
                index[rank] = (long) peers[rank] << Integer.SIZE | rank;
            }
            Arrays.sort(index);
            byPeer = index;
        }
        int found = Arrays.binarySearch(index, (long) peer << Integer.SIZE);
        int at = found >= 0 ? found : -found - 1;
        return at < size && index[at] >> Integer.SIZE == peer ? (int) index[at] : UNDEFINED;
    }

    public boolean contains(int peer) {
        return rankOf(peer) != UNDEFINED;
    }

    /** The members in rank order. */
    public IntStream peers() {
        return IntStream.range(0, size).map(this::peer);
    }
}
