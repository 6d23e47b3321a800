package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** Up a binomial tree in log P rounds. If order matters the tree stays rooted at rank 0, which passes the result on. */
final class BinomialReduce {
    private BinomialReduce() {}

    /** {@code out} matters at the root only; elsewhere it is room to work in, or nowhere. */
    static void append(Schedule s, Team team, int root, boolean commutes, long in, long out, long bytes) {
        int top = commutes ? root : 0;
        int node = Binomial.node(team, top);
        int span = Binomial.span(node, team.size());
        long sum = span > 1 && Place.area(out) == Place.NOWHERE ? s.temporary(bytes) : out;
        long spare = span > 2 || (span == 2 && in == sum) ? s.temporary(bytes) : Place.NOWHERE;
        long mine = in;
        for (int distance = 1; distance < span; distance *= 2) {
            long landing = mine == sum ? spare : sum;
            s.receive(team, team.after(top, node + distance), landing, bytes);
            s.await();
            s.reduce(mine, landing, sum, bytes);
            mine = sum;
        }
        if (node != 0) {
            s.send(team, team.after(top, Binomial.parent(node)), mine, bytes);
            s.await();
            if (team.rank() == root) {
                s.receive(team, top, out, bytes);
            }
        } else if (top != root) {
            s.send(team, root, mine, bytes);
        } else {
            s.copy(mine, out, bytes);
        }
        s.await();
    }
}
