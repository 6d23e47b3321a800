package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/**
 * In round k ranks that differ in bit k swap their sums: log P rounds. Both compute the lower rank's sum op the higher
 * rank's, so order is kept and all get the same bits.
 */
final class DoublingAllReduce {
    private DoublingAllReduce() {}

    static void append(Schedule s, Team team, long in, long out, long bytes) {
        int node = PowerOfTwo.node(team);
        long mine = PowerOfTwo.merge(s, team, in, out, bytes);
        if (node != Team.OUTSIDE) {
            for (int bit = 1; bit < PowerOfTwo.nodes(team); bit *= 2) {
                int partner = PowerOfTwo.rankOf(team, node ^ bit);
                s.send(team, partner, mine, bytes);
                Stages.receiveAndReduce(s, team, partner, mine, out, bytes);
                mine = out;
            }
            s.copy(mine, out, bytes);
        }
        PowerOfTwo.share(s, team, out, bytes);
    }
}
