package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.schedule.Schedule;
import org.braidmpi.datatype.reduce.Reduction;

/** Each host reduces at its leader, the leaders reduce among themselves, and each tells its host. */
final class TwoLevelAllReduce {
    private TwoLevelAllReduce() {}

    static void append(
            Schedule s, AlgorithmTable table, Teams.Levels levels, Reduction reduction, long in, long out, long bytes) {
        Stages.hostReduce(s, table, levels.host(), 0, reduction, in, out, bytes);
        if (levels.host().rank() == 0) {
            Stages.allReduce(s, table, levels.leaders(0), reduction, out, out, bytes);
        }
        Stages.hostBcast(s, table, levels.host(), 0, out, bytes);
        s.await();
    }
}
