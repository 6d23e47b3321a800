package org.braidmpi.bench.results;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One contender's figures in one cell.
 *
 * @param values one for each round that it took part in; less is better
 * @param details such as {@code p50}, {@code p99}, {@code samples} and {@code allocated}
 */
public record Series(String name, List<Double> values, Map<String, Double> details) {
    /** The contender that the others are compared with. */
    public static final String BRAID = "braid";

    /** Java with no library: the floor. */
    public static final String BARE = "bare";

    /** Of an even number, the greater of the middle two. */
    public double median() {
        return values.stream().sorted().toList().get(values.size() / 2);
    }

    /** Null if there were too few samples for it to mean anything. */
    public @Nullable Double percentile(String name) {
        double needed = switch (name) {
            case "p99" -> 100;
            case "p999" -> 1000;
            default -> 3;
        };
        return details.getOrDefault("samples", 0.0) >= needed ? details.get(name) : null;
    }
}
