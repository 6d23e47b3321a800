package org.braidmpi.bench;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.braidmpi.bench.driver.Budget;
import org.braidmpi.bench.driver.Setup;
import org.braidmpi.bench.report.OsuTables;
import org.braidmpi.bench.report.Ratios;
import org.braidmpi.bench.results.Subject;
import org.braidmpi.launcher.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** {@code braid bench}. */
public final class BenchCommand implements Subcommand {
    @Override
    public String name() {
        return "bench";
    }

    @Override
    public String summary() {
        return "Measure Braid, alone or beside Open MPI and MPICH.";
    }

    @Override
    public int run(List<String> arguments) {
        return Commands.run(new Alone(), arguments);
    }

    @Command(
            name = "braid bench",
            sortOptions = false,
            abbreviateSynopsis = true,
            description = "Measures Braid's latency, bandwidth, message rate and collectives.",
            subcommands = {
                Compare.class,
                TableCommand.class,
                ApiCommand.class,
                OfiCommand.class,
                RecordingCommand.class,
                ShowCommand.class
            })
    static final class Alone implements Callable<Integer> {
        @Mixin
        private CellOptions cells = new CellOptions();

        @Mixin
        private RunOptions options = new RunOptions();

        @Option(
                names = {"-h", "--help"},
                usageHelp = true,
                scope = ScopeType.INHERIT,
                description = "Show this help.")
        boolean help;

        @Override
        public Integer call() throws IOException, InterruptedException {
            List<Subject> subjects = cells.subjects(
                    List.of("memory", "latency", "bandwidth", "collectives", "idle"),
                    List.of("8", "64", "1k", "8k", "64k", "1m", "4m"));
            Run run = new Run(
                    cells.inDialect(options.field(List.of(), List.of())),
                    options.budget(),
                    new OsuTables(System.out),
                    cells.json);
            run.measure(cells.setup(), subjects);
            return run.end();
        }
    }

    @Command(
            name = "compare",
            sortOptions = false,
            abbreviateSynopsis = true,
            description = "Lets Braid and the C libraries take turns, and prints Braid's time over the best one's.")
    static final class Compare implements Callable<Integer> {
        @Mixin
        private CellOptions cells = new CellOptions();

        @Mixin
        private PeerOptions peers = new PeerOptions();

        @Mixin
        private RunOptions options = new RunOptions();

        @Override
        public Integer call() throws IOException, InterruptedException {
            List<Subject> subjects =
                    cells.subjects(List.of("latency", "bandwidth"), List.of("8", "1k", "64k", "1m", "16m"));
            Setup setup = cells.setup();
            Budget budget = options.budget();
            Run run = new Run(
                    cells.inDialect(peers.field(options, cells.mpj)),
                    budget,
                    new Ratios(System.out, peers.verbose),
                    cells.json);
            System.out.println("# " + run.results().context());
            run.measure(setup, subjects);
            return run.end();
        }
    }
}
