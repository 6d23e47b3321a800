package org.braidmpi.fuzz;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;

/** The command behind {@code .ci/fuzz}; see docs/reliability.md. */
public final class Fuzz {
    private static final String NUMBER = "[1-9]\\d{0,6}";

    private Fuzz() {}

    public static void main(String[] arguments) throws InterruptedException, ExecutionException {
        List<String> words = List.of(arguments);
        int atOnce = Runtime.getRuntime().availableProcessors();
        if (words.size() > 1 && words.get(0).equals("--jobs") && words.get(1).matches(NUMBER)) {
            atOnce = Integer.parseInt(words.get(1));
            words = words.subList(2, words.size());
        }
        List<String> labels = Stream.of(Target.values()).map(Target::label).toList();
        List<String> named = words.stream().skip(1).toList();
        if (words.isEmpty() || !words.get(0).matches(NUMBER) || !labels.containsAll(named)) {
            System.err.println("usage: .ci/fuzz [--jobs N] SECONDS [" + String.join("|", labels) + "]...");
            System.exit(2);
        }
        // An interrupted search must not leave its fuzzers running.
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
        int seconds = Integer.parseInt(words.get(0));
        List<Callable<Boolean>> searches = Stream.of(Target.values())
                .filter(target -> named.isEmpty() || named.contains(target.label()))
                .<Callable<Boolean>>map(target -> () -> run(target, seconds))
                .toList();
        ExecutorService pool = Executors.newFixedThreadPool(atOnce);
        boolean clean = true;
        try {
            for (Future<Boolean> search : pool.invokeAll(searches)) {
                clean &= search.get();
            }
        } finally {
            pool.shutdown();
        }
        System.exit(clean ? 0 : 1);
    }

    /** Returns whether nothing was found. */
    static boolean run(Target target, int seconds) throws IOException, InterruptedException {
        Path work = Files.createDirectories(Lab.checkout().resolve("tests/fuzz/target/fuzz"));
        Path corpus = Files.createDirectories(work.resolve(target.label()));
        List<byte[]> samples = target.fuzzer.get().samples();
        for (int i = 0; i < samples.size(); i++) {
            Files.write(corpus.resolve("sample-" + i), samples.get(i));
        }
        Path findings = Files.createDirectories(target.findings());
        long known = count(findings);
        Path log = work.resolve(target.label() + ".log");
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "-XX:-OmitStackTraceInFastThrow",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + JazzerEntry.class.getName(),
                        "--target_args=" + target.name(),
                        "--instrumentation_includes=org.braidmpi.**",
                        "-max_total_time=" + seconds,
                        "-seed=" + Seed.VALUE,
                        "-timeout=20",
                        "-report_slow_units=20",
                        "-print_final_stats=1",
                        "-artifact_prefix=" + findings + "/",
                        corpus.toString(),
                        findings.toString())
                .directory(work.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            Duration processor = Duration.ZERO;
            while (!jazzer.waitFor(1, TimeUnit.SECONDS)) {
                processor = jazzer.info().totalCpuDuration().orElse(processor);
            }
            List<String> lines = Files.readAllLines(log, StandardCharsets.ISO_8859_1);
            // A slow input that ends between two looks at the clock is saved, but leaves the status 0.
            boolean clean = jazzer.exitValue() == 0 && count(findings) == known;
            String report = clean
                    ? "no finding in " + seconds + " s (" + processor.toSeconds() + " s of processor time), "
                            + figures(lines)
                    : "FAILED; the input is in " + findings + ", and all output in " + log + "\n" + finding(lines);
            System.out.println(target.label() + ": " + report);
            return clean;
        } finally {
            jazzer.destroyForcibly();
        }
    }

    private static long count(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.count();
        }
    }

    private static String figures(List<String> log) {
        String done =
                log.stream().filter(line -> line.contains("DONE")).findFirst().orElseThrow();
        return done.replaceAll("#(\\d+).*cov: (\\d+).*", "$1 inputs, $2 edges");
    }

    private static String finding(List<String> log) {
        return log.stream().dropWhile(line -> !line.startsWith("==")).limit(12).collect(Collectors.joining("\n"));
    }
}
