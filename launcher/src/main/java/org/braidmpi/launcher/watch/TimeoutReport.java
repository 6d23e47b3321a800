package org.braidmpi.launcher.watch;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.braidmpi.rte.bootstrap.ReportTopic;
import org.braidmpi.rte.report.RankList;
import org.braidmpi.rte.report.Snapshot;
import org.braidmpi.rte.report.WaitGraph;
import org.braidmpi.rte.report.WaitReport;

/** What the ranks were doing at the time limit: who waits for whom, and then their stacks. */
final class TimeoutReport {
    private static final int MOST_STACKS = 12;

    private TimeoutReport() {}

    /** Lines that each start with a line break and an indent. */
    static String of(List<JobView.Answer> answers) {
        Map<Integer, WaitReport> waitReports = new HashMap<>();
        Map<ReportTopic, Set<Integer>> absent = new EnumMap<>(ReportTopic.class);
        Map<String, Set<Integer>> stacks = new LinkedHashMap<>();
        for (int rank = 0; rank < answers.size(); rank++) {
            Snapshot snapshot = answers.get(rank).snapshot();
            if (snapshot == null) {
                absent.computeIfAbsent(answers.get(rank).topic(), topic -> new TreeSet<>())
                        .add(rank);
                continue;
            }
            waitReports.put(rank, snapshot.waitReport());
            for (String stack : snapshot.stacks()) {
                stacks.computeIfAbsent(stack, text -> new TreeSet<>()).add(rank);
            }
        }
        StringBuilder text = new StringBuilder(WaitGraph.of(waitReports));
        absent.forEach((topic, ranks) -> text.append("\n  ").append(explain(topic, ranks)));
        // The odd one out is the likeliest cause.
        stacks.entrySet().stream()
                .sorted(Comparator.comparing(stack -> stack.getValue().size()))
                .limit(MOST_STACKS)
                .forEach(stack -> text.append("\n  " + RankList.of(stack.getValue()) + ", " + stack.getKey()));
        if (stacks.size() > MOST_STACKS) {
            text.append("\n  and ").append(stacks.size() - MOST_STACKS).append(" more stacks");
        }
        return text.toString();
    }

    private static String explain(ReportTopic topic, Set<Integer> ranks) {
        return switch (topic) {
            case BEFORE_INIT -> WaitGraph.subject(ranks, "has", "have") + " not called Init";
            case IN_INIT -> WaitGraph.subject(ranks, "is", "are") + " in Init, which waits for every rank";
            case GONE -> WaitGraph.subject(ranks, "has", "have") + " exited";
            default -> RankList.of(ranks) + " did not answer: stopped by a signal or a debugger, or collecting garbage";
        };
    }
}
