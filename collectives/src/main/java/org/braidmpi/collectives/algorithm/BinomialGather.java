package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** Up a binomial tree in log P rounds, each rank passing on the blocks of its subtree. */
final class BinomialGather {
    private BinomialGather() {}

    static void build(Schedule s, Call call) {
        Team team = call.team();
        int size = team.size();
        int root = call.root();
        int node = Binomial.node(team, root);
        int span = Binomial.span(node, size);
        long block = call.agreedBytes();
        long gathered = span == 1 ? Place.SEND : s.temporary(span * block);
        for (int distance = 1; distance < span; distance *= 2) {
            int child = node + distance;
            s.receive(team, team.after(root, child), gathered + distance * block, Binomial.span(child, size) * block);
        }
        if (node == 0) {
            Stages.placeOwnBlock(s, call);
            s.await();
            s.copy(gathered + block, call.receive().place(root + 1), (size - root - 1) * block);
            s.copy(gathered + (size - root) * block, Place.RECEIVE, root * block);
        } else {
            s.copy(Place.SEND, gathered, block);
            s.await();
            s.send(team, team.after(root, Binomial.parent(node)), gathered, span * block);
        }
    }
}
