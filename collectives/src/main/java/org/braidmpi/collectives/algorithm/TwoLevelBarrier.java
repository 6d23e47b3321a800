package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.schedule.Schedule;

/** Each host gathers at its leader, the leaders meet, and each releases its host. */
final class TwoLevelBarrier {
    private TwoLevelBarrier() {}

    static void build(Schedule s, Teams.Levels levels) {
        TreeBarrier.arrive(s, levels.host());
        if (levels.host().rank() == 0) {
            DisseminationBarrier.append(s, levels.leaders(0));
        }
        TreeBarrier.release(s, levels.host());
    }
}
