package org.braidmpi.system.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.jvm.Folders;
import org.braidmpi.testing.Lab;

/** A command that has been started. Closing it kills whatever is left of it, and only that. */
public final class Running implements AutoCloseable {
    /** Every process of a run inherits this variable. Its prefix makes mpirun send it to other hosts too. */
    private static final String MARK = "OMPI_TEST_RUN";

    /** Processes that lose their launcher need a moment to go. */
    private static final Duration SETTLE = Duration.ofSeconds(10);

    private final List<String> command;
    private final String id = UUID.randomUUID().toString();
    private final Path scratch = Files.createTempDirectory(Path.of("/tmp"), "test");
    private final Path sharedMemory;
    private final Process process;
    private final long deadline;

    Running(List<String> command, Map<String, String> variables, byte[] stdin, Path folder, Duration limit)
            throws IOException {
        this.command = command;
        Path devShm = Path.of("/dev/shm");
        sharedMemory = Files.createTempDirectory(Files.isWritable(devShm) ? devShm : scratch, "test");
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.directory((folder != null ? folder : Files.createDirectory(scratch.resolve("work"))).toFile());
        Map<String, String> environment = builder.environment();
        environment
                .keySet()
                .removeIf(name -> name.matches("(OMPI|BRAID|SLURM|PBS|LSB|PMIX?|HYDRA)_.*|CLASSPATH|.*JAVA.*_OPTIONS"));
        environment.put(MARK, id);
        environment.put("JAVA_HOME", System.getProperty("java.home"));
        environment.put("BRAID_NO_BUILD", "1");
        environment.put("HOME", Files.createDirectory(scratch.resolve("home")).toString());
        environment.put(
                "XDG_CACHE_HOME",
                Lab.checkout().resolve("tests/system/target/cache").toString());
        environment.put("TMPDIR", Files.createDirectory(scratch.resolve("tmp")).toString());
        environment.put("OMPI_MCA_btl_sm_backing_directory", sharedMemory.toString());
        variables.forEach((name, value) -> environment.compute(name, (key, old) -> value));
        if (stdin != null) {
            builder.redirectInput(Files.write(scratch.resolve("in"), stdin).toFile());
        }
        builder.redirectOutput(scratch.resolve("out").toFile())
                .redirectError(scratch.resolve("err").toFile());
        deadline = System.nanoTime() + limit.toNanos();
        process = builder.start();
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public OutputStream input() {
        return process.getOutputStream();
    }

    /** Standard output so far. */
    public String out() {
        return new String(read("out"), StandardCharsets.UTF_8);
    }

    public String err() {
        return new String(read("err"), StandardCharsets.UTF_8);
    }

    /** Waits until standard output has this many lines that start with the prefix, and returns the rest of each. */
    public List<String> awaitLines(String prefix, int count) {
        while (true) {
            boolean last = !process.isAlive() || System.nanoTime() > deadline;
            List<String> lines =
                    out().lines().filter(line -> line.startsWith(prefix)).toList();
            if (lines.size() >= count) {
                return lines.stream()
                        .map(line -> line.substring(prefix.length()))
                        .toList();
            }
            if (last) {
                throw new AssertionError("no " + count + " lines start with \"" + prefix + "\"\n" + outcome(-1));
            }
            pause();
        }
    }

    /** Sends a signal, such as "INT", to a process that this run started. After "STOP", it has stopped. */
    public static void signal(long pid, String name) {
        try {
            assertEquals(
                    0,
                    new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid)
                            .start()
                            .waitFor());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
        if (name.equals("STOP")) {
            awaitStopped(pid);
        }
    }

    public static void awaitStopped(long pid) {
        Cluster.await(() -> hasStopped(pid), () -> "process " + pid + " did not stop");
    }

    /** The threads of a process run on until the one that was given the signal has had the processor. */
    private static boolean hasStopped(long pid) {
        return Stream.ofNullable(new File("/proc/" + pid + "/task").listFiles())
                .flatMap(Stream::of)
                .map(task -> ThisHost.read(task + "/status"))
                .noneMatch(status -> status.matches("(?s).*\nState:\t[RSD].*"));
    }

    /** Waits for the end, and fails the test at the time limit. */
    public Outcome finish() {
        try {
            if (!process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                throw new AssertionError("the run reached its time limit\n" + outcome(-1));
            }
        } catch (InterruptedException e) {
            throw new AssertionError("the test was interrupted\n" + outcome(-1), e);
        }
        for (long end = System.nanoTime() + SETTLE.toNanos(); !isOver() && System.nanoTime() < end; ) {
            pause();
        }
        return outcome(process.exitValue());
    }

    /** The live processes of this run, on Linux. */
    public List<ProcessHandle> processes() {
        return ProcessHandle.allProcesses().filter(this::isMarked).toList();
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        processes().forEach(ProcessHandle::destroyForcibly);
        Folders.removeTree(sharedMemory.toFile());
        Folders.removeTree(scratch.toFile());
    }

    static void pause() {
        LockSupport.parkNanos(10_000_000);
    }

    /** One look can miss a process: in the middle of exec, as when the watcher turns reaper, it shows no variables. */
    private boolean isOver() {
        if (!processes().isEmpty()) {
            return false;
        }
        pause();
        return processes().isEmpty();
    }

    private Outcome outcome(int status) {
        List<String> leftovers = new ArrayList<>();
        processes()
                .forEach(left -> leftovers.add("process " + left.pid() + " "
                        + left.info().commandLine().orElse("")));
        for (Path folder : List.of(sharedMemory, scratch.resolve("tmp"), scratch.resolve("work"))) {
            for (String name : Objects.requireNonNullElse(folder.toFile().list(), new String[0])) {
                leftovers.add("file " + folder.resolve(name));
            }
        }
        return new Outcome(command, status, read("out"), err(), leftovers);
    }

    private boolean isMarked(ProcessHandle other) {
        try {
            byte[] environment = Files.readAllBytes(Path.of("/proc/" + other.pid() + "/environ"));
            return new String(environment, StandardCharsets.ISO_8859_1).contains(MARK + "=" + id);
        } catch (IOException e) {
            return false;
        }
    }

    private byte[] read(String name) {
        try {
            return Files.readAllBytes(scratch.resolve(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
