package org.braidmpi.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.braidmpi.bench.driver.Contenders;
import org.braidmpi.bench.driver.Interleaver;
import org.braidmpi.bench.driver.Setup;
import org.braidmpi.bench.report.Units;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Subject;
import org.braidmpi.bench.tune.Tunable;
import org.braidmpi.launcher.Subcommand;
import org.braidmpi.launcher.options.LaunchError;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code braid tune}. */
public final class TuneCommand implements Subcommand {
    @Override
    public String name() {
        return "tune";
    }

    @Override
    public String summary() {
        return "Measure this machine's cut-overs, and save them as a settings file.";
    }

    @Override
    public int run(List<String> arguments) {
        return Commands.run(new Tuning(), arguments);
    }

    @Command(
            name = "braid tune",
            sortOptions = false,
            abbreviateSynopsis = true,
            description = "Tries other values of the settings that depend on the machine, and saves those that win"
                    + " twice. Run it with nothing else running.")
    static final class Tuning implements Callable<Integer> {
        @Parameters(paramLabel = "SETTING", description = "Only these settings (default: all that can be tuned).")
        private List<String> names = new ArrayList<>();

        @Option(
                names = {"-n", "-np"},
                paramLabel = "RANKS",
                description = "The ranks of your jobs (default: one a core, 2 to 8).")
        private int ranks = Math.max(2, Math.min(8, Runtime.getRuntime().availableProcessors()));

        @Option(
                names = {"-o", "--out"},
                paramLabel = "FILE",
                description = "The settings file (default: braid-tuned.conf).")
        private Path out = Path.of("braid-tuned.conf");

        @Mixin
        private RunOptions options = new RunOptions();

        @Option(
                names = {"-h", "--help"},
                usageHelp = true,
                description = "Show this help.")
        boolean help;

        @Override
        public Integer call() throws IOException, InterruptedException {
            Setup setup = new Setup(Commands.atLeast(2, "-n", ranks), "sm", 0);
            Commands.requireWritable(out);
            StringBuilder file = new StringBuilder("# Written by braid tune, for " + ranks + " ranks.\n");
            for (Tunable tunable : tunables()) {
                System.out.printf("%-22s", tunable.setting());
                System.out.flush();
                // The best of several noisy figures flatters itself, so a second trial must agree.
                Optional<Tunable.Advice> advice = trial(tunable, setup);
                if (advice.isPresent()) {
                    long value = advice.get().value();
                    Tunable again = new Tunable(
                            tunable.setting(), List.of("" + value), tunable.operations(), tunable.sizes(), null);
                    advice = trial(again, setup);
                }
                String conclusion = advice.map(
                                best -> best.value() + " takes " + Units.ratio(best.ratio()) + " of the time")
                        .orElse("no other value is clearly better");
                System.out.println(conclusion);
                file.append("# " + tunable.setting() + ": " + conclusion + "\n");
                advice.ifPresent(best -> file.append(tunable.setting() + " = " + best.value() + "\n"));
            }
            Files.writeString(out, file);
            System.out.println("Wrote " + out + ". Use it with `mpirun --tune " + out
                    + "`, or for every job as ~/.braid/mca-params.conf.");
            return 0;
        }

        private List<Tunable> tunables() {
            List<String> known = Tunable.all().stream().map(Tunable::setting).toList();
            for (String name : names) {
                if (!known.contains(name)) {
                    throw new LaunchError("braid tune cannot tune \"" + name + "\", only " + String.join(", ", known));
                }
            }
            return Tunable.all().stream()
                    .filter(tunable -> names.isEmpty() || names.contains(tunable.setting()))
                    .toList();
        }

        private Optional<Tunable.Advice> trial(Tunable tunable, Setup setup) throws IOException, InterruptedException {
            Contenders field = options.field(
                            tunable.values().stream().map(tunable::options).toList(), List.of())
                    .with(tunable.conditions());
            List<Cell> cells = new ArrayList<>();
            try (Interleaver interleaver = new Interleaver(field.contenders(setup), options.budget())) {
                for (String operation : tunable.operations()) {
                    for (int size : tunable.sizes()) {
                        Cell cell = interleaver.measure(
                                new Subject("", operation, size, ranks, "sm", Subject.REWRITTEN, Subject.ARRAYS));
                        if (!cell.failures().isEmpty()) {
                            throw new IOException("a trial of " + tunable.setting() + " failed: " + cell.failures());
                        }
                        cells.add(cell);
                    }
                }
            }
            return tunable.advise(cells);
        }
    }
}
