package org.braidmpi.launcher.watch;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;
import org.braidmpi.rte.report.RankList;
import org.braidmpi.rte.report.RankStats;

/** Adds up the ranks' statistics, and prints them. */
final class StatsReport {
    private static final int MOST_RANKS = 16;
    private static final int MOST_PEERS = 3;
    private static final String CALL_ROW = "\n  %-18s %9s %7s %7s %7s %7s %7s %7s";

    private final Map<String, RankStats.Calls> calls = new TreeMap<>();
    private final Map<Integer, Share> ranks = new TreeMap<>();

    private record Share(long nanos, long inMpi, Map<Integer, Long> waits) {
        double fraction() {
            return (double) inMpi / Math.max(1, nanos);
        }
    }

    synchronized void add(int rank, byte[] body) {
        RankStats stats = RankStats.decode(body);
        stats.calls()
                .forEach((name, more) -> calls.computeIfAbsent(name, key -> new RankStats.Calls())
                        .add(more));
        ranks.put(rank, new Share(stats.nanos(), stats.nanosInMpi(), stats.waits()));
    }

    synchronized String text(int size) {
        if (ranks.isEmpty()) {
            return "there are no statistics, as no rank completed MPI.Finalize";
        }
        long longest = ranks.values().stream().mapToLong(Share::nanos).max().orElse(0);
        StringBuilder text =
                new StringBuilder("statistics of " + RankList.of(ranks.keySet()) + ", over " + Units.time(longest));
        if (ranks.size() < size) {
            text.append("; the others did not complete MPI.Finalize");
        }
        text.append(CALL_ROW.formatted("call", "calls", "bytes", "time", "median", "90%", "99%", "max"));
        calls.entrySet().stream()
                .sorted(Comparator.comparing(call -> -call.getValue().nanos()))
                .forEach(call -> text.append(row(call.getKey(), call.getValue())));
        text.append("\n\n  rank        in MPI  waited for");
        appendRanks(text);
        Map<Integer, Long> awaited = new TreeMap<>();
        ranks.values().forEach(share -> share.waits.forEach((peer, nanos) -> awaited.merge(peer, nanos, Long::sum)));
        return awaited.isEmpty() ? text.toString() : text + "\n  most waited for: " + largest(awaited);
    }

    private static String row(String name, RankStats.Calls of) {
        Histogram times = of.times();
        return CALL_ROW.formatted(
                name,
                Long.toString(times.getTotalCount()),
                of.bytes() == 0 ? "-" : Units.count((double) of.bytes()),
                Units.time(of.nanos()),
                Units.time(times.getValueAtPercentile(50)),
                Units.time(times.getValueAtPercentile(90)),
                Units.time(times.getValueAtPercentile(99)),
                Units.time(times.getMaxValue()));
    }

    /** Of many ranks, those with the least time in MPI, which hold up the others, and those with the most. */
    private void appendRanks(StringBuilder text) {
        List<Map.Entry<Integer, Share>> shown = new ArrayList<>(ranks.entrySet());
        if (shown.size() > MOST_RANKS) {
            shown.sort(Comparator.comparing(rank -> rank.getValue().fraction()));
            shown.subList(MOST_RANKS / 2, shown.size() - MOST_RANKS / 2).clear();
        }
        for (int i = 0; i < shown.size(); i++) {
            if (i == MOST_RANKS / 2 && ranks.size() > MOST_RANKS) {
                text.append("\n  (").append(ranks.size() - MOST_RANKS).append(" more lie between these)");
            }
            Share share = shown.get(i).getValue();
            String row = String.format(
                    Locale.ROOT,
                    "\n  %4d  %7s %3.0f%%  %s",
                    shown.get(i).getKey(),
                    Units.time(share.inMpi),
                    100 * share.fraction(),
                    largest(share.waits));
            text.append(row.stripTrailing());
        }
    }

    private static String largest(Map<Integer, Long> waits) {
        return waits.entrySet().stream()
                .sorted(Comparator.comparing(wait -> -wait.getValue()))
                .limit(MOST_PEERS)
                .map(wait -> (wait.getKey() == RankStats.ANY_RANK ? "any rank" : "rank " + wait.getKey()) + " ("
                        + Units.time(wait.getValue()) + ")")
                .collect(Collectors.joining(", "));
    }
}
