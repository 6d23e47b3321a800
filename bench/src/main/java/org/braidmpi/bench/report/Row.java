package org.braidmpi.bench.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Series;

/** The rows of the performance table, and their targets. */
public enum Row {
    SHM("2 ranks, shared memory", 0.85, 1.1),
    TCP("2 ranks, TCP", 0.85, 1.1),
    BUFFERS("2 ranks, newXxxBuffer, 1 MiB and up", 0, 0.6),
    CROWDED("8 ranks on 2 cores, collectives", 0.6, 0),
    PATTERNS("Application patterns, shared memory", 0.7, 1.0),
    PATTERNS_TCP("Application patterns, TCP", 0.65, 1.0),
    EARLY("6 ranks on 2 cores, patterns, first five seconds", 1.0, 0),
    FRESH("First 100,000 steps of a halo loop", 0, 4),
    SENDS("Streams of blocking sends", 0, 1.1),
    TAIL("p99 of a ping-pong and a barrier", 0, 1.2),
    FLOOR("Ping-pong beside bare Java", 0, 0),
    STARTUP("Start-up of 4 ranks", 0, 1.4),
    SOURCE("Start-up from a source file", 0, 1.2),
    FIRST("First 10,000 allReduces", 0, 10),
    MATCHING("Matching among 10,000", 0, 2),
    SOLVERS("Stencil and conjugate gradients", 0, 1.1),
    FOOTPRINT("Memory and idle CPU of a rank", 0, 0);

    private final String title;
    private final double meanLimit;
    private final double worstLimit;

    /** A limit of 0 is none. */
    Row(String title, double meanLimit, double worstLimit) {
        this.title = title;
        this.meanLimit = meanLimit;
        this.worstLimit = worstLimit;
    }

    public String title() {
        return title;
    }

    /** What Braid's time is divided by. */
    String divisor() {
        return switch (this) {
            case FIRST -> "its warm time";
            case MATCHING -> "its time among 10";
            case STARTUP -> "Open MPI 4";
            case SOURCE -> "its class file";
            case FLOOR -> "bare Java";
            default -> "best peer";
        };
    }

    /** The ratios that the target speaks of. */
    List<Double> ratios(List<Cell> cells) {
        List<Double> ratios = new ArrayList<>();
        switch (this) {
            case FIRST -> firstOverWarm(cells).ifPresent(ratios::add);
            case MATCHING -> {
                deepOverShallow(cells, "posted").ifPresent(ratios::add);
                deepOverShallow(cells, "unexpected").ifPresent(ratios::add);
            }
            case FOOTPRINT -> {}
            default -> {
                for (Cell cell : cells) {
                    Cell compared = this == STARTUP
                            ? against("ompi4", cell)
                            : this == FLOOR ? against(Series.BARE, cell) : cell;
                    compared.hardestMatch().ifPresent(match -> ratios.add(match.ratio()));
                }
            }
        }
        return ratios;
    }

    String target() {
        String mean = meanLimit > 0 ? "mean ≤ " + meanLimit : "";
        String worst = worstLimit > 0 ? "worst ≤ " + worstLimit : "";
        return mean.isEmpty() || worst.isEmpty() ? mean + worst : mean + ", " + worst;
    }

    boolean isMetBy(List<Double> ratios) {
        return (meanLimit == 0 || Ratios.geometricMean(ratios) <= meanLimit)
                && (worstLimit == 0 || Collections.max(ratios) <= worstLimit);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** With only the contenders whose names start so, and Braid's own variants. */
    private static Cell against(String rival, Cell cell) {
        List<Series> rest = cell.series().stream()
                .filter(series ->
                        series.name().startsWith(rival) || series.name().startsWith(Series.BRAID))
                .toList();
        return new Cell(cell.subject(), cell.unit(), rest, cell.failures());
    }

    private static Optional<Double> firstOverWarm(List<Cell> cells) {
        List<Series> first = braidIn(cells, "first");
        List<Series> warm = braidIn(cells, "warm");
        return first.isEmpty() || warm.isEmpty()
                ? Optional.empty()
                : Optional.of(first.get(0).median() / warm.get(0).median());
    }

    /** Best against best, as the cells were not measured in the same moment. */
    private static Optional<Double> deepOverShallow(List<Cell> cells, String operation) {
        TreeMap<Long, Double> bestByDepth = new TreeMap<>();
        for (Cell cell : cells) {
            for (Series braid : braidIn(List.of(cell), operation)) {
                bestByDepth.merge((long) cell.subject().size(), Collections.min(braid.values()), Math::min);
            }
        }
        return bestByDepth.size() < 2
                ? Optional.empty()
                : Optional.of(bestByDepth.lastEntry().getValue()
                        / bestByDepth.firstEntry().getValue());
    }

    private static List<Series> braidIn(List<Cell> cells, String operation) {
        return cells.stream()
                .filter(cell -> cell.subject().operation().equals(operation))
                .flatMap(cell -> cell.braid().stream())
                .toList();
    }
}
