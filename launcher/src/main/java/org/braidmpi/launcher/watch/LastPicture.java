package org.braidmpi.launcher.watch;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.braidmpi.core.bootstrap.Topic;
import org.braidmpi.runtime.diagnosis.Account;
import org.braidmpi.runtime.diagnosis.Picture;
import org.braidmpi.runtime.diagnosis.RankList;
import org.braidmpi.runtime.diagnosis.Snapshot;

/** What the ranks were doing at the time limit: the picture of a deadlock report, and then their stacks. */
final class LastPicture {
    private static final int MOST_STACKS = 12;

    private LastPicture() {}

    /** Lines that each start with a line break and an indent. */
    static String of(List<JobView.Answer> answers) {
        Map<Integer, Account> accounts = new HashMap<>();
        Map<Topic, Set<Integer>> absent = new EnumMap<>(Topic.class);
        Map<String, Set<Integer>> stacks = new LinkedHashMap<>();
        for (int rank = 0; rank < answers.size(); rank++) {
            Snapshot snapshot = answers.get(rank).snapshot();
            if (snapshot == null) {
                absent.computeIfAbsent(answers.get(rank).topic(), topic -> new TreeSet<>())
                        .add(rank);
                continue;
            }
            accounts.put(rank, snapshot.account());
            for (String stack : snapshot.stacks()) {
                stacks.computeIfAbsent(stack, text -> new TreeSet<>()).add(rank);
            }
        }
        StringBuilder text = new StringBuilder(Picture.of(accounts));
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

    private static String explain(Topic topic, Set<Integer> ranks) {
        return switch (topic) {
            case BEFORE_INIT -> Picture.subject(ranks, "has", "have") + " not called Init";
            case IN_INIT -> Picture.subject(ranks, "is", "are") + " in Init, which waits for every rank";
            case GONE -> Picture.subject(ranks, "has", "have") + " exited";
            default -> RankList.of(ranks) + " did not answer: stopped by a signal or a debugger, or collecting garbage";
        };
    }
}
