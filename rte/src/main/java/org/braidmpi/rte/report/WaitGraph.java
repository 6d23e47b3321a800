package org.braidmpi.rte.report;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Who waits for whom, with like ranks grouped, and then the likely causes. */
public final class WaitGraph {
    /** The place of a rank that is in no call of MPI. */
    public static final String OWN_CODE = "its own code";

    private static final int MOST_LINES_A_PLACE = 4;
    private static final int MOST_HINTS = 6;

    private WaitGraph() {}

    /** Lines that each start with a line break and an indent. */
    public static String of(Map<Integer, WaitReport> waitReports) {
        Map<String, Map<String, Set<Integer>>> places = new LinkedHashMap<>();
        Set<String> hints = new LinkedHashSet<>(mismatches(waitReports));
        new TreeMap<>(waitReports).forEach((rank, waitReport) -> {
            hints.addAll(waitReport.hints());
            for (WaitReport.Stop stop : waitReport.stops()) {
                places.computeIfAbsent(stop.place(), place -> new LinkedHashMap<>())
                        .computeIfAbsent(stop.awaited(), what -> new TreeSet<>())
                        .add(rank);
            }
        });
        StringBuilder text = new StringBuilder();
        places.forEach((place, waits) -> {
            Set<Integer> here = new TreeSet<>();
            waits.values().forEach(here::addAll);
            text.append("\n  ")
                    .append(subject(here, "is", "are"))
                    .append(" in ")
                    .append(here.size() > 1 ? place.replace(OWN_CODE, "their own code") : place);
            List<String> lines = waits.entrySet().stream()
                    .filter(wait -> !wait.getKey().isEmpty())
                    .map(wait -> subject(wait.getValue(), "waits", "wait") + " for " + wait.getKey())
                    .toList();
            append(text, "\n    ", lines, MOST_LINES_A_PLACE);
        });
        append(text, "\n  ", new ArrayList<>(hints), MOST_HINTS);
        return text.toString();
    }

    /** "rank 3 is", or "ranks 0-2 are". */
    public static String subject(Set<Integer> ranks, String singular, String plural) {
        return RankList.of(ranks) + " " + (ranks.size() == 1 ? singular : plural);
    }

    private static void append(StringBuilder text, String indent, List<String> lines, int most) {
        lines.stream().limit(most).forEach(line -> text.append(indent).append(line));
        if (lines.size() > most) {
            text.append(indent).append("and ").append(lines.size() - most).append(" more like these");
        }
    }

    /** Ranks that all only wait have sent each other nothing by which to notice that their calls differ. */
    private static Set<String> mismatches(Map<Integer, WaitReport> waitReports) {
        Map<String, Map.Entry<Integer, String>> firstCallers = new HashMap<>();
        Map<String, String> found = new LinkedHashMap<>();
        new TreeMap<>(waitReports).forEach((rank, waitReport) -> {
            for (WaitReport.Stop stop : waitReport.stops()) {
                Map.Entry<Integer, String> first =
                        firstCallers.putIfAbsent(stop.turn(), Map.entry(rank, stop.collective()));
                if (first != null && !first.getValue().equals(stop.collective())) {
                    found.putIfAbsent(stop.turn(), mismatch(first.getKey(), first.getValue(), rank, stop.collective()));
                }
            }
        });
        return new LinkedHashSet<>(found.values());
    }

    public static String mismatch(int rank, String call, int otherRank, String otherCall) {
        return "mismatched collectives: rank " + rank + " called " + call + " where rank " + otherRank + " called "
                + otherCall;
    }
}
