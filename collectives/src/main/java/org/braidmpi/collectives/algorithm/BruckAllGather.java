package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;
import org.jspecify.annotations.Nullable;

/** Each rank doubles the run of blocks that it has in every round: log P rounds for any P, each byte received once. */
final class BruckAllGather {
    private BruckAllGather() {}

    static void build(Schedule s, AlgorithmTable table, Call call) {
        Team team = call.team();
        Blocks receive = call.receive();
        if (receive.isRegular()) {
            Stages.placeOwnBlock(s, call);
            append(s, team, Place.RECEIVE, null, receive.bytes(0));
            return;
        }
        long packed = s.temporary(receive.totalBytes());
        long[] starts = table.scratch(team.size() + 1);
        for (int rank = 0; rank <= team.size(); rank++) {
            starts[rank] = receive.start(rank);
        }
        Stages.placeOwnBlock(s, call);
        s.copy(receive.place(team.rank()), packed + starts[team.rank()], receive.bytes(team.rank()));
        append(s, team, packed, starts, 0);
        for (int rank = 0; rank < team.size(); rank++) {
            s.copy(packed + starts[rank], receive.place(rank), receive.bytes(rank));
        }
    }

    /** Block i lies at {@code starts[i]}, or if that is null at {@code i * block}. Each member has its own there. */
    static void append(Schedule s, Team team, long place, long @Nullable [] starts, long block) {
        int size = team.size();
        for (int have = 1; have < size; have *= 2) {
            int blocks = Math.min(have, size - have);
            int to = team.after(team.rank(), -have);
            int from = team.after(team.rank(), have);
            // A run that passes the last block goes on at the first, as a second message.
            int sendEnd = team.rank() + blocks;
            int receiveEnd = from + blocks;
            long sendStart = start(starts, block, team.rank());
            long receiveStart = start(starts, block, from);
            s.send(team, to, place + sendStart, start(starts, block, Math.min(sendEnd, size)) - sendStart);
            s.send(team, to, place, start(starts, block, Math.max(sendEnd - size, 0)));
            s.receive(
                    team, from, place + receiveStart, start(starts, block, Math.min(receiveEnd, size)) - receiveStart);
            s.receive(team, from, place, start(starts, block, Math.max(receiveEnd - size, 0)));
            s.await();
        }
    }

    private static long start(long @Nullable [] starts, long block, int index) {
        return starts == null ? index * block : starts[index];
    }
}
