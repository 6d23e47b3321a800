package org.braidmpi.bench.driver;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.braidmpi.bench.programs.OwnMessages;

/** Times {@link OwnMessages} plain, under {@code --stats} and under {@code --trace}, in turns. */
public final class Recordings {
    private static final int PATIENCE_SECONDS = 120;

    private Recordings() {}

    /** The nanoseconds of a send and its receive, each the median of the rounds. */
    public record Paces(double plain, double stats, double trace) {}

    public static Paces measure(Path javaHome, int rounds, int blocks) throws IOException, InterruptedException {
        Path trace = Files.createTempFile("braid-bench", ".json");
        try {
            List<List<String>> variants = List.of(List.of("--stats"), List.of("--trace", trace.toString()));
            List<Contender> contenders = new Contenders(javaHome, List.of(), List.of(), variants, List.of(), false)
                    .contenders(new Setup(1, "sm", 0));
            double[][] paces = new double[contenders.size()][rounds];
            for (int round = 0; round < rounds; round++) {
                for (int i = 0; i < paces.length; i++) {
                    paces[i][round] = run(contenders.get(i), blocks);
                }
            }
            return new Paces(median(paces[0]), median(paces[1]), median(paces[2]));
        } finally {
            Files.deleteIfExists(trace);
        }
    }

    private static double run(Contender contender, int blocks) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(contender.launcher());
        command.addAll(List.of(OwnMessages.class.getName(), String.valueOf(blocks)));
        try (Session session = new Session(command, contender.variables(), PATIENCE_SECONDS)) {
            double pace = session.reply().getOrDefault("pace", Double.NaN);
            String said = session.awaitLastWords();
            if (said.contains("were dropped")) {
                throw new IOException("a dropped event costs less, so the figure would be too low:\n" + said);
            }
            return pace;
        }
    }

    private static double median(double[] values) {
        Arrays.sort(values);
        return values[values.length / 2];
    }
}
