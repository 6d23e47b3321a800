package org.braidmpi.bench.report;

import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Results;

/** The performance table, as a summary and a table of cells for each row. */
public final class Markdown {
    private Markdown() {}

    public static String of(Results results) {
        StringBuilder text = new StringBuilder("# Performance\n\n");
        results.context().forEach((name, value) -> text.append("- " + name + ": " + value + "\n"));
        text.append('\n').append(summary(results));
        for (Section section : Section.of(results)) {
            text.append("\n## ").append(section.title()).append("\n\n");
            text.append(line(Ratios.COLUMNS)).append("|---|--:|--:|--:|--:|--:|--:|--:|--:|---|\n");
            section.cells().forEach(cell -> text.append(line(Ratios.fields(cell))));
            if (section.row() == Row.FLOOR) {
                text.append('\n');
                section.cells()
                        .forEach(cell -> text.append("- " + Units.size(cell.subject()) + ": " + medians(cell) + "\n"));
            }
            for (Cell cell : section.cells()) {
                cell.failures()
                        .forEach((name, reason) -> text.append("\n" + name + " failed in "
                                + cell.subject().operation() + " " + Units.size(cell.subject()) + ": "
                                + reason.lines().findFirst().orElse("") + ".\n"));
            }
        }
        return text.toString();
    }

    /** A line for each section that has ratios. */
    public static String summary(Results results) {
        StringBuilder lines = new StringBuilder();
        for (Section section : Section.of(results)) {
            List<Double> ratios = section.ratios();
            Row row = section.row();
            if (row != null && !ratios.isEmpty()) {
                boolean whole =
                        section.cells().stream().allMatch(cell -> cell.braid().isPresent());
                lines.append(line(List.of(
                        section.title(),
                        row.divisor(),
                        String.valueOf(ratios.size()),
                        Units.ratio(Ratios.geometricMean(ratios)),
                        Units.ratio(Collections.max(ratios)),
                        row.target(),
                        row.target().isEmpty() ? "" : whole && row.isMetBy(ratios) ? "yes" : "no")));
            }
        }
        return lines.isEmpty()
                ? ""
                : line(List.of("Setting", "Braid's time over", "Cells", "Geometric mean", "Worst", "Target", "Met"))
                        + "|---|---|--:|--:|--:|---|---|\n" + lines;
    }

    private static String medians(Cell cell) {
        return cell.series().stream()
                .map(series -> series.name() + " " + Units.value(series.median(), cell.unit()))
                .collect(Collectors.joining(", "));
    }

    private static String line(List<String> fields) {
        return "| " + String.join(" | ", fields) + " |\n";
    }
}
