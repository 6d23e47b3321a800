package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** Down a binomial tree in log P rounds. Long data goes in segments, so that all levels work at once. */
final class BinomialBcast {
    private BinomialBcast() {}

    static void append(Schedule s, Team team, int root, long place, long bytes, long segment) {
        int node = Binomial.node(team, root);
        // With two ranks there is no second level to keep busy.
        long step = team.size() <= 2 ? bytes : segment;
        for (long at = 0; at < bytes; at += step) {
            long length = Math.min(step, bytes - at);
            if (node != 0) {
                s.receive(team, team.after(root, Binomial.parent(node)), place + at, length);
            }
            s.await();
            for (int distance = Binomial.lastChild(node, team.size()); distance > 0; distance /= 2) {
                s.send(team, team.after(root, node + distance), place + at, length);
            }
        }
    }
}
