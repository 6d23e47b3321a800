package org.braidmpi.bench.tune;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.bench.driver.Contenders;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Subject;
import org.jspecify.annotations.Nullable;

/**
 * A setting that is worth measuring, the values to try, and where they matter.
 *
 * @param measure for a cut-over, a cell's size as the setting counts it; null for a setting whose value is a choice
 */
public record Tunable(
        String setting,
        List<String> values,
        List<String> operations,
        List<Integer> sizes,
        @Nullable ToLongFunction<Subject> measure) {
    private static final int K = 1 << 10;
    private static final int M = 1 << 20;

    /** A change must save this share of the time, or it may be noise. */
    private static final double LEAST_GAIN = 0.05;

    /** A value, and the time with it over that without. */
    public record Advice(long value, double ratio) {}

    public static List<Tunable> all() {
        List<Integer> sweep = List.of(K, 4 * K, 16 * K, 64 * K, 256 * K, M, 4 * M);
        List<String> pair = List.of("pingpong", "stream");
        return List.of(
                new Tunable(
                        "btl_sm_chunk_size",
                        List.of("8k", "16k", "32k", "64k", "128k"),
                        pair,
                        List.of(64 * K, M),
                        null),
                // Never lower: programs rely on sends of up to 64 KiB not waiting for their receives.
                new Tunable("pml_eager_limit", List.of("128k", "256k"), pair, List.of(128 * K, 256 * K), null),
                new Tunable(
                        "coll_segment_size",
                        List.of("64k", "256k", "1m"),
                        List.of("bcast", "reduce"),
                        List.of(4 * M),
                        null),
                cutOver("bcast", sweep, cell -> cell.size() / cell.ranks()),
                cutOver("reduce", sweep, Subject::size),
                cutOver("allreduce", sweep, Subject::size),
                cutOver("allgather", sweep.subList(0, 6), cell -> (long) cell.size() * cell.ranks()));
    }

    /** The limit at its two ends forces the algorithm for large data, and then that for small, on every size. */
    private static Tunable cutOver(String operation, List<Integer> sizes, ToLongFunction<Subject> measure) {
        return new Tunable("coll_" + operation + "_limit", List.of("0", "1024g"), List.of(operation), sizes, measure);
    }

    /** The options of mpirun that give the setting this value. */
    public List<String> options(String value) {
        return List.of("--mca", setting, value);
    }

    /** The options that make a trial use the setting: on one host, the shared segment would bypass the algorithms. */
    public List<String> conditions() {
        return setting.startsWith("coll_") ? List.of("--mca", "coll_shm_ranks", "0") : List.of();
    }

    /** Empty if no value is clearly better than the present one. The cells are in order of size. */
    public Optional<Advice> advise(List<Cell> cells) {
        List<Advice> candidates = new ArrayList<>();
        if (measure == null) {
            for (String value : values) {
                candidates.add(new Advice(bytesOf(value), relativeTime(cells, unused -> value)));
            }
        } else {
            ToLongFunction<Subject> size = measure;
            for (int small = 0; small <= cells.size(); small++) {
                // Sizes below the first are not measured, and the algorithm for small data keeps them.
                long limit = small == 0
                        ? size.applyAsLong(cells.get(0).subject()) / 2
                        : size.applyAsLong(cells.get(small - 1).subject());
                Function<Cell, String> side = cell -> values.get(size.applyAsLong(cell.subject()) <= limit ? 1 : 0);
                candidates.add(new Advice(limit, relativeTime(cells, side)));
            }
        }
        return candidates.stream()
                .filter(advice -> advice.ratio() <= 1 - LEAST_GAIN)
                .min(Comparator.comparingDouble(Advice::ratio));
    }

    /** The geometric mean over the cells. It is infinite if a value failed. */
    private double relativeTime(List<Cell> cells, Function<Cell, String> valueFor) {
        double sum = 0;
        for (Cell cell : cells) {
            String name = Contenders.nameOf(options(valueFor.apply(cell)));
            sum -= Math.log(cell.series().stream()
                    .filter(series -> series.name().equals(name))
                    .flatMap(series -> cell.matchWith(series).stream())
                    .mapToDouble(Cell.Match::ratio)
                    .findFirst()
                    .orElse(0));
        }
        return Math.exp(sum / cells.size());
    }

    private long bytesOf(String value) {
        return Setting.bytes(setting, value, 0, Long.MAX_VALUE, "").parse(value);
    }
}
