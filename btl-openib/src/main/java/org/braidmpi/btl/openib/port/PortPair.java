package org.braidmpi.btl.openib.port;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A local and a remote port that can connect, with their places in each end's list and the GIDs to use. */
public record PortPair(
        int localIndex, PortAddress local, Gid localGid, int remoteIndex, PortAddress remote, Gid remoteGid) {

    /**
     * Gives each port at most one partner, the best pair first. Both ends find the same pairs in the same order, as one
     * of them {@code leads}. A pair that is slower than the first, or less direct, would only hold it up.
     */
    public static List<PortPair> match(List<PortAddress> local, List<PortAddress> remote, boolean leads) {
        List<PortPair> candidates = new ArrayList<>();
        for (int here = 0; here < local.size(); here++) {
            for (int there = 0; there < remote.size(); there++) {
                addWays(local, here, remote, there, candidates);
            }
        }
        candidates.sort(Comparator.comparing(PortPair::isLastResort)
                .thenComparingInt(pair -> -pair.gigabits())
                .thenComparing(pair -> pair.localGid.kind())
                .thenComparing(PortPair::isRouted)
                .thenComparing(PortPair::isDoubtful)
                .thenComparingInt(pair -> pair.localIndex + pair.remoteIndex)
                .thenComparingInt(pair -> leads ? pair.localIndex : pair.remoteIndex)
                .thenComparingInt(pair -> (leads ? pair.localGid : pair.remoteGid).index())
                .thenComparingInt(pair -> (leads ? pair.remoteGid : pair.localGid).index()));
        List<PortPair> pairs = new ArrayList<>();
        for (PortPair pair : candidates) {
            if (pairs.stream().noneMatch(pair::sharesPort) && (pairs.isEmpty() || pair.isAsGoodAs(pairs.get(0)))) {
                pairs.add(pair);
            }
        }
        return pairs;
    }

    /**
     * Only GIDs of the best kind that both have: a link-local one always seems to share a subnet, and is not routed.
     */
    private static void addWays(
            List<PortAddress> local, int here, List<PortAddress> remote, int there, List<PortPair> ways) {
        Gid.Kind kind = null;
        for (Gid localGid : local.get(here).gids()) {
            for (Gid remoteGid : remote.get(there).gids()) {
                if (localGid.reaches(remoteGid) && (kind == null || kind == localGid.kind())) {
                    kind = localGid.kind();
                    ways.add(new PortPair(here, local.get(here), localGid, there, remote.get(there), remoteGid));
                }
            }
        }
    }

    /** A port with no address of its own still has a link-local GID. */
    private boolean isLastResort() {
        return localGid.kind().compareTo(Gid.Kind.V2_LINK_LOCAL) >= 0;
    }

    /**
     * The entry of the local table for a partition in which the two can talk, or -1. Both ends choose the same: one in
     * which both are full members, or else one of them, and of those the lowest.
     */
    public int pkeyIndex() {
        return IntStream.range(0, local.pkeys().size())
                .boxed()
                .filter(index -> membership(local.pkeys().get(index)) > 0)
                .min(Comparator.<Integer>comparingInt(
                                index -> -membership(local.pkeys().get(index)))
                        // The default partition has the highest number, and goes before the others.
                        .thenComparingInt(index -> (local.pkeys().get(index) + 1) & PortScan.PARTITION_BITS))
                .orElse(-1);
    }

    /** How many of the two ends are full members, if both are members. */
    private int membership(int pkey) {
        int partition = pkey & PortScan.PARTITION_BITS;
        int full = partition | PortScan.FULL_MEMBER;
        boolean shared = partition != 0
                && (remote.pkeys().contains(partition) || remote.pkeys().contains(full));
        return !shared ? 0 : (pkey == full ? 1 : 0) + (remote.pkeys().contains(full) ? 1 : 0);
    }

    private boolean isRouted() {
        return !localGid.sharesSubnet(remoteGid);
    }

    /** Where addresses do not show which ports are cabled together, cards of the same name are the best guess. */
    private boolean isDoubtful() {
        boolean proven = !isRouted() && localGid.hasOwnSubnet() && remoteGid.hasOwnSubnet();
        return !proven && !local.name().equals(remote.name());
    }

    private boolean sharesPort(PortPair other) {
        return localIndex == other.localIndex || remoteIndex == other.remoteIndex;
    }

    private boolean isAsGoodAs(PortPair other) {
        return local.isInfiniBand() == other.local.isInfiniBand()
                && gigabits() >= other.gigabits()
                && isRouted() == other.isRouted()
                && isLastResort() == other.isLastResort();
    }

    private int gigabits() {
        return Math.min(local.gigabits(), remote.gigabits());
    }

    public int mtu() {
        return Math.min(local.mtu(), remote.mtu());
    }

    public int reads() {
        return Math.min(local.reads(), remote.reads());
    }

    /** Whether packets carry GIDs, and not only LIDs. */
    public boolean isGlobal() {
        return !local.isInfiniBand() || local.needsGlobalRoute() || remote.needsGlobalRoute();
    }
}
