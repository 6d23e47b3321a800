package org.braidmpi.rte.bootstrap;

import java.util.Arrays;

/**
 * What a rank knows about its job before it has talked to any other.
 *
 * @param jobId random, and so distinct between jobs that connect
 * @param nodes for each rank, the number of its host, counted from 0
 * @param cores the processors that the ranks of this host share
 */
public record JobLayout(
        long jobId, int rank, int[] nodes, String hostName, int cores, int appNumber, int universeSize) {
    /** Under any launcher. Every rank takes memory for each rank that is announced. */
    public static final int MOST_RANKS = 1 << 20;

    /** Refuses what a launcher says, before anything of that size is allocated. */
    static void checkPlace(int rank, int size) {
        if (size > MOST_RANKS) {
            throw new IllegalArgumentException(
                    "it calls this process rank " + rank + " of " + size + ", but a job has at most " + MOST_RANKS);
        }
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException("it calls this process rank " + rank + " of " + size);
        }
    }

    public int size() {
        return nodes.length;
    }

    /** The ranks of this host in ascending order, this one included. */
    public int[] localRanks() {
        int[] local = new int[nodes.length];
        int count = 0;
        for (int other = 0; other < nodes.length; other++) {
            if (nodes[other] == nodes[rank]) {
                local[count++] = other;
            }
        }
        return Arrays.copyOf(local, count);
    }

    public boolean oneHost() {
        return localRanks().length == size();
    }

    public boolean oversubscribed() {
        return localRanks().length > cores;
    }
}
