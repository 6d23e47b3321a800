package org.braidmpi.collectives.algorithm;

import org.braidmpi.base.CollectiveKind;
import org.braidmpi.collectives.call.Blocks;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.call.Teams;
import org.braidmpi.collectives.schedule.Schedule;

/**
 * The collectives of an intercommunicator that are more than direct messages. Rank 0 speaks for its group: it collects
 * what the group gives and hands out what it gets.
 */
final class BetweenGroups {
    private BetweenGroups() {}

    static void barrier(Schedule s, Teams teams) {
        TreeBarrier.arrive(s, teams.all());
        if (teams.all().rank() == 0) {
            s.signal(teams.others(), 0);
            s.expectSignal(teams.others(), 0);
        }
        TreeBarrier.release(s, teams.all());
    }

    static void bcast(Schedule s, AlgorithmTable table, Call call) {
        long bytes = call.agreedBytes();
        if (call.isRoot()) {
            s.send(call.teams().others(), 0, Place.RECEIVE, bytes);
            return;
        }
        if (call.team().rank() == 0) {
            s.receive(call.teams().others(), call.root(), Place.RECEIVE, bytes);
            s.await();
        }
        handOut(s, table, call.teams(), Place.RECEIVE, bytes);
    }

    /** One segment, which starts {@code at} so many bytes, of a reduce, an allReduce or a reduceScatter. */
    static void reduce(Schedule s, AlgorithmTable table, Call call, long at, long bytes) {
        Team team = call.team();
        Team others = call.teams().others();
        if (call.isRoot()) {
            s.receive(others, 0, Place.RECEIVE + at, bytes);
            return;
        }
        boolean speaks = team.rank() == 0;
        long sum = speaks ? s.temporary(bytes) : Place.NOWHERE;
        Stages.reduce(s, table, team, 0, call.reduction(), Place.SEND + at, sum, bytes);
        if (speaks) {
            s.send(others, call.root(), sum, bytes);
        }
        if (call.kind() == CollectiveKind.REDUCE) {
            return;
        }
        boolean whole = call.kind() == CollectiveKind.ALL_REDUCE;
        long result = whole ? Place.RECEIVE + at : s.temporary(speaks ? bytes : 0);
        if (speaks) {
            s.receive(others, 0, result, bytes);
            s.await();
        }
        if (whole) {
            handOut(s, table, call.teams(), result, bytes);
        } else {
            scatter(s, call, result, at, bytes);
        }
    }

    private static void handOut(Schedule s, AlgorithmTable table, Teams teams, long place, long bytes) {
        if (teams.hasLevels()) {
            TwoLevelBcast.append(s, table, teams.levels(), 0, place, bytes);
        } else {
            Stages.bcast(s, table, teams.all(), 0, place, bytes);
        }
    }

    private static void scatter(Schedule s, Call call, long segment, long at, long bytes) {
        Team team = call.team();
        Blocks shares = call.shares();
        int last = team.rank() == 0 ? team.size() - 1 : team.rank();
        for (int rank = team.rank(); rank <= last; rank++) {
            long first = Math.max(at, shares.start(rank));
            long length = Math.min(at + bytes, shares.start(rank + 1)) - first;
            long target = Place.RECEIVE + first - shares.start(rank);
            if (team.rank() != 0) {
                s.receive(team, 0, target, length);
            } else if (rank != 0) {
                s.send(team, rank, segment + first - at, length);
            } else {
                s.copy(segment + first - at, target, length);
            }
        }
    }
}
