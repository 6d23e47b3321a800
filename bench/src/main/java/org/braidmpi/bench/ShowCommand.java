package org.braidmpi.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.braidmpi.bench.cases.Benchmark;
import org.braidmpi.bench.report.Markdown;
import org.braidmpi.bench.report.OsuTables;
import org.braidmpi.bench.report.Pages;
import org.braidmpi.bench.report.Ratios;
import org.braidmpi.bench.report.Report;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Results;
import org.braidmpi.bench.results.Subject;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code braid bench show}. */
@Command(name = "show", abbreviateSynopsis = true, description = "Prints saved results again, or draws them.")
final class ShowCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "FILE",
            arity = "1..*",
            description = "JSON results. A cell of a later file replaces that of an earlier.")
    private List<Path> files = new ArrayList<>();

    @Option(
            names = {"-o", "--out"},
            paramLabel = "DIR",
            description = "Also write JSON, Markdown and charts there.")
    private @Nullable Path out;

    @Option(
            names = {"-v", "--verbose"},
            description = "Show every contender's figure in every round.")
    private boolean verbose;

    @Override
    public Integer call() throws IOException {
        Results results = merged();
        System.out.println("# " + results.context());
        boolean alone = results.cells().stream()
                .allMatch(
                        cell -> cell.series().size() < 2 && cell.subject().row().isEmpty());
        Report report = alone && !verbose ? new OsuTables(System.out) : new Ratios(System.out, verbose);
        results.cells().forEach(report::add);
        report.end();
        System.out.print("\n" + Markdown.summary(results));
        if (out != null) {
            Pages.write(results, out);
            results.save(out.resolve("results.json"));
        }
        return 0;
    }

    private Results merged() throws IOException {
        Map<String, String> context = new LinkedHashMap<>();
        Map<String, String> contenders = new LinkedHashMap<>();
        Map<Subject, List<Cell>> cells = new LinkedHashMap<>();
        for (Path file : files) {
            Results results = Results.load(file);
            results.context()
                    .forEach((name, value) ->
                            context.merge(name, value, (old, given) -> old.contains(given) ? old : old + "; " + given));
            contenders.putAll(results.contenders());
            // One file may have measured a subject several times, and all of those count.
            Map<Subject, List<Cell>> own = new LinkedHashMap<>();
            for (Cell cell : results.cells()) {
                Subject subject = cell.subject();
                // A solver's size is the iterations that filled its time, which differ from run to run.
                Subject key = Benchmark.find(subject.operation()).isPresent() ? subject : subject.withSize(0);
                own.computeIfAbsent(key, absent -> new ArrayList<>()).add(cell);
            }
            cells.putAll(own);
        }
        return new Results(
                context,
                contenders,
                cells.values().stream().flatMap(List::stream).toList());
    }
}
