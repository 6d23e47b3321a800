package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/**
 * Each rank sends every other its part of that rank's share: P - 1 rounds for each segment, and no byte moves twice.
 * Parts come from ever lower ranks and then, going round, from the highest down; summing the two runs apart keeps
 * order.
 */
final class PairwiseReduceScatter {
    private PairwiseReduceScatter() {}

    static void build(Schedule s, Call call, long segment) {
        Team team = call.team();
        Blocks shares = call.shares();
        int rank = team.rank();
        long in = call.input().place(0);
        long own = in + shares.start(rank);
        // In place, the start of the buffer is still to be sent, so the share is summed where it lies and moved last.
        long out = call.inPlace() ? own : Place.RECEIVE;
        long longest = 0;
        for (int other = 0; other < team.size(); other++) {
            longest = Math.max(longest, shares.bytes(other));
        }
        long landing = s.temporary(Math.min(segment, shares.bytes(rank)));
        long higher = s.temporary(Math.min(segment, shares.bytes(rank)));
        for (long at = 0; at < longest; at += segment) {
            long length = Math.min(segment, shares.bytes(rank) - at);
            long lower = own + at;
            for (int shift = 1; shift < team.size(); shift++) {
                int to = team.after(rank, shift);
                int from = team.after(rank, -shift);
                s.send(team, to, in + shares.start(to) + at, Math.min(segment, shares.bytes(to) - at));
                s.receive(team, from, from == team.size() - 1 ? higher : landing, length);
                s.await();
                if (from < rank) {
                    s.reduce(landing, lower, out + at, length);
                    lower = out + at;
                } else if (from < team.size() - 1) {
                    s.reduce(landing, higher, higher, length);
                }
            }
            if (rank < team.size() - 1) {
                s.reduce(lower, higher, out + at, length);
            } else {
                s.copy(lower, out + at, length);
            }
        }
        s.copy(out, Place.RECEIVE, shares.bytes(rank));
    }
}
