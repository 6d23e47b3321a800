package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/**
 * In shift k each rank sends to the one k after it and receives from the one k before, with a window of shifts open at
 * once. Also for the v and w forms, and for allGather between two groups.
 */
final class LinearAllToAll {
    private LinearAllToAll() {}

    /** With {@code oneBlock}, every rank is sent the first block. */
    static void build(Schedule s, Call call, int window, boolean oneBlock) {
        Team others = call.teams().others();
        Blocks send = call.send();
        Blocks receive = call.receive();
        int rank = call.team().rank();
        int shifts = Math.max(call.team().size(), others.size());
        int first = call.teams().isInter() ? 0 : 1;
        s.setShortfall(Schedule.Shortfall.HARMLESS);
        for (int shift = first; shift < shifts; shift++) {
            if ((shift - first) % window == 0) {
                s.await();
            }
            int to = (rank + shift) % shifts;
            int from = (rank - shift + shifts) % shifts;
            if (to < others.size()) {
                s.send(others, to, send.place(oneBlock ? 0 : to), send.bytes(oneBlock ? 0 : to));
            }
            if (from < others.size()) {
                s.receive(others, from, receive.place(from), receive.bytes(from));
            }
        }
        if (first == 1) {
            s.copy(send.place(rank), receive.place(rank), Math.min(send.bytes(rank), receive.bytes(rank)));
        }
    }
}
