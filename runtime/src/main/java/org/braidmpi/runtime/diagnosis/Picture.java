package org.braidmpi.runtime.diagnosis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.braidmpi.collectives.call.CollectiveTag;

/** Who waits for whom, with like ranks grouped, and then the likely causes. */
public final class Picture {
    /** The place of a rank that is in no call of MPI. */
    static final String OWN_CODE = "its own code";

    private static final int MOST_LINES_A_PLACE = 4;
    private static final int MOST_HINTS = 6;

    private Picture() {}

    /** Lines that each start with a line break and an indent. */
    public static String of(Map<Integer, Account> accounts) {
        Map<String, Map<String, Set<Integer>>> places = new LinkedHashMap<>();
        Set<String> hints = new LinkedHashSet<>(mismatches(accounts));
        new TreeMap<>(accounts).forEach((rank, account) -> {
            hints.addAll(account.hints());
            for (Account.Stop stop : account.stops()) {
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
    private static Set<String> mismatches(Map<Integer, Account> accounts) {
        Map<List<Long>, Map.Entry<Integer, Long>> firstCallers = new HashMap<>();
        Map<List<Long>, String> found = new LinkedHashMap<>();
        new TreeMap<>(accounts).forEach((rank, account) -> {
            for (Account.Stop stop : account.stops()) {
                long tag = stop.collectiveTag();
                List<Long> position = List.of(stop.context(), (long) CollectiveTag.sequence(tag));
                Map.Entry<Integer, Long> first =
                        tag == Account.NO_COLLECTIVE ? null : firstCallers.putIfAbsent(position, Map.entry(rank, tag));
                if (first != null && CollectiveTag.conflict(first.getValue(), tag)) {
                    found.putIfAbsent(position, CollectiveAudit.mismatch(first.getKey(), first.getValue(), rank, tag));
                }
            }
        });
        return new LinkedHashSet<>(found.values());
    }
}
