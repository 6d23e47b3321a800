package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.schedule.Schedule;

/** Each host gathers at its leader, the leaders meet, and each releases its host. */
final class TwoLevelBarrier {
    private TwoLevelBarrier() {}

    static void build(Schedule s, Teams.Levels levels) {
        if (!s.hostArrive()) {
            TreeBarrier.arrive(s, levels.host());
        }
        if (levels.host().rank() == 0) {
            DisseminationBarrier.append(s, levels.leaders(0));
        }
        if (!s.hostBcast(0, Place.TEMPORARY, 0)) {
            TreeBarrier.release(s, levels.host());
        }
    }
}
