package org.braidmpi.btl.openib.port;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A local and a remote port that can connect, with their places in each end's list and the GIDs to use. */
public record PortPair(
        int localIndex, PortAddress local, Gid localGid, int remoteIndex, PortAddress remote, Gid remoteGid) {

    /**
     * Gives each port at most one partner. Both ends find the same pairs in the same order, because both walk the list
     * of the end that {@code leads}. A pair that is slower than the first, or of another kind, would only hold it up.
     */
    public static List<PortPair> match(List<PortAddress> local, List<PortAddress> remote, boolean leads) {
        List<PortPair> pairs = new ArrayList<>();
        int followers = (leads ? remote : local).size();
        boolean[] taken = new boolean[followers];
        for (int leader = 0; leader < (leads ? local : remote).size(); leader++) {
            for (int follower = 0; follower < followers; follower++) {
                PortPair pair = leads ? of(local, leader, remote, follower) : of(local, follower, remote, leader);
                if (pair != null && !taken[follower] && (pairs.isEmpty() || pair.isAsGoodAs(pairs.get(0)))) {
                    taken[follower] = true;
                    pairs.add(pair);
                    break;
                }
            }
        }
        return pairs;
    }

    private static @Nullable PortPair of(List<PortAddress> local, int here, List<PortAddress> remote, int there) {
        for (Gid localGid : local.get(here).gids()) {
            for (Gid remoteGid : remote.get(there).gids()) {
                if (localGid.reaches(remoteGid)) {
                    return new PortPair(here, local.get(here), localGid, there, remote.get(there), remoteGid);
                }
            }
        }
        return null;
    }

    private boolean isAsGoodAs(PortPair other) {
        return local.isInfiniBand() == other.local.isInfiniBand() && gigabits() >= other.gigabits();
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
