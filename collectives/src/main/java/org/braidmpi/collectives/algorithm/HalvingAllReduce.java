package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** Rabenseifner's algorithm: {@link Halving}, and then the same rounds backwards to spread the pieces. */
final class HalvingAllReduce {
    private HalvingAllReduce() {}

    static void append(Schedule s, Team team, long in, long out, long bytes, long item) {
        Halving.reduceScatter(s, team, in, out, bytes, item);
        int node = PowerOfTwo.node(team);
        for (int pieces = PowerOfTwo.nodes(team); node != Team.OUTSIDE && pieces > 1; pieces /= 2) {
            int other = node ^ (pieces / 2);
            int partner = PowerOfTwo.rankOf(team, other);
            long own = out + Halving.start(node, pieces, bytes, item);
            long theirs = out + Halving.start(other, pieces, bytes, item);
            s.send(team, partner, own, Halving.length(node, pieces, bytes, item));
            s.receive(team, partner, theirs, Halving.length(other, pieces, bytes, item));
            s.await();
        }
        PowerOfTwo.share(s, team, out, bytes);
    }
}
