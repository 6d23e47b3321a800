package org.braidmpi.bench.driver;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.braidmpi.bench.results.Subject;
import org.braidmpi.launcher.jvm.Installation;

/** A running job, which answers in the form that {@link Harness} describes. */
final class Session implements AutoCloseable {
    private static final String END = "";
    private static final int KEPT_LINES = 12;
    private static final int EXIT_SECONDS = 10;

    private final Process process;
    private final int patienceSeconds;
    private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
    private final Deque<String> lastWords = new ArrayDeque<>();

    Session(List<String> command, Map<String, String> variables, int patienceSeconds) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        Installation.restoreLocale(builder.environment());
        builder.environment().putAll(variables);
        this.process = builder.start();
        this.patienceSeconds = patienceSeconds;
        Thread reader = new Thread(this::readOutput, "bench-output");
        reader.setDaemon(true);
        reader.start();
    }

    /** Runs a command to its end, and returns the last lines of its output. */
    static String outputOf(List<String> command, Map<String, String> variables)
            throws IOException, InterruptedException {
        try (Session session = new Session(command, variables, 120)) {
            return session.awaitLastWords();
        }
    }

    /** Call it once every reply has been taken. */
    String awaitLastWords() throws IOException, InterruptedException {
        awaitExit();
        replies.poll(EXIT_SECONDS, TimeUnit.SECONDS);
        return lastWords();
    }

    void open(Subject subject) throws IOException, InterruptedException {
        ask("open " + subject.operation() + " " + subject.size() + " " + subject.data() + " " + subject.memory());
    }

    Map<String, Double> ask(String command) throws IOException, InterruptedException {
        try {
            process.getOutputStream().write((command + "\n").getBytes(StandardCharsets.UTF_8));
            process.getOutputStream().flush();
        } catch (IOException ended) {
            throw failure("it ended early");
        }
        return reply();
    }

    Map<String, Double> reply() throws IOException, InterruptedException {
        String line = replies.poll(patienceSeconds, TimeUnit.SECONDS);
        if (line == null || line.equals(END)) {
            throw failure(line == null ? "no answer in " + patienceSeconds + " s" : "it ended early");
        }
        Map<String, Double> figures = new TreeMap<>();
        for (String pair : line.substring(1).strip().split(" ")) {
            int equals = pair.indexOf('=');
            if (equals > 0) {
                figures.put(pair.substring(0, equals), Double.valueOf(pair.substring(equals + 1)));
            }
        }
        return figures;
    }

    void awaitExit() throws IOException, InterruptedException {
        if (!process.waitFor(patienceSeconds, TimeUnit.SECONDS)) {
            throw failure("it did not end in " + patienceSeconds + " s");
        }
        if (process.exitValue() != 0) {
            while (!END.equals(Objects.requireNonNullElse(replies.poll(1, TimeUnit.SECONDS), END))) {
                // Its last words are still on their way.
                Thread.onSpinWait();
            }
            throw failure("it ended with status " + process.exitValue());
        }
    }

    /** The end of its input tells a worker to finish. */
    void dismiss() {
        try {
            process.getOutputStream().close();
        } catch (IOException ended) {
            process.destroy();
        }
    }

    /** Asks the launcher to end the job. */
    void stop() {
        process.destroy();
    }

    @Override
    public void close() {
        dismiss();
        try {
            if (process.waitFor(EXIT_SECONDS, TimeUnit.SECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }

    private IOException failure(String what) {
        return new IOException((what + "\n" + lastWords()).strip());
    }

    private synchronized String lastWords() {
        return String.join("\n", lastWords);
    }

    private synchronized void keep(String line) {
        if (lastWords.size() == 2 * KEPT_LINES) {
            // A stack trace starts with its cause, so keep the first lines as well as the last.
            List<String> lines = new ArrayList<>(lastWords);
            lines.remove(KEPT_LINES);
            lastWords.clear();
            lastWords.addAll(lines);
        }
        lastWords.add(line);
    }

    private void readOutput() {
        try (BufferedReader output = process.inputReader(StandardCharsets.UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                if (line.startsWith("@ ")) {
                    replies.add(line);
                } else {
                    keep(line);
                }
            }
        } catch (IOException e) {
            keep(e.toString());
        }
        replies.add(END);
    }
}
