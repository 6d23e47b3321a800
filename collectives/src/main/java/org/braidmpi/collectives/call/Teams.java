package org.braidmpi.collectives.call;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The teams of one communicator, as one of its ranks sees them. */
public final class Teams {
    private final Team all;
    private final Team others;
    private final @Nullable Levels levels;
    private final boolean oneHost;

    /** The two levels of a communicator that has several hosts and several ranks on at least one of them. */
    public static final class Levels {
        private final HostMap map;
        private final int rank;
        private final Team host;
        private final Team leaders;
        private final boolean inRankOrder;

        private Levels(HostMap map, int rank) {
            this.map = map;
            this.rank = rank;
            this.host = map.hostTeam(rank);
            this.leaders = map.lowestRanks();
            this.inRankOrder = map.isInRankOrder();
        }

        public HostMap map() {
            return map;
        }

        /** The ranks of this host. */
        public Team host() {
            return host;
        }

        /** The index in {@link #host()} of the rank that speaks for it: the root if that is here, else the lowest. */
        public int leader(int root) {
            return map.hostOf(root) == map.hostOf(rank) ? map.indexOnHost(root) : 0;
        }

        /** The leader of each host. The team is valid until the next call. */
        public Team leaders(int root) {
            return leaders.with(map.hostOf(root), root, leader(root) == host.rank() ? map.hostOf(rank) : Team.OUTSIDE);
        }

        public boolean inRankOrder() {
            return inRankOrder;
        }
    }

    /**
     * @param remoteSize 0 unless it is an intercommunicator
     * @param hosts of the local group; may be null if that has one host
     */
    public Teams(int rank, int size, int remoteSize, @Nullable HostMap hosts) {
        all = new Team(null, 0, size, rank);
        others = remoteSize == 0 ? all : new Team(null, size, remoteSize, Team.OUTSIDE);
        oneHost = hosts == null || hosts.hosts() == 1;
        levels = hosts != null && !oneHost && hosts.hosts() < size ? new Levels(hosts, rank) : null;
    }

    /** The local group. */
    public Team all() {
        return all;
    }

    /** The group with which data is exchanged: the remote one if there is one. */
    public Team others() {
        return others;
    }

    public boolean isInter() {
        return others != all;
    }

    /** Whether the local group has one host. */
    public boolean isOneHost() {
        return oneHost;
    }

    /**
     * The ranks of the local group that share this one's host. It must have one host, or {@linkplain #hasLevels
     * levels}.
     */
    public Team onThisHost() {
        return levels != null ? levels.host() : all;
    }

    public boolean hasLevels() {
        return levels != null;
    }

    public Levels levels() {
        return Objects.requireNonNull(levels);
    }
}
