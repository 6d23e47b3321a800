package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/**
 * Log P rounds for tiny blocks, at the price of moving each up to log P times. Slot i holds a block that has i ranks
 * to travel, and in round k the slots with bit k set move 2^k ranks on.
 */
final class BruckAllToAll {
    private BruckAllToAll() {}

    static void build(Schedule s, Call call) {
        Team team = call.team();
        int size = team.size();
        int rank = team.rank();
        int block = (int) call.agreedBytes();
        long slots = s.temporary((long) size * block);
        long outgoing = s.temporary((long) size / 2 * block);
        long incoming = s.temporary((long) size / 2 * block);
        long in = call.input().place(0);
        s.copy(in + (long) rank * block, slots, (long) (size - rank) * block);
        s.copy(in, slots + (long) (size - rank) * block, (long) rank * block);
        for (int bit = 1; bit < size; bit *= 2) {
            int run = bit * block;
            int wholeRuns = size / (2 * bit);
            long packedRuns = (long) wholeRuns * run;
            long rest = (long) Math.max(0, size % (2 * bit) - bit) * block;
            s.copy(slots + run, 2 * run, outgoing, run, run, wholeRuns);
            s.copy(slots + 2 * packedRuns + run, outgoing + packedRuns, rest);
            s.send(team, team.after(rank, bit), outgoing, packedRuns + rest);
            s.receive(team, team.after(rank, -bit), incoming, packedRuns + rest);
            s.await();
            s.copy(incoming, run, slots + run, 2 * run, run, wholeRuns);
            s.copy(incoming + packedRuns, slots + 2 * packedRuns + run, rest);
        }
        // Slot i now holds the block from the rank i before this one.
        s.copy(slots, block, call.receive().place(rank), -block, block, rank + 1);
        s.copy(slots + (rank + 1L) * block, block, call.receive().place(size - 1), -block, block, size - rank - 1);
    }
}
