package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** {@link Halving}, and then the pieces are collected up a tree, so that no rank receives much over twice the data. */
final class HalvingReduce {
    private HalvingReduce() {}

    /** {@code out} matters at the root only; elsewhere it is room to work in, or nowhere. */
    static void append(Schedule s, Team team, int root, long in, long out, long bytes, long item) {
        int node = PowerOfTwo.node(team);
        long sum = node != Team.OUTSIDE && Place.area(out) == Place.NOWHERE ? s.temporary(bytes) : out;
        Halving.reduceScatter(s, team, in, sum, bytes, item);
        int top = PowerOfTwo.nodeFor(team, root);
        for (int pieces = PowerOfTwo.nodes(team); node != Team.OUTSIDE && pieces > 1; pieces /= 2) {
            int other = node ^ (pieces / 2);
            boolean leaves = ((node ^ top) & (pieces / 2)) != 0;
            int piece = leaves ? node : other;
            long place = sum + Halving.start(piece, pieces, bytes, item);
            long length = Halving.length(piece, pieces, bytes, item);
            if (leaves) {
                s.await();
                s.send(team, PowerOfTwo.rankOf(team, other), place, length);
                break;
            }
            s.receive(team, PowerOfTwo.rankOf(team, other), place, length);
        }
        s.await();
        int collector = PowerOfTwo.rankOf(team, top);
        if (collector != root && team.rank() == collector) {
            s.send(team, root, sum, bytes);
        } else if (collector != root && team.rank() == root) {
            s.receive(team, collector, out, bytes);
        }
        s.await();
    }
}
