package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** Blocks travel round a ring in P - 1 rounds. Each rank talks to two others and needs no scratch space. */
final class RingAllGather {
    private RingAllGather() {}

    static void build(Schedule s, Call call) {
        Team team = call.team();
        Blocks receive = call.receive();
        int rank = team.rank();
        boolean fromSendBuffer = !call.inPlace() && call.send().bytes(0) == receive.bytes(rank) && team.size() > 1;
        if (!fromSendBuffer) {
            Stages.placeOwnBlock(s, call);
        }
        for (int round = 0; round < team.size() - 1; round++) {
            int outgoing = team.after(rank, -round);
            int incoming = team.after(outgoing, -1);
            boolean first = round == 0 && fromSendBuffer;
            s.send(team, team.after(rank, 1), first ? Place.SEND : receive.place(outgoing), receive.bytes(outgoing));
            s.receive(team, team.after(rank, -1), receive.place(incoming), receive.bytes(incoming));
            if (first) {
                Stages.placeOwnBlock(s, call);
            }
            s.await();
        }
    }
}
