package org.braidmpi.bench;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.braidmpi.bench.driver.OfiComparison;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.options.LaunchError;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code braid bench ofi}. */
@Command(
        name = "ofi",
        description = "Measures what Braid adds to libfabric's own fi_pingpong, for 8 bytes on this host.")
final class OfiCommand implements Callable<Integer> {
    @Option(names = "--provider", paramLabel = "NAME", description = "libfabric's provider (default: tcp;ofi_rxm).")
    private String provider = "tcp;ofi_rxm";

    @Option(names = "--rounds", paramLabel = "N", description = "Turns of each (default: 21).")
    private int rounds = 21;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Commands.atLeast(1, "--rounds", rounds);
        if (Installation.findProgram("fi_pingpong", System.getenv(), new File(".")) == null) {
            throw new LaunchError("fi_pingpong is not on the PATH; on Debian it is in libfabric-bin");
        }

        double[] plain = new double[rounds];
        double[] braid = new double[rounds];
        System.out.println("One way, in microseconds, on " + provider + "\nfi_pingpong   Braid");
        try (OfiComparison comparison = new OfiComparison(provider)) {
            comparison.warm();
            for (int round = 0; round < rounds; round++) {
                plain[round] = comparison.library();
                braid[round] = comparison.braid();
                System.out.printf(Locale.ROOT, "%11.2f %7.2f%n", plain[round], braid[round]);
            }
        }
        Arrays.sort(plain);
        Arrays.sort(braid);
        System.out.printf(
                Locale.ROOT,
                "Braid adds %.2f to the fastest turn, and %.2f to the median%n",
                braid[0] - plain[0],
                braid[rounds / 2] - plain[rounds / 2]);
        return 0;
    }
}
