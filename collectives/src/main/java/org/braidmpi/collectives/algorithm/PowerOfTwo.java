package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/**
 * Cuts a team down to a power of two, for algorithms that pair ranks by their bits. The first ranks merge in pairs, the
 * odd one standing for both, which keeps the order of the operands.
 */
final class PowerOfTwo {
    private PowerOfTwo() {}

    static int nodes(Team team) {
        return Integer.highestOneBit(team.size());
    }

    /** This rank's node, or {@link Team#OUTSIDE} if its neighbour stands for it. */
    static int node(Team team) {
        return merges(team) && team.rank() % 2 == 0 ? Team.OUTSIDE : nodeFor(team, team.rank());
    }

    /** The node that stands for a rank. */
    static int nodeFor(Team team, int rank) {
        return rank < 2 * extra(team) ? rank / 2 : rank - extra(team);
    }

    static int rankOf(Team team, int node) {
        return node < extra(team) ? 2 * node + 1 : node + extra(team);
    }

    /** Merges the pairs, and returns where this rank's operand then lies: {@code in} or {@code sum}. */
    static long merge(Schedule s, Team team, long in, long sum, long bytes) {
        if (!merges(team)) {
            return in;
        }
        if (team.rank() % 2 == 0) {
            s.send(team, team.rank() + 1, in, bytes);
            s.await();
            return in;
        }
        Stages.receiveAndReduce(s, team, team.rank() - 1, in, sum, bytes);
        return sum;
    }

    /** Hands the result to the ranks that sat out. */
    static void share(Schedule s, Team team, long result, long bytes) {
        if (merges(team) && team.rank() % 2 == 0) {
            s.receive(team, team.rank() + 1, result, bytes);
        } else if (merges(team)) {
            s.send(team, team.rank() - 1, result, bytes);
        }
        s.await();
    }

    private static boolean merges(Team team) {
        return team.rank() < 2 * extra(team);
    }

    private static int extra(Team team) {
        return team.size() - nodes(team);
    }
}
