package org.braidmpi.bench.driver;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.braidmpi.bench.programs.ApiPairs;
import org.braidmpi.bench.programs.FreshHalo;
import org.braidmpi.bench.programs.FreshTypedHalo;

/** Times the typed API beside the package {@code mpi}, on two ranks in shared memory. */
public final class ApiComparison {
    private static final int PATIENCE_SECONDS = 300;

    private final Contender braid;

    /** Nanoseconds for one step in each way, and the median of the rounds' ratios. NaN where there is only one way. */
    public record Pair(String name, double typed, double other, double ratio) {}

    public ApiComparison(Path javaHome) throws IOException, InterruptedException {
        braid = new Contenders(javaHome, List.of(), List.of(), List.of(), List.of(), false)
                .contenders(new Setup(2, "sm", 0))
                .get(0);
    }

    /** One of {@link ApiPairs}, in a job of its own so that no other has shaped its compiled code. */
    public Pair warm(String name, int rounds) throws IOException, InterruptedException {
        Map<String, Double> reply = run(ApiPairs.class, String.valueOf(rounds), name);
        return new Pair(
                name,
                reply.getOrDefault("typed", Double.NaN),
                reply.getOrDefault("other", Double.NaN),
                reply.getOrDefault("ratio", Double.NaN));
    }

    /** The first steps of new jobs, which take turns. */
    public Pair fresh(int steps, int rounds) throws IOException, InterruptedException {
        double[] typed = new double[rounds];
        double[] other = new double[rounds];
        double[] ratios = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            typed[round] = run(FreshTypedHalo.class, String.valueOf(steps)).getOrDefault("loop", Double.NaN);
            other[round] = run(FreshHalo.class, String.valueOf(steps)).getOrDefault("loop", Double.NaN);
            ratios[round] = typed[round] / other[round];
        }
        return new Pair("fresh", median(typed), median(other), median(ratios));
    }

    private Map<String, Double> run(Class<?> program, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(braid.launcher());
        command.add(program.getName());
        command.addAll(List.of(arguments));
        try (Session session = new Session(command, braid.variables(), PATIENCE_SECONDS)) {
            Map<String, Double> reply = session.reply();
            session.awaitLastWords();
            return reply;
        }
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
