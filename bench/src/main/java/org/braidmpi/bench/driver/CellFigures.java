package org.braidmpi.bench.driver;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Series;
import org.braidmpi.bench.results.Subject;

/** Collects one cell's figures, round by round. */
final class CellFigures {
    private final Map<String, Series> series = new LinkedHashMap<>();
    private final Map<String, String> failures = new LinkedHashMap<>();

    void add(Contender contender, double value) {
        series.computeIfAbsent(contender.name(), name -> new Series(name, new ArrayList<>(), new TreeMap<>()))
                .values()
                .add(value);
    }

    void detail(Contender contender, Map<String, Double> details) {
        Series own = series.get(contender.name());
        if (own != null) {
            details.forEach((name, value) -> {
                if (!name.equals("value")) {
                    own.details().put(name, value);
                }
            });
        }
    }

    /** The figures of a contender that failed are void. */
    void fail(Contender contender, String reason) {
        series.remove(contender.name());
        failures.put(contender.name(), reason);
    }

    boolean hasFailed(Contender contender) {
        return failures.containsKey(contender.name());
    }

    /**
     * Whether a peer is so far behind another that more rounds would not make it the best. One round must show more
     * than a change in the machine's speed could explain.
     */
    boolean isHopeless(Contender peer, List<Contender> peers) {
        List<Double> own = valuesOf(peer);
        double factor = own.size() == 1 ? 4 : 1.5;
        return !own.isEmpty()
                && peers.stream()
                        .map(this::valuesOf)
                        .anyMatch(other -> other.size() >= own.size()
                                && IntStream.range(0, own.size()).allMatch(i -> own.get(i) > factor * other.get(i)));
    }

    List<Double> valuesOf(Contender contender) {
        Series own = series.get(contender.name());
        return own == null ? List.of() : own.values();
    }

    Cell cell(Subject subject, String unit) {
        return new Cell(subject, unit, List.copyOf(series.values()), failures);
    }
}
