package org.braidmpi.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Results;
import org.braidmpi.bench.results.Subject;

/** Writes results as {@code results.md}, a chart for each section, and {@code index.html}, which shows the charts. */
public final class Pages {
    private static final String RATIO_NOTE = "Braid's time over that of its best rival. Below 1, Braid is faster.";

    private Pages() {}

    public static void write(Results results, Path folder) throws IOException {
        Files.createDirectories(folder);
        Files.writeString(folder.resolve("results.md"), Markdown.of(results));
        StringBuilder page =
                new StringBuilder("<!DOCTYPE html>\n<meta charset='utf-8'>\n<title>Braid's performance</title>\n"
                        + "<style>body{font-family:sans-serif;max-width:960px;margin:2em auto}"
                        + "svg{max-width:100%;height:auto;margin:1em 0}</style>\n<h1>Braid's performance</h1>\n<ul>\n");
        results.context().forEach((name, value) -> page.append("<li>" + BarChart.escape(name + ": " + value) + "\n"));
        page.append("</ul>\n<p>Every figure is in <a href='results.md'>results.md</a>.</p>\n");
        for (Map.Entry<String, String> chart : charts(results).entrySet()) {
            Files.writeString(folder.resolve(chart.getKey().replaceAll("[^\\w-]", "_") + ".svg"), chart.getValue());
            page.append(chart.getValue());
        }
        Files.writeString(folder.resolve("index.html"), page);
    }

    private static Map<String, String> charts(Results results) {
        Map<String, String> charts = new LinkedHashMap<>();
        List<Section> sections = Section.of(results);
        BarChart summary = summary(sections);
        if (!summary.isEmpty()) {
            String note = "Geometric mean of Braid's time over that of the best C library. Below 1, Braid is faster.";
            charts.put("summary", summary.draw("Braid beside MPI in C", note));
        }
        for (Section section : sections) {
            boolean compared = section.isGrid() && !section.ratios().isEmpty();
            BarChart chart = section.isGrid() ? operations(section, compared) : contenders(section);
            if (!chart.isEmpty()) {
                Subject sample = section.sample();
                String name = sample.row().isEmpty() ? sample.transport() : sample.row();
                name += section.row() == Row.FLOOR ? "-" + sample.transport() : "";
                charts.put(
                        section.variesData() ? name + "-" + sample.data() : name,
                        chart.draw(section.title(), compared ? RATIO_NOTE : "Time. Lower is faster."));
            }
        }
        return charts;
    }

    private static BarChart summary(List<Section> sections) {
        Map<Row, String> names = Map.of(
                Row.SHM,
                "Shared memory\n2 ranks",
                Row.TCP,
                "TCP\n2 ranks",
                Row.PATTERNS,
                "Patterns\nshared memory",
                Row.PATTERNS_TCP,
                "Patterns\nTCP",
                Row.EARLY,
                "Patterns, first 5 s\n6 ranks on 2 cores",
                Row.FRESH,
                "Fresh halo loop\n100,000 steps",
                Row.CROWDED,
                "Collectives\n8 ranks on 2 cores",
                Row.STARTUP,
                "Start-up\nover Open MPI's");
        BarChart chart = new BarChart(true);
        for (Section section : sections) {
            String name = section.row() == null ? null : names.get(section.row());
            if (name != null && !section.ratios().isEmpty()) {
                String kind = section.isGrid() ? section.sample().data() + " data" : "";
                chart.add(name, kind, Ratios.geometricMean(section.ratios()));
            }
        }
        return chart;
    }

    private static BarChart operations(Section section, boolean compared) {
        BarChart chart = new BarChart(compared);
        for (Cell cell : section.cells()) {
            if (cell.unit().equals(Cell.NANOS)) {
                Optional<Double> value = compared ? cell.hardestMatch().map(Cell.Match::ratio) : cell.figure();
                value.ifPresent(shown -> chart.add(cell.subject().operation(), Units.size(cell.subject()), shown));
            }
        }
        return chart;
    }

    private static BarChart contenders(Section section) {
        BarChart chart = new BarChart(false);
        for (Cell cell : section.cells()) {
            if (cell.unit().equals(Cell.NANOS)) {
                String group = cell.subject().operation() + "\n" + Units.size(cell.subject());
                cell.figure().ifPresent(value -> chart.add(group, "Braid", value));
                cell.hardestMatch().ifPresent(match -> chart.add(group, "best rival", match.rivalValue()));
            }
        }
        return chart;
    }
}
