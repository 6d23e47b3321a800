package org.braidmpi.runtime.survival;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.survival.SurvivalMessages.MessageType;

/**
 * The agreements of this rank. Those of a communicator have a count of their own, since its collectives' counts drift
 * apart after an error. One that is over is kept, because its coordinator may die before all have heard the outcome.
 */
final class Agreements {
    /** The last agreement on a freed communicator is kept until so many more have been freed. */
    private static final int KEPT_OF_FREED = 4096;

    private final Rank rank;
    private final Survival survival;
    private final SurvivalMessages messages;
    private final Map<Long, Series> byContext = new HashMap<>();
    private final ArrayDeque<Long> freed = new ArrayDeque<>();

    /** Those of one communicator. */
    private static final class Series {
        final TreeMap<Long, AgreementRun> runs = new TreeMap<>();

        /** The reports for agreements that this rank has not yet joined. */
        final List<Early> early = new ArrayList<>();

        final BitSet dead = new BitSet();
        Group members = Group.EMPTY;
        long next;
    }

    private record Early(int peer, long number, FieldReader report) {}

    Agreements(Rank rank, Survival survival, SurvivalMessages messages) {
        this.rank = rank;
        this.survival = survival;
        this.messages = messages;
    }

    AgreementRun start(Communicator comm, int flag) {
        Series series = byContext.computeIfAbsent(comm.context(), context -> new Series());
        Group members = comm.everyone().local();
        series.members = members;
        series.dead.or(survival.goneAmong(members));
        long finishedBelow = forgetFinished(series);
        long number = series.next++;
        AgreementRun run = new AgreementRun(messages, comm.context(), number, members);
        series.runs.put(number, run);
        BitSet acknowledged = new BitSet();
        survival.failed(comm)
                .peers()
                .limit(comm.acknowledgedDeaths())
                .map(members::rankOf)
                .forEach(acknowledged::set);
        int firstGroup = (comm.local().contains(members.peer(0)) ? comm.local() : comm.remote()).size();
        run.start(
                new Agreement.Members(
                        members.size(), firstGroup, comm.everyone().ownRank(), series.dead),
                new Agreement.Report(flag, acknowledged, series.dead, finishedBelow),
                rank.newContext());
        for (Early early : List.copyOf(series.early)) {
            if (early.number == number && series.early.remove(early) && !series.dead.get(members.rankOf(early.peer))) {
                run.onMessage(early.peer, MessageType.REPORT, early.report);
            }
        }
        return run;
    }

    /** Drops those that every living member is known to have finished. Returns the first that is not over here. */
    private static long forgetFinished(Series series) {
        long firstOpen = series.next;
        long finishedByAll = 0;
        for (Map.Entry<Long, AgreementRun> entry : series.runs.entrySet()) {
            if (entry.getValue().isDone()) {
                finishedByAll = Math.max(finishedByAll, entry.getValue().value().finishedBelow());
            } else {
                firstOpen = Math.min(firstOpen, entry.getKey());
            }
        }
        series.runs.headMap(finishedByAll).clear();
        return firstOpen;
    }

    void onMessage(int peer, MessageType type, long context, FieldReader in) {
        long number = in.longInteger();
        Series series = byContext.computeIfAbsent(context, unknown -> new Series());
        AgreementRun run = series.runs.get(number);
        if (run != null) {
            run.onMessage(peer, type, in);
        } else if (number >= series.next && type == MessageType.REPORT) {
            series.early.add(new Early(peer, number, in));
        }
    }

    void onGone(int peer) {
        for (Series series : List.copyOf(byContext.values())) {
            if (series.members.contains(peer)) {
                series.dead.set(series.members.rankOf(peer));
                List.copyOf(series.runs.values()).forEach(AgreementRun::onDeath);
            }
        }
    }

    void onFreed(long context) {
        if (byContext.containsKey(context)) {
            freed.add(context);
        }
        if (freed.size() > KEPT_OF_FREED) {
            long oldest = freed.remove();
            Series series = byContext.get(oldest);
            if (series != null && series.runs.values().stream().allMatch(AgreementRun::isDone)) {
                byContext.remove(oldest);
            } else {
                freed.add(oldest);
            }
        }
    }
}
