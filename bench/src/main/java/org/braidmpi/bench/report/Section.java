package org.braidmpi.bench.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Results;
import org.braidmpi.bench.results.Subject;
import org.jspecify.annotations.Nullable;

/**
 * The cells that were measured alike.
 *
 * @param row null for cells that are not from the performance table
 */
record Section(@Nullable Row row, Subject sample, List<Cell> cells) {
    static List<Section> of(Results results) {
        Map<String, Section> sections = new LinkedHashMap<>();
        for (Cell cell : results.cells()) {
            Subject subject = cell.subject();
            Row row = Stream.of(Row.values())
                    .filter(known -> known.toString().equals(subject.row()))
                    .findFirst()
                    .orElse(null);
            String key = subject.row() + Units.setting(subject);
            sections.computeIfAbsent(key, unused -> new Section(row, subject, new ArrayList<>()))
                    .cells()
                    .add(cell);
        }
        return List.copyOf(sections.values());
    }

    boolean variesData() {
        return row == null || row.compareTo(Row.CROWDED) <= 0;
    }

    /** Whether it has many operations, which are best shown as ratios. */
    boolean isGrid() {
        return row == null || row.compareTo(Row.EARLY) <= 0;
    }

    String title() {
        if (row == null) {
            return Units.setting(sample);
        }
        if (row == Row.FLOOR) {
            return row.title() + (sample.transport().equals("tcp") ? ", TCP" : ", shared memory");
        }
        return variesData() ? row.title() + ", " + sample.data() + " data" : row.title();
    }

    List<Double> ratios() {
        return row == null ? Row.SHM.ratios(cells) : row.ratios(cells);
    }
}
