package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/**
 * Recursive halving: in round k ranks that differ in bit k each take half of the items that both still hold, so after
 * log P rounds each has one piece of the result, having sent less than the whole. Order is kept.
 */
final class Halving {
    private Halving() {}

    /** Leaves this node's piece at its own place in {@code sum}. */
    static void reduceScatter(Schedule s, Team team, long in, long sum, long bytes, long item) {
        int node = PowerOfTwo.node(team);
        long mine = PowerOfTwo.merge(s, team, in, sum, bytes);
        for (int bit = 1; node != Team.OUTSIDE && bit < PowerOfTwo.nodes(team); bit *= 2) {
            int partner = PowerOfTwo.rankOf(team, node ^ bit);
            long given = start(node ^ bit, 2 * bit, bytes, item);
            long kept = start(node, 2 * bit, bytes, item);
            s.send(team, partner, mine + given, length(node ^ bit, 2 * bit, bytes, item));
            Stages.receiveAndReduce(s, team, partner, mine + kept, sum + kept, length(node, 2 * bit, bytes, item));
            mine = sum;
        }
        if (team.size() == 1) {
            s.copy(in, sum, bytes);
        }
    }

    /** Where a node's piece starts when the data has been cut into so many pieces. */
    static long start(int node, int pieces, long bytes, long item) {
        long items = bytes / item;
        long first = 0;
        for (int bit = 1; bit < pieces; bit *= 2) {
            boolean upper = (node & bit) != 0;
            first += upper ? items / 2 : 0;
            items = upper ? items - items / 2 : items / 2;
        }
        return first * item;
    }

    static long length(int node, int pieces, long bytes, long item) {
        long items = bytes / item;
        for (int bit = 1; bit < pieces; bit *= 2) {
            items = (node & bit) != 0 ? items - items / 2 : items / 2;
        }
        return items * item;
    }
}
