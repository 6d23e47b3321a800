package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** In round k each rank signals the one 2^k after it: log P rounds, P log P messages. */
final class DisseminationBarrier {
    private DisseminationBarrier() {}

    static void append(Schedule s, Team team) {
        for (int distance = 1; distance < team.size(); distance *= 2) {
            s.signal(team, team.after(team.rank(), distance));
            s.expectSignal(team, team.after(team.rank(), -distance));
            s.await();
        }
    }
}
