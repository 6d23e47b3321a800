package org.braidmpi.bench.worker;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** What this process uses, and whether its compilers are at work. */
public final class ThisJvm {
    private static final Path THREADS = Path.of("/proc/self/task");
    private static final long MAX_COMPILER_WAIT_NANOS = 2_000_000_000L;

    /** In a thread's stat file, counted from the end of its name. */
    private static final int CORE_FIELD = 37;

    private final int host = read(Path.of("/proc/sys/kernel/hostname")).hashCode();
    private final List<Path> compilers = compilerThreads();
    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private final @Nullable CompilationMXBean compilation = ManagementFactory.getCompilationMXBean();

    /** Linux only. */
    static long residentBytes() throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("VmRSS:")) {
                return 1024
                        * Long.parseLong(line.substring("VmRSS:".length(), line.length() - 2)
                                .strip());
            }
        }
        throw new IOException("/proc/self/status has no VmRSS");
    }

    /** Tells apart the cores of all hosts. It is NaN, which equals nothing, where the system does not say. */
    double currentCore() {
        String state = stateOf(Path.of("/proc/thread-self"));
        String[] fields = state.substring(state.lastIndexOf(')') + 1).split(" ");
        return fields.length > CORE_FIELD ? host * 65_536.0 + Integer.parseInt(fields[CORE_FIELD]) : Double.NaN;
    }

    long allocatedBytes() {
        return threads.getCurrentThreadAllocatedBytes();
    }

    long cpuNanos() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime();
    }

    /** Leaves the core to the compilers until they rest, and returns the milliseconds that they have worked so far. */
    public long awaitCompilers() {
        long start = System.nanoTime();
        while (isCompiling() && System.nanoTime() - start < MAX_COMPILER_WAIT_NANOS) {
            LockSupport.parkNanos(2_000_000);
        }
        return compilation == null ? 0 : compilation.getTotalCompilationTime();
    }

    /** The management bean counts only finished compilations, so a long one would look like rest. */
    private boolean isCompiling() {
        for (Path compiler : compilers) {
            if (stateOf(compiler).contains(") R ")) {
                return true;
            }
        }
        return false;
    }

    private static List<Path> compilerThreads() {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> all = Files.newDirectoryStream(THREADS)) {
            for (Path thread : all) {
                if (stateOf(thread).contains(" Compiler")) {
                    found.add(thread);
                }
            }
            return found;
        } catch (IOException notLinux) {
            return List.of();
        }
    }

    private static String stateOf(Path thread) {
        return read(thread.resolve("stat"));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file, StandardCharsets.ISO_8859_1);
        } catch (IOException absent) {
            return "";
        }
    }
}
