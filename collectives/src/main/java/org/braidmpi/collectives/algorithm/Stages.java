package org.braidmpi.collectives.algorithm;

import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;
import org.braidmpi.datatype.reduce.Reduction;

/** Parts from which algorithms are put together. Those for a whole team take the algorithm that suits their size. */
final class Stages {
    private Stages() {}

    static void bcast(Schedule s, AlgorithmTable table, Team team, int root, long place, long bytes) {
        if (team.size() == 1) {
            s.await();
        } else if (table.bcast(team.size(), bytes) == Algorithm.BCAST_SCATTER_RING) {
            ScatterRingBcast.append(s, team, root, place, bytes);
        } else {
            BinomialBcast.append(s, team, root, place, bytes, table.segment());
        }
    }

    static void reduce(
            Schedule s, AlgorithmTable table, Team team, int root, Reduction reduction, long in, long out, long bytes) {
        if (table.reduce(team.size(), bytes) == Algorithm.REDUCE_HALVING) {
            HalvingReduce.append(s, team, root, in, out, bytes, reduction.itemBytes());
        } else {
            BinomialReduce.append(s, team, root, reduction.commutes(), in, out, bytes);
        }
    }

    /** As {@link #bcast} among the ranks of this host, in shared memory if the schedule may use that. */
    static void hostBcast(Schedule s, AlgorithmTable table, Team host, int root, long place, long bytes) {
        if (bytes == 0 || !s.hostBcast(root, place, bytes)) {
            bcast(s, table, host, root, place, bytes);
        }
    }

    /** Likewise for {@link #reduce}. */
    static void hostReduce(
            Schedule s, AlgorithmTable table, Team host, int root, Reduction reduction, long in, long out, long bytes) {
        if (!s.hostReduce(root, in, out, bytes)) {
            reduce(s, table, host, root, reduction, in, out, bytes);
        }
    }

    static void allReduce(
            Schedule s, AlgorithmTable table, Team team, Reduction reduction, long in, long out, long bytes) {
        table.allReduce(team.size(), bytes, reduction.commutes())
                .allReduce(s, team, in, out, bytes, reduction.itemBytes());
    }

    /**
     * Receives another member's operand and sets {@code out} to its sum with {@code mine}, the lower rank's first. If
     * it can, the operand lands in {@code out}, which saves a copy. It waits for all open transfers.
     */
    static void receiveAndReduce(Schedule s, Team team, int from, long mine, long out, long bytes) {
        long mark = s.mark();
        long landing = mine == out ? s.temporary(bytes) : out;
        s.receive(team, from, landing, bytes);
        s.releaseTo(mark);
        if (from < team.rank()) {
            s.reduce(landing, mine, out, bytes);
        } else {
            s.reduce(mine, landing, out, bytes);
        }
    }

    /** In a gather of any sort, copies this rank's block to its place among the others. */
    static void placeOwnBlock(Schedule s, Call call) {
        if (!call.inPlace()) {
            int rank = call.team().rank();
            s.copy(
                    Place.SEND,
                    call.receive().place(rank),
                    Math.min(call.send().bytes(0), call.receive().bytes(rank)));
        }
    }
}
