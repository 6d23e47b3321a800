package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** The root sends straight to each rank, a window at a time. Also for scatterv and intercommunicators. */
final class LinearScatter {
    private LinearScatter() {}

    static void build(Schedule s, Call call, int window) {
        Team others = call.teams().others();
        s.setShortfall(Schedule.Shortfall.HARMLESS);
        if (!call.isRoot()) {
            s.receive(others, call.root(), Place.RECEIVE, call.receive().bytes(0));
            return;
        }
        Blocks send = call.send();
        for (int to = 0; to < others.size(); to++) {
            if (to % window == 0) {
                s.await();
            }
            if (to != others.rank()) {
                s.send(others, to, send.place(to), send.bytes(to));
            }
        }
        if (!call.teams().isInter() && !call.inPlace()) {
            s.copy(
                    send.place(call.root()),
                    Place.RECEIVE,
                    Math.min(send.bytes(call.root()), call.receive().bytes(0)));
        }
    }
}
