package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/**
 * Scatters the data down a binomial tree, and passes the pieces round a ring. No rank sends more than twice the data,
 * and each receives every byte once.
 */
final class ScatterRingBcast {
    private static final int CACHE_LINE = 64;

    private ScatterRingBcast() {}

    static void append(Schedule s, Team team, int root, long place, long bytes) {
        int size = team.size();
        int node = Binomial.node(team, root);
        long piece = ((bytes + size - 1) / size + CACHE_LINE - 1) & -CACHE_LINE;
        if (node != 0) {
            long length = length(node, Binomial.span(node, size), piece, bytes);
            s.receive(team, team.after(root, Binomial.parent(node)), place + node * piece, length);
        }
        s.await();
        for (int distance = Binomial.lastChild(node, size); distance > 0; distance /= 2) {
            int child = node + distance;
            long length = length(child, Binomial.span(child, size), piece, bytes);
            s.send(team, team.after(root, child), place + child * piece, length);
        }
        for (int round = 0; round < size - 1; round++) {
            int outgoing = team.after(node, -round);
            int incoming = team.after(outgoing, -1);
            if (!scatteredTo(team.after(node, 1), outgoing, size)) {
                s.send(team, team.after(team.rank(), 1), place + outgoing * piece, length(outgoing, 1, piece, bytes));
            }
            if (!scatteredTo(node, incoming, size)) {
                long length = length(incoming, 1, piece, bytes);
                s.receive(team, team.after(team.rank(), -1), place + incoming * piece, length);
            }
            s.await();
        }
    }

    private static boolean scatteredTo(int node, int index, int size) {
        return index >= node && index < node + Binomial.span(node, size);
    }

    private static long length(int first, int pieces, long piece, long bytes) {
        return Math.max(0, Math.min(pieces * piece, bytes - first * piece));
    }
}
