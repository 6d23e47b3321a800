package org.braidmpi.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.braidmpi.bench.cases.Benchmark;
import org.braidmpi.bench.driver.Budget;
import org.braidmpi.bench.driver.Contender;
import org.braidmpi.bench.driver.Contenders;
import org.braidmpi.bench.driver.FreshJobs;
import org.braidmpi.bench.driver.Interleaver;
import org.braidmpi.bench.driver.MpjExpress;
import org.braidmpi.bench.driver.Program;
import org.braidmpi.bench.driver.Setup;
import org.braidmpi.bench.driver.WholeJobTimer;
import org.braidmpi.bench.report.Markdown;
import org.braidmpi.bench.report.Pages;
import org.braidmpi.bench.report.Ratios;
import org.braidmpi.bench.report.Row;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Subject;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code braid bench table}. */
@Command(
        name = "table",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Measures the whole performance table, and writes it as JSON, Markdown and charts.")
final class TableCommand implements Callable<Integer> {
    private static final List<String> COLLECTIVES =
            List.of("barrier", "bcast", "reduce", "allreduce", "allgather", "alltoall");
    private static final List<String> ALL =
            Stream.concat(Stream.of("pingpong", "stream"), COLLECTIVES.stream()).toList();
    private static final Setup PAIR = new Setup(2, "sm", 0);
    private static final Setup TCP_PAIR = new Setup(2, "tcp", 0);
    private static final Setup FOUR = new Setup(4, "sm", 0);
    private static final Setup SIX_ON_TWO = new Setup(6, "sm", 2);
    private static final List<String> PATTERNS =
            Benchmark.PATTERNS.stream().map(Benchmark::toString).toList();
    private static final int FRESH_STEPS = 100_000;

    /** A job's first five seconds, in turns of the usual length. */
    private static final int EARLY_TURNS = 500;

    private static final int LARGE_BYTES = 1 << 20;

    @Parameters(paramLabel = "ROW", split = ",", description = "Any of ${COMPLETION-CANDIDATES} (default: all).")
    private List<Row> rows = new ArrayList<>();

    @Option(
            names = {"-o", "--out"},
            paramLabel = "DIR",
            description = "Where to write (default: bench-results).")
    private Path out = Path.of("bench-results");

    @Option(
            names = {"-s", "--sizes"},
            split = ",",
            paramLabel = "SIZE",
            description = "Default: 8,1k,64k,1m,16m; for the patterns 64,128k.")
    private List<String> sizes = new ArrayList<>();

    @Option(names = "--data", paramLabel = "HOW", description = "untouched, rewritten or both (the default).")
    private CellOptions.Data data = CellOptions.Data.BOTH;

    @Option(names = "--solver-seconds", paramLabel = "S", description = "The length of a solver's run (default: 10).")
    private double solverSeconds = 10;

    @Mixin
    private PeerOptions peers = new PeerOptions();

    @Mixin
    private RunOptions options = new RunOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Row> chosen = rows.isEmpty()
                ? List.of(Row.values())
                : rows.stream().distinct().toList();
        List<Integer> bytes = sizesOr("8", "1k", "64k", "1m", "16m");
        Budget budget = options.budget();
        Contenders field = peers.field(options);
        Files.createDirectories(out);
        Ratios progress = new Ratios(System.out, peers.verbose);
        Run run = new Run(field, budget, progress, out.resolve("results.json"));
        System.out.println("# " + run.results().context());
        long start = System.nanoTime();
        for (Row row : chosen) {
            long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
            System.err.printf(
                    "%n[%d:%02d] row %d of %d: %s%n",
                    seconds / 60, seconds % 60, chosen.indexOf(row) + 1, chosen.size(), row.title());
            measure(row, run, bytes);
            progress.end();
            Pages.write(run.results(), out);
        }
        int status = run.end();
        System.out.printf(
                "%n%sWrote results.json, results.md and index.html with its charts in %s%n",
                Markdown.summary(run.results()), out);
        return status;
    }

    private void measure(Row row, Run run, List<Integer> bytes) throws IOException, InterruptedException {
        int rounds = run.budget().rounds();
        Subject plain = subject(row, PAIR, Subject.UNTOUCHED);
        switch (row) {
            case SHM -> sweep(run, row, PAIR, ALL, bytes);
            case TCP -> sweep(run, row, TCP_PAIR, ALL, bytes);
            case PATTERNS, PATTERNS_TCP -> {
                Setup setup = row == Row.PATTERNS ? PAIR : TCP_PAIR;
                run.measure(setup, subjects(subject(row, setup, Subject.REWRITTEN), PATTERNS, sizesOr("64", "128k")));
            }
            case SENDS ->
                run.measure(
                        PAIR,
                        subjects(subject(row, PAIR, Subject.REWRITTEN), List.of("sends"), sizesOr("8", "64", "1k")));
            case FRESH -> {
                Subject subject = plain.withOperation("halo").withSize(FRESH_STEPS);
                run.add(new WholeJobTimer(run.contenders(PAIR)).freshHalo(subject, 2 * rounds - 1));
            }
            case EARLY -> early(run);
            case TAIL -> tail(run);
            case FLOOR -> floor(run);
            case BUFFERS -> {
                List<String> sized =
                        ALL.stream().filter(name -> !name.equals("barrier")).toList();
                sweep(
                        run,
                        row,
                        PAIR,
                        sized,
                        bytes.stream().filter(size -> size >= LARGE_BYTES).toList());
            }
            case CROWDED -> sweep(run, row, new Setup(8, "sm", 2), COLLECTIVES, bytes);
            case STARTUP, SOURCE -> {
                Subject subject = subject(row, FOUR, Subject.UNTOUCHED).withOperation("startup");
                WholeJobTimer timer = new WholeJobTimer(run.contenders(FOUR));
                run.add(
                        row == Row.STARTUP
                                ? timer.startup(subject, 2 * rounds - 1)
                                : timer.source(subject, 2 * rounds - 1));
            }
            case FIRST -> {
                int warmMillis = run.budget().warmMillis() / 3;
                for (Cell cell : new WholeJobTimer(run.contenders(PAIR)).firstAllReduces(plain, rounds, warmMillis)) {
                    run.add(cell);
                }
            }
            case MATCHING -> {
                // The depths are compared with each other, so they alternate to meet the machine at the same speed.
                List<Subject> once = subjects(plain, List.of("posted", "unexpected"), bytes);
                run.measure(
                        PAIR,
                        Collections.nCopies((rounds + 1) / 2, once).stream()
                                .flatMap(List::stream)
                                .toList());
            }
            case SOLVERS -> {
                for (Program program : List.of(Program.STENCIL, Program.CG)) {
                    Subject subject = plain.withOperation(program.toString());
                    run.add(new WholeJobTimer(run.contenders(PAIR))
                            .solver(subject, program, (rounds + 2) / 3, solverSeconds));
                }
            }
            case FOOTPRINT ->
                run.measure(
                        PAIR, List.of(plain.withOperation(CellOptions.MEMORY), plain.withOperation(CellOptions.IDLE)));
        }
    }

    private List<Integer> sizesOr(String... usual) {
        return CellOptions.parseSizes(sizes.isEmpty() ? List.of(usual) : sizes);
    }

    private void early(Run run) throws IOException, InterruptedException {
        List<String> patterns = new ArrayList<>(PATTERNS);
        patterns.remove(Benchmark.THREADS.toString());
        List<Subject> subjects =
                subjects(subject(Row.EARLY, SIX_ON_TWO, Subject.REWRITTEN), patterns, sizesOr("64", "128k"));
        FreshJobs jobs = new FreshJobs(run.contenders(SIX_ON_TWO), run.budget());
        for (Cell cell : jobs.measure(subjects, EARLY_TURNS * run.budget().millis())) {
            run.add(cell);
        }
    }

    private static void tail(Run run) throws IOException, InterruptedException {
        try (Interleaver interleaver = new Interleaver(run.contenders(PAIR), run.budget())) {
            Subject plain = subject(Row.TAIL, PAIR, Subject.REWRITTEN);
            for (Subject subject : subjects(plain, List.of("pingpong", "barrier"), List.of(Double.BYTES))) {
                run.add(interleaver.measureTail(subject));
            }
        }
    }

    private void floor(Run run) throws IOException, InterruptedException {
        MpjExpress express = MpjExpress.find(run.field());
        for (Setup setup : List.of(PAIR, TCP_PAIR)) {
            List<Contender> contenders = new ArrayList<>(run.contenders(setup));
            contenders.add(contenders.get(0).bare(setup.transport()));
            Subject plain = subject(Row.FLOOR, setup, Subject.REWRITTEN);
            try (Interleaver interleaver = new Interleaver(contenders, run.budget())) {
                for (Subject subject : subjects(plain, List.of("pingpong"), sizesOr("8", "1m", "16m"))) {
                    Cell cell = interleaver.measure(subject);
                    run.add(express != null && setup.equals(PAIR) ? express.addTo(cell, run.budget()) : cell);
                }
            }
        }
    }

    private void sweep(Run run, Row row, Setup setup, List<String> operations, List<Integer> bytes)
            throws IOException, InterruptedException {
        List<Subject> subjects = new ArrayList<>();
        for (String how : data.names()) {
            subjects.addAll(subjects(subject(row, setup, how), operations, bytes));
        }
        run.measure(setup, subjects);
    }

    private static List<Subject> subjects(Subject plain, List<String> operations, List<Integer> bytes) {
        return operations.stream()
                .flatMap(name -> CellOptions.sweep(plain.withOperation(name), bytes, CellOptions.DEPTHS).stream())
                .toList();
    }

    private static Subject subject(Row row, Setup setup, String data) {
        String memory = row == Row.BUFFERS ? Subject.BUFFERS : Subject.ARRAYS;
        return new Subject(row.toString(), "", 0, setup.ranks(), setup.transport(), data, memory);
    }
}
