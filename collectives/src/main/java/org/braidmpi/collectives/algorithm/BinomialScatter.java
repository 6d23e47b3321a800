package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** Down a binomial tree in log P rounds, each rank getting the blocks of its subtree. */
final class BinomialScatter {
    private BinomialScatter() {}

    static void build(Schedule s, Call call) {
        Team team = call.team();
        int size = team.size();
        int root = call.root();
        int node = Binomial.node(team, root);
        int span = Binomial.span(node, size);
        long block = call.agreedBytes();
        long held = node != 0 && span == 1 ? Place.RECEIVE : s.temporary(span * block);
        if (node == 0) {
            s.copy(call.send().place(root), held, (size - root) * block);
            s.copy(Place.SEND, held + (size - root) * block, root * block);
        } else {
            s.receive(team, team.after(root, Binomial.parent(node)), held, span * block);
            s.await();
        }
        for (int distance = Binomial.lastChild(node, size); distance > 0; distance /= 2) {
            int child = node + distance;
            s.send(team, team.after(root, child), held + distance * block, Binomial.span(child, size) * block);
        }
        if (!call.inPlace()) {
            s.copy(held, Place.RECEIVE, Math.min(block, call.receive().bytes(0)));
        }
    }
}
