package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** Each rank sends straight to the root, so no byte moves twice. Also for gatherv and intercommunicators. */
final class LinearGather {
    private LinearGather() {}

    static void build(Schedule s, Call call) {
        Team others = call.teams().others();
        s.setShortfall(Schedule.Shortfall.HARMLESS);
        if (!call.isRoot()) {
            s.send(others, call.root(), Place.SEND, call.send().bytes(0));
            return;
        }
        Blocks receive = call.receive();
        for (int from = 0; from < others.size(); from++) {
            if (from != others.rank()) {
                s.receive(others, from, receive.place(from), receive.bytes(from));
            }
        }
        if (!call.teams().isInter()) {
            Stages.placeOwnBlock(s, call);
        }
    }
}
