package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;

/** Each rank adds its data to its predecessor's sum and passes that on. Segments keep all ranks busy at once. */
final class ChainScan {
    private ChainScan() {}

    static void append(Schedule s, Team team, boolean exclusive, long in, long out, long bytes) {
        int rank = team.rank();
        boolean last = rank == team.size() - 1;
        long sum = in;
        if (rank > 0 && exclusive) {
            long landing = in == out ? s.temporary(bytes) : out;
            sum = s.temporary(bytes);
            s.receive(team, rank - 1, landing, bytes);
            s.await();
            s.reduce(landing, in, sum, last ? 0 : bytes);
            s.copy(landing, out, bytes);
        } else if (rank > 0) {
            Stages.receiveAndReduce(s, team, rank - 1, in, out, bytes);
            sum = out;
        }
        if (!last) {
            s.send(team, rank + 1, sum, bytes);
        }
        if (!exclusive) {
            s.copy(sum, out, bytes);
        }
    }
}
