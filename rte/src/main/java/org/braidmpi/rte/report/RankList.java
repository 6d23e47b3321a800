package org.braidmpi.rte.report;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;

/** Writes ranks compactly: "rank 3", or "ranks 0-3, 7". */
public final class RankList {
    private static final int MOST_RANGES = 12;

    private RankList() {}

    public static String of(Collection<Integer> ranks) {
        List<Integer> sorted = new ArrayList<>(new TreeSet<>(ranks));
        List<String> ranges = new ArrayList<>();
        for (int first = 0, next = 0; first < sorted.size(); first = next) {
            if (ranges.size() == MOST_RANGES) {
                ranges.add("and " + (sorted.size() - first) + " more");
                break;
            }
            do {
                next++;
            } while (next < sorted.size() && sorted.get(next) - sorted.get(first) == next - first);
            ranges.add(next - first == 1 ? "" + sorted.get(first) : sorted.get(first) + "-" + sorted.get(next - 1));
        }
        return (sorted.size() == 1 ? "rank " : "ranks ") + String.join(", ", ranges);
    }
}
