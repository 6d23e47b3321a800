package org.braidmpi.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.bench.driver.Budget;
import org.braidmpi.bench.driver.Contenders;
import org.braidmpi.bench.driver.Peer;
import org.braidmpi.launcher.options.LaunchError;
import picocli.CommandLine.Option;

/** How Braid is run, and for how long. */
final class RunOptions {
    @Option(names = "--rounds", paramLabel = "N", description = "Rounds a cell (default: 5).")
    private int rounds = 5;

    @Option(names = "--millis", paramLabel = "MS", description = "Each contender's time in a round (default: 10).")
    private int millis = 10;

    @Option(names = "--warmup", paramLabel = "MS", description = "The longest warm-up of a cell (default: 3000).")
    private int warmMillis = 3000;

    @Option(
            names = "--mca",
            arity = "2",
            paramLabel = "NAME VALUE",
            hideParamSyntax = true,
            description = "A setting for Braid.")
    private List<String> settings = new ArrayList<>();

    @Option(
            names = "--mpirun",
            paramLabel = "OPTIONS",
            description = "Options for Braid's mpirun: --mpirun='--host a,b'.")
    private List<String> mpirun = new ArrayList<>();

    @Option(names = "--jvm", paramLabel = "OPTIONS", description = "Options for the ranks' JVMs: --jvm=-Xmx1g.")
    private List<String> jvm = new ArrayList<>();

    @Option(names = "--java-home", paramLabel = "DIR", description = "Run Braid on this JDK.")
    private Path javaHome = Path.of(System.getProperty("java.home"));

    Budget budget() {
        return new Budget(
                Commands.atLeast(1, "--rounds", rounds),
                Commands.atLeast(1, "--millis", millis),
                Commands.atLeast(0, "--warmup", warmMillis));
    }

    Contenders field(List<List<String>> variants, List<Peer> peers) {
        if (!Files.isExecutable(javaHome.resolve("bin/java"))) {
            throw new LaunchError("--java-home is " + javaHome + ", which has no bin/java");
        }
        List<String> options = words(mpirun);
        for (int i = 0; i < settings.size(); i += 2) {
            options.addAll(List.of("--mca", settings.get(i), settings.get(i + 1)));
        }
        return new Contenders(javaHome.toAbsolutePath(), options, words(jvm), variants, peers, false);
    }

    static List<String> words(List<String> texts) {
        List<String> words = new ArrayList<>(List.of(String.join(" ", texts).split("\\s+")));
        words.removeIf(String::isEmpty);
        return words;
    }
}
