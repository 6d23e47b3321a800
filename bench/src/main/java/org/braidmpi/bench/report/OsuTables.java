package org.braidmpi.bench.report;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.braidmpi.bench.cases.Benchmark;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Series;
import org.braidmpi.bench.results.Subject;
import org.jspecify.annotations.Nullable;

/** Braid's own figures, in the form of the OSU benchmarks: a table an operation, whose other lines start with #. */
public final class OsuTables implements Report {
    private final PrintStream out;
    private @Nullable Subject heading;

    public OsuTables(PrintStream out) {
        this.out = out;
    }

    @Override
    public void add(Cell cell) {
        cell.braid().ifPresent(braid -> print(cell, braid));
    }

    private void print(Cell cell, Series braid) {
        Subject subject = cell.subject();
        Benchmark benchmark = Benchmark.find(subject.operation()).orElse(null);
        if (benchmark == null) {
            heading = null;
            out.printf("# %s: %s%n", describe(subject.operation()), Units.value(braid.median(), cell.unit()));
            return;
        }
        boolean rates = benchmark.shape() == Benchmark.Shape.BANDWIDTH;
        if (!subject.withSize(0).equals(heading)) {
            heading = subject.withSize(0);
            out.printf("%n# Braid %s Test%n# %s%n", benchmark.title(), Units.setting(subject));
            String first = benchmark.shape() == Benchmark.Shape.DEPTH ? "# Depth" : "# Size";
            line(
                    rates
                            ? List.of(first, "MB/s", "Messages/s", "Alloc (B/op)")
                            : List.of(first, "Latency (us)", "p50 (us)", "p99 (us)", "p99.9 (us)", "Alloc (B/op)"));
        }
        double nanos = braid.median();
        List<String> fields = new ArrayList<>(List.of(String.valueOf(subject.size())));
        if (rates) {
            fields.add(format("%.2f", subject.size() * 1e3 / nanos));
            fields.add(format("%.2f", 1e9 / nanos));
        } else {
            fields.add(format("%.3f", nanos / 1e3));
            for (String name : List.of("p50", "p99", "p999")) {
                Double percentile = braid.percentile(name);
                fields.add(percentile == null ? "-" : format("%.3f", percentile / 1e3));
            }
        }
        fields.add(format("%.1f", braid.details().getOrDefault("allocated", 0.0)));
        line(fields);
    }

    private static String describe(String operation) {
        return switch (operation) {
            case "memory" -> "Resident memory of a fresh rank";
            case "idle" -> "Share of a core that a waiting rank uses";
            default -> operation;
        };
    }

    private void line(List<String> fields) {
        out.printf("%-10s", fields.get(0));
        fields.subList(1, fields.size()).forEach(field -> out.printf("%14s", field));
        out.println();
    }

    private static String format(String form, double value) {
        return String.format(Locale.ROOT, form, value);
    }
}
