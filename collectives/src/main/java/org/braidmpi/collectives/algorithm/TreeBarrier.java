package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** Up a binomial tree and down again: 2 log P rounds, but only 2 (P - 1) messages. */
final class TreeBarrier {
    private TreeBarrier() {}

    static void append(Schedule s, Team team) {
        arrive(s, team);
        release(s, team);
    }

    /** After this, member 0 knows that all have come. */
    static void arrive(Schedule s, Team team) {
        int node = team.rank();
        for (int distance = Binomial.lastChild(node, team.size()); distance > 0; distance /= 2) {
            s.expectSignal(team, node + distance);
        }
        s.await();
        if (node != 0) {
            s.signal(team, Binomial.parent(node));
        }
    }

    static void release(Schedule s, Team team) {
        int node = team.rank();
        if (node != 0) {
            s.expectSignal(team, Binomial.parent(node));
        }
        s.await();
        for (int distance = Binomial.lastChild(node, team.size()); distance > 0; distance /= 2) {
            s.signal(team, node + distance);
        }
    }
}
