package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.schedule.Schedule;

/** Each host reduces at its leader, and then the leaders at the root, so that one sum leaves each host. */
final class TwoLevelReduce {
    private TwoLevelReduce() {}

    static void append(Schedule s, AlgorithmTable table, Call call, long in, long out, long bytes) {
        Teams.Levels levels = call.teams().levels();
        Team leaders = levels.leaders(call.root());
        boolean leads = leaders.rank() != Team.OUTSIDE;
        long sum = leads && !call.isRoot() ? s.temporary(bytes) : out;
        Stages.hostReduce(s, table, levels.host(), levels.leader(call.root()), call.reduction(), in, sum, bytes);
        if (leads) {
            // A tree, whatever the size: halving would send each host's data across the network twice.
            int root = levels.map().hostOf(call.root());
            BinomialReduce.append(s, leaders, root, call.reduction().commutes(), sum, sum, bytes);
        }
    }
}
