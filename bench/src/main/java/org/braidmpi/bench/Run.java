package org.braidmpi.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.braidmpi.bench.cases.Benchmark;
import org.braidmpi.bench.driver.Budget;
import org.braidmpi.bench.driver.Contender;
import org.braidmpi.bench.driver.Contenders;
import org.braidmpi.bench.driver.Interleaver;
import org.braidmpi.bench.driver.Setup;
import org.braidmpi.bench.report.Report;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Results;
import org.braidmpi.bench.results.Subject;
import org.braidmpi.launcher.jvm.Installation;
import org.jspecify.annotations.Nullable;

/** One run of a command: it measures cells, shows each at once, and saves all so far. */
final class Run {
    private final Contenders field;
    private final Budget budget;
    private final Report report;
    private final @Nullable Path json;
    private final Results results = new Results(new LinkedHashMap<>(), new LinkedHashMap<>(), new ArrayList<>());
    private boolean failed;

    Run(Contenders field, Budget budget, Report report, @Nullable Path json) throws IOException, InterruptedException {
        this.field = field;
        this.budget = budget;
        this.report = report;
        this.json = json;
        if (json != null) {
            Commands.requireWritable(json);
        }
        Map<String, String> context = results.context();
        context.put("date", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
        context.put("braid", Installation.version());
        context.put("java", field.javaVersion());
        field.peers().forEach(peer -> context.put(peer.name(), peer.version()));
        context.put("processor", processor());
        context.put("cores", String.valueOf(Runtime.getRuntime().availableProcessors()));
        context.put("system", System.getProperty("os.name") + " " + System.getProperty("os.version"));
        context.put("rounds", budget.rounds() + " of " + budget.millis() + " ms");
    }

    Results results() {
        return results;
    }

    Budget budget() {
        return budget;
    }

    List<Contender> contenders(Setup setup) throws IOException {
        List<Contender> contenders = field.contenders(setup);
        for (Contender contender : contenders) {
            results.contenders().put(setup + ": " + contender.name(), String.join(" ", contender.launcher()));
        }
        return contenders;
    }

    Contenders field() {
        return field;
    }

    /** Operations with threads get jobs of their own. */
    void measure(Setup setup, List<Subject> subjects) throws IOException, InterruptedException {
        Map<Boolean, List<Subject>> byThreads = subjects.stream()
                .collect(
                        Collectors.partitioningBy(subject -> subject.operation().equals(Benchmark.THREADS.toString())));
        for (boolean threaded : List.of(false, true)) {
            List<Subject> alike = byThreads.getOrDefault(threaded, List.of());
            if (!alike.isEmpty()) {
                measureInOneJob(threaded ? setup.withThreads() : setup, alike);
            }
        }
    }

    private void measureInOneJob(Setup setup, List<Subject> subjects) throws IOException, InterruptedException {
        try (Interleaver interleaver = new Interleaver(contenders(setup), budget)) {
            int failures = 0;
            for (Subject subject : subjects) {
                Cell cell = switch (subject.operation()) {
                    case CellOptions.MEMORY -> interleaver.memory(subject);
                    case CellOptions.IDLE -> interleaver.idle(subject);
                    default -> interleaver.measure(subject);
                };
                add(cell);
                failures = cell.braid().isEmpty() ? failures + 1 : 0;
                if (failures == 3) {
                    System.err.println(
                            "braid: three cells in a row failed, so the rest with " + setup + " are left out");
                    return;
                }
            }
        }
    }

    void add(Cell cell) throws IOException {
        results.cells().add(cell);
        report.add(cell);
        Subject subject = cell.subject();
        cell.failures()
                .forEach((name, reason) -> System.err.printf(
                        "braid: %s failed in %s of size %d: %s%n", name, subject.operation(), subject.size(), reason));
        failed |= cell.braid().isEmpty();
        if (json != null && (Files.isRegularFile(json) || !Files.exists(json))) {
            results.save(json);
        }
    }

    /** Returns the exit status. */
    int end() throws IOException {
        report.end();
        if (json != null) {
            results.save(json);
        }
        return failed ? 1 : 0;
    }

    private static String processor() throws IOException {
        Path file = Path.of("/proc/cpuinfo");
        return (Files.isReadable(file) ? Files.readAllLines(file) : List.<String>of())
                .stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.substring(line.indexOf(':') + 1).strip())
                        .findFirst()
                        .orElse(System.getProperty("os.arch"));
    }
}
