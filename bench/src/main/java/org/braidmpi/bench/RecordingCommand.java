package org.braidmpi.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.braidmpi.bench.driver.Recordings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code braid bench recording}. */
@Command(name = "recording", description = "Measures what --stats costs a call, and --trace an event.")
final class RecordingCommand implements Callable<Integer> {
    /** A send and its receive are two calls, and for a trace also the two ends of an arrow. */
    private static final int CALLS = 2;

    private static final int EVENTS = 4;

    @Option(names = "--rounds", paramLabel = "N", description = "Jobs of each kind (default: 3).")
    private int rounds = 3;

    @Option(names = "--blocks", paramLabel = "N", description = "Blocks of 2,000 messages a job (default: 100).")
    private int blocks = 100;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Recordings.Paces paces = Recordings.measure(
                Path.of(System.getProperty("java.home")),
                Commands.atLeast(1, "--rounds", rounds),
                Commands.atLeast(1, "--blocks", blocks));
        System.out.println("# One rank's send to itself, and its receive");
        System.out.printf(Locale.ROOT, "plain   %6.0f ns%n", paces.plain());
        print("--stats", paces.stats(), (paces.stats() - paces.plain()) / CALLS, "a call");
        print("--trace", paces.trace(), (paces.trace() - paces.plain()) / EVENTS, "an event");
        return 0;
    }

    private static void print(String option, double pace, double cost, String unit) {
        System.out.printf(Locale.ROOT, "%s %6.0f ns  %+.0f ns %s%n", option, pace, cost, unit);
    }
}
