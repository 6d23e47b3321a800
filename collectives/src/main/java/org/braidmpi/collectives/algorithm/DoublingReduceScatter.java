package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.schedule.Schedule;

/** For little data: an allReduce of the whole in log P rounds, of which each rank keeps its share. */
final class DoublingReduceScatter {
    private DoublingReduceScatter() {}

    static void build(Schedule s, AlgorithmTable table, Call call) {
        Blocks shares = call.shares();
        int rank = call.team().rank();
        long bytes = shares.totalBytes();
        long in = call.input().place(0);
        long sum = s.temporary(bytes);
        if (AlgorithmTable.reducesInTwoLevels(call)) {
            TwoLevelAllReduce.append(s, table, call.teams().levels(), call.reduction(), in, sum, bytes);
        } else {
            DoublingAllReduce.append(s, call.team(), in, sum, bytes);
        }
        s.copy(sum + shares.start(rank), Place.RECEIVE, shares.bytes(rank));
    }
}
