package org.braidmpi.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.braidmpi.bench.driver.ApiComparison;
import org.braidmpi.launcher.options.LaunchError;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code braid bench api}. */
@Command(name = "api", description = "Measures the typed API beside the package mpi.")
final class ApiCommand implements Callable<Integer> {
    private static final int FRESH_STEPS = 100_000;
    private static final List<String> OF_ARRAYS = List.of("pingpong", "sendreceive", "allreduce", "allgather");
    private static final List<String> OTHERS = List.of("records", "pool", "fresh");
    private static final int[] DOUBLES = {1, 128, 1 << 17};

    @Parameters(
            paramLabel = "CASE",
            description = "pingpong, sendreceive, allreduce, allgather, records, pool or fresh (default: all).")
    private List<String> cases =
            Stream.concat(OF_ARRAYS.stream(), OTHERS.stream()).toList();

    @Option(
            names = "--rounds",
            paramLabel = "N",
            description = "Turns of each way (default: 41; fresh jobs take a quarter).")
    private int rounds = 41;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Commands.atLeast(1, "--rounds", rounds);
        for (String name : cases) {
            if (!OF_ARRAYS.contains(name) && !OTHERS.contains(name)) {
                throw new LaunchError(
                        "the case is \"" + name + "\", but must be one of " + OF_ARRAYS + " or " + OTHERS);
            }
        }
        ApiComparison comparison = new ApiComparison(Path.of(System.getProperty("java.home")));
        System.out.println("case:doubles              typed          mpi  ratio");
        for (String name : cases) {
            if (OF_ARRAYS.contains(name)) {
                for (int count : DOUBLES) {
                    print(comparison.warm(name + ":" + count, rounds));
                }
            } else {
                print(
                        name.equals("fresh")
                                ? comparison.fresh(FRESH_STEPS, 1 + rounds / 4)
                                : comparison.warm(name, rounds));
            }
        }
        return 0;
    }

    private static void print(ApiComparison.Pair pair) {
        if (Double.isNaN(pair.other())) {
            System.out.printf(Locale.ROOT, "%-18s %9.0f tasks a second%n", pair.name(), 1e9 / pair.typed());
        } else {
            System.out.printf(
                    Locale.ROOT,
                    "%-18s %9.0f ns %9.0f ns  %5.2f%n",
                    pair.name(),
                    pair.typed(),
                    pair.other(),
                    pair.ratio());
        }
    }
}
