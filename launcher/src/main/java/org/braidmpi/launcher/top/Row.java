package org.braidmpi.launcher.top;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.braidmpi.launcher.watch.JobView;
import org.braidmpi.launcher.watch.Units;
import org.braidmpi.rte.bootstrap.ReportTopic;
import org.braidmpi.rte.report.Snapshot;
import org.braidmpi.rte.report.WaitReport;

/**
 * One rank's line.
 *
 * @param state the call that it is in, or a word in brackets
 * @param cells from the time in the state to the transports; see {@link #HEADINGS}
 * @param detail where it is, and what it waits for
 */
record Row(int rank, String host, String state, List<String> cells, String detail) {
    static final List<String> HEADINGS =
            List.of("FOR", "CPU%", "CALL/s", "OUT/s", "IN/s", "RECV", "UNEX", "SEND", "VIA");
    static final String UNKNOWN = "-";

    /** Remembers each rank's last snapshot, as rates and the time outside MPI come from differences. */
    static final class Maker {
        private final Map<Integer, Snapshot.Counters> before = new HashMap<>();
        private final Map<Integer, Long> lastCallSeen = new HashMap<>();

        List<Row> rows(JobView view) {
            List<Row> rows = new ArrayList<>();
            for (JobView.Answer answer : view.ranks()) {
                Snapshot snapshot = answer.snapshot();
                rows.add(
                        snapshot == null
                                ? new Row(rows.size(), answer.host(), absence(answer.topic()), unknown(), "")
                                : row(rows.size(), answer.host(), snapshot));
            }
            return rows;
        }

        private static List<String> unknown() {
            return Collections.nCopies(HEADINGS.size(), UNKNOWN);
        }

        private static String absence(ReportTopic topic) {
            return switch (topic) {
                case BEFORE_INIT -> "(starting)";
                case IN_INIT -> "Init";
                case GONE -> "(exited)";
                default -> "(silent)";
            };
        }

        private Row row(int rank, String host, Snapshot snapshot) {
            Snapshot.Counters now = snapshot.counters();
            Snapshot.Counters then = before.put(rank, now);
            Snapshot.Doing doing = snapshot.doing();
            if (then == null || then.calls() != now.calls() || !doing.call().isEmpty()) {
                lastCallSeen.put(rank, now.nanos());
            }
            long outside = now.nanos() - lastCallSeen.getOrDefault(rank, now.nanos());
            List<String> cells = new ArrayList<>();
            cells.add(
                    doing.waitedNanos() != Snapshot.NOT_WAITING
                            ? Units.time(doing.waitedNanos())
                            : outside > 0 ? ">" + Units.time(outside) : UNKNOWN);
            cells.addAll(then == null ? unknown().subList(0, 4) : rates(then, now));
            Snapshot.Messages queues = now.messages();
            IntStream.of(queues.posted(), queues.unexpected(), queues.unanswered())
                    .forEach(length -> cells.add(Units.count(length)));
            cells.add(snapshot.transports().isEmpty() ? UNKNOWN : snapshot.transports());
            String state = !doing.call().isEmpty() ? doing.call() : doing.finalized() ? "(finalized)" : "(computing)";
            String awaited = snapshot.waitReport().stops().stream()
                    .map(WaitReport.Stop::awaited)
                    .filter(what -> !what.isEmpty())
                    .findFirst()
                    .map(what -> " waits for " + what)
                    .orElse("");
            return new Row(rank, host, state, cells, (doing.site() + awaited).strip());
        }

        private static List<String> rates(Snapshot.Counters then, Snapshot.Counters now) {
            double seconds = Math.max(1, now.nanos() - then.nanos()) / 1e9;
            return List.of(
                    Long.toString(Math.round((now.cpuNanos() - then.cpuNanos()) / 1e7 / seconds)),
                    Units.count((now.calls() - then.calls()) / seconds),
                    Units.count((now.messages().bytesSent() - then.messages().bytesSent()) / seconds),
                    Units.count(
                            (now.messages().bytesReceived() - then.messages().bytesReceived()) / seconds));
        }
    }
}
