package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.schedule.Schedule;

/** Among the hosts' leaders, and then within each host, so that the data enters a host once. */
final class TwoLevelBcast {
    private TwoLevelBcast() {}

    static void append(Schedule s, AlgorithmTable table, Teams.Levels levels, int root, long place, long bytes) {
        Team leaders = levels.leaders(root);
        long segment = table.wideSegment(leaders.size());
        for (long at = 0; at < bytes; at += segment) {
            long length = Math.min(segment, bytes - at);
            if (leaders.rank() != Team.OUTSIDE) {
                Stages.bcast(s, table, leaders, levels.map().hostOf(root), place + at, length);
            }
            Stages.hostBcast(s, table, levels.host(), levels.leader(root), place + at, length);
        }
    }
}
