package org.braidmpi.launcher.job;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.braidmpi.launcher.agent.SharedStreams;
import org.braidmpi.launcher.agent.Worker;
import org.braidmpi.launcher.options.Words;
import org.braidmpi.launcher.placement.Host;
import org.jspecify.annotations.Nullable;

/** The one srun that starts all of a job's agents. To the rest of mpirun, each of its tasks is a process of its own. */
final class SlurmStep {
    private static final String NAMES = "<names>";
    private static final String EXITED = "<exited>";
    private static final int QUEUED_LINES = 256;

    private final Map<String, Task> byHost = new LinkedHashMap<>();
    private final Map<String, Task> byLabel = new HashMap<>();
    private final Process srun;

    private volatile boolean someAreStuck;

    /** @param script what the sh of each task runs */
    SlurmStep(ProcessBuilder builder, List<Host> hosts, String script) throws IOException {
        for (Host host : hosts) {
            byHost.put(host.name(), new Task());
        }

        srun = builder.redirectErrorStream(true).start();
        // The shell stays to tell of the agent's end, also through the signals that Slurm sends to a whole step.
        String wrapped = "{\ntrap : HUP INT TERM USR1 USR2\necho \"" + NAMES + "$SLURMD_NODENAME $(uname -n)\"\n(\n"
                + script + ")\necho \"" + EXITED + "$?\"\nexit 0\n}";
        new Worker("braid-script") {
            @Override
            protected void work() throws IOException {
                writeLine(wrapped);
            }
        }.start();
        new Worker("braid-srun") {
            @Override
            protected void work() throws IOException, InterruptedException {
                readAll();
            }
        }.start();
    }

    Process taskOn(Host host) {
        return Objects.requireNonNull(byHost.get(host.name()));
    }

    private synchronized void writeLine(String line) throws IOException {
        srun.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        srun.getOutputStream().flush();
    }

    private void readAll() throws IOException, InterruptedException {
        try (BufferedReader lines = srun.inputReader(StandardCharsets.UTF_8)) {
            for (String line; (line = lines.readLine()) != null; ) {
                take(line);
            }
        } finally {
            int status = srun.waitFor();
            for (Task task : byHost.values()) {
                task.onExit(status);
            }
        }
    }

    /** srun starts a task's line with its number and a colon. */
    private void take(String line) throws InterruptedException {
        int colon = line.indexOf(": ");
        String label = line.substring(0, Math.max(0, colon)).strip();
        String text = line.substring(colon < 0 ? 0 : colon + 2);
        Task task = byLabel.get(label);
        if (task != null) {
            task.take(text);
        } else if (!text.startsWith(NAMES) || !identify(label, text.substring(NAMES.length()))) {
            for (Task each : byHost.values()) {
                each.add(line);
            }
        }
    }

    /** Slurm numbers the tasks in its own order of nodes. */
    private boolean identify(String label, String names) {
        for (String name : names.split(" ", -1)) {
            Task task = byHost.getOrDefault(name, byHost.get(name.split("\\.", -1)[0]));
            if (task != null && task.label == null) {
                task.label = label;
                byLabel.put(label, task);
                return true;
            }
        }
        return false;
    }

    /** mpirun has done with a host. After the last, the step ends. */
    void release(Host host, boolean isLast) throws InterruptedException {
        Process task = taskOn(host);
        someAreStuck |= task.isAlive();
        task.destroy();
        if (isLast && (someAreStuck || !srun.waitFor(2, TimeUnit.SECONDS))) {
            RemoteShell.end(srun);
        }
    }

    private final class Task extends Process {
        private final BlockingQueue<Optional<String>> lines = new ArrayBlockingQueue<>(QUEUED_LINES);
        private final StringBuilder pieces = new StringBuilder();
        private final CountDownLatch exited = new CountDownLatch(1);
        private volatile @Nullable String label;
        private volatile int status;
        private volatile boolean dropped;

        void take(String text) throws InterruptedException {
            if (text.startsWith(SharedStreams.PIECE)) {
                pieces.append(text, SharedStreams.PIECE.length(), text.length());
            } else if (text.startsWith(SharedStreams.LAST_PIECE)) {
                add(pieces.append(text, SharedStreams.LAST_PIECE.length(), text.length())
                        .toString());
                pieces.setLength(0);
            } else if (text.contains(EXITED)) {
                onExit(Words.natural(text.substring(text.indexOf(EXITED) + EXITED.length())));
            } else {
                add(text);
            }
        }

        void add(String line) throws InterruptedException {
            if (isAlive()) {
                enqueue(Optional.of(line));
            }
        }

        /** A reader that has given up must not hold up the other tasks. */
        private void enqueue(Optional<String> line) throws InterruptedException {
            while (!lines.offer(line, 1, TimeUnit.SECONDS) && !dropped) {
                dropped = !srun.isAlive();
            }
        }

        void onExit(int code) throws InterruptedException {
            if (isAlive()) {
                status = code;
                exited.countDown();
                enqueue(Optional.empty());
            }
        }

        @Override
        public InputStream getInputStream() {
            return new SharedStreams.LineStream() {
                @Override
                protected @Nullable String nextLine() throws IOException {
                    try {
                        return lines.take().orElse(null);
                    } catch (InterruptedException e) {
                        throw new IOException(e);
                    }
                }
            };
        }

        @Override
        public OutputStream getOutputStream() {
            return new SharedStreams.LineSink() {
                @Override
                protected void onLine(String text) throws IOException {
                    writeLine(SharedStreams.addressOf(String.valueOf(label)) + text);
                }

                @Override
                public void close() throws IOException {
                    onLine(SharedStreams.END);
                }
            };
        }

        @Override
        public InputStream getErrorStream() {
            return InputStream.nullInputStream();
        }

        @Override
        public boolean isAlive() {
            return exited.getCount() > 0;
        }

        @Override
        public int waitFor() throws InterruptedException {
            exited.await();
            return status;
        }

        @Override
        public boolean waitFor(long time, TimeUnit unit) throws InterruptedException {
            return exited.await(time, unit);
        }

        @Override
        public int exitValue() {
            return status;
        }

        /** Ends the agent's input, on a thread of its own because srun may have stopped reading. */
        @Override
        public void destroy() {
            dropped = true;
            new Worker("braid-srun-end") {
                @Override
                protected void work() throws IOException {
                    getOutputStream().close();
                }
            }.start();
        }
    }
}
