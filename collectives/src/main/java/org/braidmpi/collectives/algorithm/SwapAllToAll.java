package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** In place: in round k the ranks whose sum is k modulo P swap their blocks, a segment at a time. */
final class SwapAllToAll {
    private SwapAllToAll() {}

    static void build(Schedule s, Call call, long segment) {
        Team team = call.team();
        Blocks blocks = call.receive();
        long saved = s.temporary(Math.min(segment, blocks.totalBytes()));
        for (int round = 0; round < team.size(); round++) {
            int partner = team.after(round, -team.rank());
            long bytes = partner == team.rank() ? 0 : blocks.bytes(partner);
            for (long at = 0; at < bytes; at += segment) {
                long length = Math.min(segment, bytes - at);
                s.copy(blocks.place(partner) + at, saved, length);
                s.send(team, partner, saved, length);
                s.receive(team, partner, blocks.place(partner) + at, length);
                s.await();
            }
        }
    }
}
