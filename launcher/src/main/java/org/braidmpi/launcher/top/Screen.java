package org.braidmpi.launcher.top;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.braidmpi.launcher.watch.JobView;
import org.braidmpi.launcher.watch.Units;
import org.braidmpi.rte.report.RankList;

/** Lays a job out for a terminal, or whole for a script. */
final class Screen {
    /** Rank, host and state, and then {@link Row#HEADINGS}; with a host of 7 and a state of 11 it is 80 wide. */
    private static final String CELLS = " %7s %4s %6s %5s %5s %5s %5s %5s %s";

    private static final int NARROW = 80;
    private static final int NARROW_HOST = 7;
    private static final int NARROW_STATE = 11;
    private static final int MOST_STATES = 4;
    private static final String INDENT = "     ";

    private Screen() {}

    /** A line of headings and one for each rank, with nothing cut, and no space inside a column but the last. */
    static List<String> plain(List<Row> rows) {
        int via = rows.stream().mapToInt(row -> via(row).length()).reduce("VIA".length(), Math::max);
        String format = format(widest(rows, Row::host, "HOST"), widest(rows, Row::state, "IN"), true);
        List<String> lines = new ArrayList<>(List.of(heading(format) + " ".repeat(via - 2) + "WHERE"));
        for (Row row : rows) {
            String padding = " ".repeat(via - via(row).length() + 1);
            lines.add(line(format, row) + padding + (row.detail().isEmpty() ? Row.UNKNOWN : row.detail()));
        }
        return lines;
    }

    /** At most {@code height} lines of {@code width}. If the ranks do not fit, the rarest states come first. */
    static List<String> fitted(JobView job, List<Row> rows, int width, int height) {
        Map<String, List<Integer>> states = new TreeMap<>();
        rows.forEach(row ->
                states.computeIfAbsent(row.state(), state -> new ArrayList<>()).add(row.rank()));
        List<String> lines = new ArrayList<>();
        lines.add("job " + job.pid() + ", " + job.size() + (job.size() == 1 ? " rank, " : " ranks, ")
                + Units.time(job.ageNanos()) + ": " + job.command());
        String summary = "%4d %-" + widest(rows, Row::state, "IN") + "s %s";
        states.entrySet().stream()
                .sorted(Comparator.comparing(state -> state.getValue().size()))
                .limit(MOST_STATES)
                .forEach(state -> lines.add(
                        summary.formatted(state.getValue().size(), state.getKey(), RankList.of(state.getValue()))));
        while (lines.size() <= MOST_STATES + 1 && height > 3 * MOST_STATES) {
            lines.add("");
        }
        int spare = Math.max(0, width - NARROW) / 2;
        String format = format(
                Math.min(widest(rows, Row::host, "HOST"), NARROW_HOST + spare),
                NARROW_STATE + Math.min(spare, NARROW_STATE),
                false);
        lines.add(heading(format));
        int room = height - lines.size();
        List<Row> shown = new ArrayList<>(rows);
        if (rows.size() > room) {
            shown.sort(Comparator.comparing(
                    row -> states.getOrDefault(row.state(), List.of()).size()));
            shown = shown.subList(0, Math.max(0, room - 1));
        }
        boolean roomy = 2 * rows.size() <= room;
        for (Row row : shown) {
            lines.add(line(format, row) + (roomy || width < 2 * NARROW - 40 ? "" : "  " + row.detail()));
            if (roomy) {
                // The world is the usual communicator, and its name would push the tag off the line.
                lines.add(INDENT
                        + row.detail()
                                .replace(" on MPI_COMM_WORLD", "")
                                .replace(" on world", "")
                                .replace(" to take part in ", " in "));
            }
        }
        if (shown.size() < rows.size()) {
            lines.add(INDENT + "and " + (rows.size() - shown.size()) + " more; braid top --once lists all");
        }
        return lines.stream().limit(height).map(line -> cut(line, width)).toList();
    }

    private static String via(Row row) {
        return row.cells().get(row.cells().size() - 1);
    }

    private static int widest(List<Row> rows, Function<Row, String> column, String heading) {
        return rows.stream().map(column).mapToInt(String::length).reduce(heading.length(), Math::max);
    }

    private static String format(int host, int state, boolean whole) {
        return "%4s %-" + host + (whole ? "" : "." + host) + "s %-" + state + (whole ? "" : "." + state) + "s" + CELLS;
    }

    private static String heading(String format) {
        return line(format, "RANK", "HOST", "IN", Row.HEADINGS);
    }

    private static String line(String format, Row row) {
        return line(
                format, Integer.toString(row.rank()), row.host(), row.state().replace(' ', '_'), row.cells());
    }

    private static String line(String format, String rank, String host, String state, List<String> cells) {
        return format.formatted(
                Stream.concat(Stream.of(rank, host, state), cells.stream()).toArray());
    }

    /** A command line or a communicator's name may hold what would steer the terminal. */
    private static String cut(String line, int width) {
        String safe = line.replaceAll("\\p{Cc}", " ");
        return safe.length() <= width ? safe : safe.substring(0, width - 1) + "~";
    }
}
