package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** In round k each rank sends the sum of the 2^k ranks up to its own to the rank 2^k after it: log P rounds. */
final class DoublingScan {
    private DoublingScan() {}

    static void append(Schedule s, Team team, boolean exclusive, long in, long out, long bytes) {
        int rank = team.rank();
        long sum = exclusive ? s.temporary(bytes) : out;
        long landing = s.temporary(bytes);
        long mine = in;
        for (int distance = 1; distance < team.size(); distance *= 2) {
            if (rank + distance < team.size()) {
                s.send(team, rank + distance, mine, bytes);
            }
            if (rank >= distance) {
                s.receive(team, rank - distance, landing, bytes);
                s.await();
                s.reduce(landing, mine, sum, bytes);
                mine = sum;
                if (exclusive && distance == 1) {
                    s.copy(landing, out, bytes);
                } else if (exclusive) {
                    s.reduce(landing, out, out, bytes);
                }
            }
        }
        if (!exclusive) {
            s.copy(mine, out, bytes);
        }
    }
}
