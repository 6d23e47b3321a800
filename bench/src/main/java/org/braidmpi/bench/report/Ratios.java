package org.braidmpi.bench.report;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Series;

/** Braid beside its hardest rival, a line a cell, and the geometric mean of each setting. */
public final class Ratios implements Report {
    static final List<String> COLUMNS =
            List.of("operation", "size", "Braid", "rival", "ratio", "range", "p99", "rival p99", "B/op", "best rival");
    private static final String FORM = "%-15s%8s%10s%10s%7s%12s%10s%10s%8s  %s%n";

    private final PrintStream out;
    private final boolean everyRival;
    private final List<Double> ratios = new ArrayList<>();
    private String heading = "";

    public Ratios(PrintStream out, boolean everyRival) {
        this.out = out;
        this.everyRival = everyRival;
    }

    @Override
    public void add(Cell cell) {
        String setting = (cell.subject().row() + " (" + Units.setting(cell.subject()) + ")").strip();
        if (!setting.equals(heading)) {
            end();
            heading = setting;
            out.printf("%n# %s%n", setting);
            out.printf(FORM, COLUMNS.toArray());
        }
        out.printf(FORM, fields(cell).toArray());
        if (cell.unit().equals(Cell.NANOS)) {
            cell.hardestMatch().ifPresent(match -> ratios.add(match.ratio()));
        }
        if (everyRival) {
            for (Series series : cell.series()) {
                List<String> values = series.values().stream()
                        .map(value -> Units.value(value, cell.unit()))
                        .toList();
                out.printf("    %-16s %s%n", series.name(), String.join(", ", values));
            }
        }
    }

    @Override
    public void end() {
        if (ratios.size() > 1) {
            out.printf(
                    "# geometric mean %s, worst %s%n",
                    Units.ratio(geometricMean(ratios)), Units.ratio(Collections.max(ratios)));
        }
        ratios.clear();
    }

    static double geometricMean(List<Double> values) {
        return Math.exp(values.stream().mapToDouble(Math::log).average().orElse(0));
    }

    /** One for each of {@link #COLUMNS}. */
    static List<String> fields(Cell cell) {
        Optional<Cell.Match> match = cell.hardestMatch();
        String unit = cell.unit();
        return List.of(
                cell.subject().operation(),
                Units.size(cell.subject()),
                cell.figure().map(value -> Units.value(value, unit)).orElse("failed"),
                match.map(one -> Units.value(one.rivalValue(), unit)).orElse("-"),
                match.map(one -> Units.ratio(one.ratio())).orElse("-"),
                match.map(one -> Units.ratio(one.least()) + "-" + Units.ratio(one.greatest()))
                        .orElse("-"),
                Units.value(cell.braid().map(braid -> braid.percentile("p99")).orElse(null), unit),
                Units.value(match.map(one -> one.rival().percentile("p99")).orElse(null), unit),
                cell.braid()
                        .map(braid -> braid.details().get("allocated"))
                        .map(bytes -> String.valueOf(Math.round(bytes)))
                        .orElse("-"),
                match.map(one -> one.rival().name()).orElse("-"));
    }
}
