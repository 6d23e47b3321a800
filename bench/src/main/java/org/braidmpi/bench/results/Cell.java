package org.braidmpi.bench.results;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All contenders' figures for one subject. Round i of every series was measured at about the same time.
 *
 * @param unit {@link #NANOS}, {@link #BYTES} or {@link #PERCENT}
 * @param failures why a contender has no figures, by its name
 */
public record Cell(Subject subject, String unit, List<Series> series, Map<String, String> failures) {
    public static final String NANOS = "ns";
    public static final String BYTES = "bytes";
    public static final String PERCENT = "percent";

    /** Braid and a rival in the round whose ratio is the median, and the least and greatest ratio of any round. */
    public record Match(Series rival, double braidValue, double rivalValue, double least, double greatest) {
        public double ratio() {
            return braidValue / rivalValue;
        }
    }

    public Optional<Series> braid() {
        return series.stream().filter(one -> one.name().equals(Series.BRAID)).findFirst();
    }

    /** The match with the rival against which Braid does worst, of those that ran as many rounds as any. */
    public Optional<Match> hardestMatch() {
        List<Series> rivals =
                series.stream().filter(one -> !one.name().equals(Series.BRAID)).toList();
        int rounds = rivals.stream().mapToInt(one -> one.values().size()).max().orElse(0);
        return rivals.stream()
                .filter(rival -> rival.values().size() == rounds)
                .flatMap(rival -> matchWith(rival).stream())
                .max(Comparator.comparingDouble(Match::ratio));
    }

    /** Only figures of the same round are divided, since a machine's speed drifts. */
    public Optional<Match> matchWith(Series rival) {
        List<Double> ours = braid().map(Series::values).orElse(List.of());
        List<Double> theirs = rival.values();
        List<Match> rounds = new ArrayList<>();
        for (int i = 0; i < Math.min(ours.size(), theirs.size()); i++) {
            if (theirs.get(i) > 0) {
                rounds.add(new Match(rival, ours.get(i), theirs.get(i), 0, 0));
            }
        }
        if (rounds.isEmpty()) {
            return Optional.empty();
        }
        rounds.sort(Comparator.comparingDouble(Match::ratio));
        Match median = rounds.get(rounds.size() / 2);
        double greatest = rounds.get(rounds.size() - 1).ratio();
        return Optional.of(new Match(
                rival, median.braidValue(), median.rivalValue(), rounds.get(0).ratio(), greatest));
    }

    /** Braid's figure as the reports show it: the one behind the ratio, or else its median. */
    public Optional<Double> figure() {
        return hardestMatch().map(Match::braidValue).or(() -> braid().map(Series::median));
    }
}
