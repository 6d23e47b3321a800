package org.braidmpi.collectives.call;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Which ranks of a communicator share a host. Hosts are numbered in the order of their lowest ranks. Immutable. */
public final class HostMap {
    private final int[] hostOf;
    private final int[] byHost;
    private final int[] starts;
    private final int[] lowest;

    /** {@code nodes} has a number for each rank, the same for ranks of one host. */
    public HostMap(int[] nodes) {
        Map<Integer, Integer> numbers = new HashMap<>();
        hostOf = new int[nodes.length];
        for (int rank = 0; rank < nodes.length; rank++) {
            Integer known = numbers.putIfAbsent(nodes[rank], numbers.size());
            hostOf[rank] = known == null ? numbers.size() - 1 : known;
        }
        starts = new int[numbers.size() + 1];
        for (int host : hostOf) {
            starts[host + 1]++;
        }
        for (int host = 0; host < numbers.size(); host++) {
            starts[host + 1] += starts[host];
        }
        byHost = new int[nodes.length];
        lowest = new int[numbers.size()];
        int[] next = starts.clone();
        for (int rank = 0; rank < nodes.length; rank++) {
            byHost[next[hostOf[rank]]++] = rank;
        }
        for (int host = 0; host < lowest.length; host++) {
            lowest[host] = byHost[starts[host]];
        }
    }

    public int hosts() {
        return lowest.length;
    }

    public int hostOf(int rank) {
        return hostOf[rank];
    }

    /** Where a host's ranks start when all are listed host by host; {@link #hosts()} gives the end of the list. */
    public int start(int host) {
        return starts[host];
    }

    /** The rank at a position of that list. */
    public int rankAt(int position) {
        return byHost[position];
    }

    /** How many lower ranks share this one's host. */
    public int indexOnHost(int rank) {
        int host = hostOf[rank];
        return Arrays.binarySearch(byHost, starts[host], starts[host + 1], rank) - starts[host];
    }

    /** Whether each host has a run of consecutive ranks, so that reducing host by host keeps their order. */
    boolean isInRankOrder() {
        for (int host = 0; host < lowest.length; host++) {
            if (lowest[host] != starts[host] || byHost[starts[host + 1] - 1] != starts[host + 1] - 1) {
                return false;
            }
        }
        return true;
    }

    Team hostTeam(int rank) {
        int host = hostOf[rank];
        return new Team(byHost, starts[host], starts[host + 1] - starts[host], indexOnHost(rank));
    }

    Team lowestRanks() {
        return new Team(lowest, 0, lowest.length, Team.OUTSIDE);
    }
}
