package org.braidmpi.launcher.jvm;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.options.LaunchSettings;
import org.jspecify.annotations.Nullable;

/**
 * The class-data archives that spare the launcher and each rank the loading of their classes. One archive serves every
 * program, as it needs only the start of a class path to match, and Braid comes first. A JVM ignores an archive that
 * does not fit, so a stale one costs time and nothing else.
 */
public final class ClassArchive {
    /** The commands in bin/ name the folder for this JDK and this installation here. */
    public static final String VARIABLE = "BRAID_ARCHIVES";

    public static final String OF_TOOLS = "tools.jsa";

    private static final String STAMP = "made-for";
    private static final int STEP_SECONDS = 30;

    /** From Java 25 on: an archive that also holds the compiler's profiles of the everyday calls. */
    private static final String AOT_CACHE = "ranks.aot";

    private static final boolean HAS_AOT = Runtime.version().feature() >= 25;

    /** A JVM must have it both when it makes the cache and when it uses it, or neither time. */
    private static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    /** Mapping an archive where it was made for saves patching every pointer in it. */
    private static final List<String> IN_PLACE =
            List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0");

    private static final String TRAINING_JOB = "org.braidmpi.training.TrainingJob";

    private final Path folder;

    private ClassArchive(Path folder) {
        this.folder = folder;
    }

    /** Null if this process has no folder for archives, or is not to use it. */
    public static @Nullable ClassArchive find(Settings settings) {
        String folder = System.getenv().getOrDefault(VARIABLE, "");
        return folder.isEmpty() || !settings.get(LaunchSettings.ARCHIVE) ? null : new ClassArchive(Path.of(folder));
    }

    public Path folder() {
        return folder;
    }

    /**
     * For a rank that runs on this process's JDK, with the dialect's jar first on its class path. A JVM refuses the AOT
     * cache after any option that touches its modules, so only a {@code plain} command gets that.
     */
    List<String> rankOptions(Dialect dialect, boolean plain) {
        File cache = folder.resolve(AOT_CACHE).toFile();
        File archive = folder.resolve(ofRanks(dialect)).toFile();
        if (!isCurrent() || !archive.exists()) {
            return List.of();
        }
        List<String> options = new ArrayList<>(IN_PLACE);
        options.addAll(
                HAS_AOT && plain && dialect == Dialect.MPI && cache.exists()
                        ? List.of("-XX:AOTCache=" + cache, "-Xlog:aot*=off", NATIVE_ACCESS)
                        : List.of("-XX:SharedArchiveFile=" + archive));
        options.add("-Xlog:cds*=off");
        return options;
    }

    /**
     * Tries once for each JDK and build of Braid. It says nothing, and leaves the work to a job that is at it already.
     */
    public void makeIfStale() throws InterruptedException {
        if (isCurrent()) {
            return;
        }
        Path work = folder.resolve("work");
        try {
            Files.createDirectories(folder);
            try (FileChannel lockFile = FileChannel.open(
                            folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                    FileLock lock = lockFile.tryLock()) {
                if (lock != null && !isCurrent()) {
                    String identity = identity();
                    Folders.removeTree(work.toFile());
                    try {
                        make(Files.createDirectory(work));
                    } finally {
                        // A JVM that writes no list of classes, as OpenJ9, must not rehearse after every job.
                        Files.writeString(folder.resolve(STAMP), identity);
                        Folders.removeTree(work.toFile());
                    }
                }
            }
        } catch (IOException e) {
            // A full or read-only cache only makes starts slower.
        }
    }

    private static String ofRanks(Dialect dialect) {
        return dialect == Dialect.MPI ? "ranks.jsa" : "mpj-ranks.jsa";
    }

    private boolean isCurrent() {
        return ThisHost.read(folder.resolve(STAMP).toString()).equals(identity());
    }

    /** Of this JDK and this build of Braid. */
    static String identity() {
        StringBuilder identity = new StringBuilder(Installation.java() + " " + System.getProperty("java.vm.version"));
        for (String name : List.of(Installation.RANK_JAR, Installation.MPJ_JAR, Installation.TOOLS_JAR)) {
            File jar = Installation.lib().resolve(name).toFile();
            identity.append(' ').append(jar.length()).append(' ').append(jar.lastModified());
        }
        return identity.toString();
    }

    /** A rehearsed job shows which classes of the JDK a start needs. */
    private void make(Path work) throws IOException, InterruptedException {
        for (Dialect dialect : Dialect.values()) {
            Files.deleteIfExists(folder.resolve(ofRanks(dialect)));
        }
        Files.deleteIfExists(folder.resolve(OF_TOOLS));
        Files.deleteIfExists(folder.resolve(AOT_CACHE));
        Path rankList = work.resolve("ranks");
        Path toolList = work.resolve("tools");
        List<String> rank = Installation.toolCommand(TRAINING_JOB);
        List<String> job = Installation.toolCommand("org.braidmpi.launcher.Mpirun");
        job.add(1, "-XX:DumpLoadedClassList=" + toolList);
        job.addAll(List.of("--timeout", Integer.toString(STEP_SECONDS), "-n", "1"));
        job.addAll(rank);
        job.addAll(List.of(":", "-n", "1"));
        rank.add(1, "-XX:DumpLoadedClassList=" + rankList);
        job.addAll(rank);
        if (!succeeds(start(job, work))) {
            return;
        }
        Map<String, Process> dumps = new HashMap<>();
        for (Dialect dialect : Dialect.values()) {
            String name = ofRanks(dialect);
            if (new File(dialect.classPath()).exists()) {
                Path list = Files.copy(rankList, work.resolve(name + ".list"));
                dumps.put(name, dump(list, ownClasses(dialect), dialect.classPath(), work.resolve(name)));
            }
        }
        List<String> forSources = Stream.of(SourceCache.class, SourceProgram.class)
                .map(type -> type.getName().replace('.', '/'))
                .toList();
        dumps.put(OF_TOOLS, dump(toolList, forSources, Installation.toolsClassPath(), work.resolve(OF_TOOLS)));
        if (HAS_AOT && recordProfiles(work)) {
            dumps.put(AOT_CACHE, start(aotCommand("create", work, "-XX:AOTCache=" + work.resolve(AOT_CACHE)), work));
        }
        // A JVM that maps a half-written archive crashes, so each appears whole.
        for (Map.Entry<String, Process> dump : dumps.entrySet()) {
            if (succeeds(dump.getValue())) {
                Files.move(work.resolve(dump.getKey()), folder.resolve(dump.getKey()), StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    /** A rank compiles at its start whatever the training compiled, so that is kept to the way of a message. */
    private static boolean recordProfiles(Path work) throws IOException, InterruptedException {
        List<String> job = Installation.toolCommand("org.braidmpi.launcher.Mpirun");
        job.addAll(List.of("--timeout", Integer.toString(STEP_SECONDS), "-n", "1"));
        job.addAll(aotCommand("record", work, "-XX:CompileCommand=quiet"));
        for (String code :
                List.of("org/braidmpi", "mpi", "java/nio", "java/util/concurrent/atomic", "jdk/internal/misc")) {
            job.add("-XX:CompileCommand=compileonly," + code + "/*.*");
        }
        job.addAll(List.of(
                TRAINING_JOB, "busy", ":", "-n", "1", Installation.java().toString(), TRAINING_JOB, "busy"));
        return succeeds(start(job, work));
    }

    private static List<String> aotCommand(String mode, Path work, String option) {
        return List.of(
                Installation.java().toString(),
                NATIVE_ACCESS,
                "-XX:AOTMode=" + mode,
                "-XX:AOTConfiguration=" + work.resolve("profiles"),
                option,
                "-cp",
                Dialect.MPI.classPath());
    }

    private Process dump(Path list, List<String> more, String classPath, Path archive) throws IOException {
        Set<String> lines = new LinkedHashSet<>();
        Path standard = Path.of(System.getProperty("java.home"), "lib", "classlist");
        // The archive replaces the JDK's own, so it must hold what that holds.
        for (Path source : Files.exists(standard) ? List.of(standard, list) : List.of(list)) {
            for (String line : Files.readAllLines(source)) {
                int id = line.indexOf(" id: ");
                if (!line.contains(" source: ")) {
                    lines.add(id < 0 ? line : line.substring(0, id));
                }
            }
        }
        lines.addAll(more);
        Files.write(list, lines);
        return start(
                List.of(
                        Installation.java().toString(),
                        "-Xshare:dump",
                        "-XX:SharedClassListFile=" + list,
                        "-XX:SharedArchiveFile=" + archive,
                        "-cp",
                        classPath),
                Objects.requireNonNull(list.getParent()));
    }

    private static List<String> ownClasses(Dialect dialect) throws IOException {
        try (ZipFile jar = new ZipFile(dialect.classPath())) {
            return jar.stream()
                    .map(ZipEntry::getName)
                    .filter(name -> name.matches("(mpi|mpjbuf|mpjdev|xdev|org/braidmpi)/.*\\.class")
                            && !name.matches(".*(/shaded/|/openib/|/ofi/|/rdma/|/ffi/|-info).*"))
                    .map(name -> name.substring(0, name.length() - ".class".length()))
                    .toList();
        }
    }

    /** With none of the user's settings, allocation or options for Java. */
    private static Process start(List<String> command, Path work) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command).directory(work.toFile());
        builder.environment().keySet().retainAll(List.of("PATH", "LC_ALL", "LANG", "TMPDIR", "SystemRoot"));
        builder.environment().put("HOME", work.toString());
        return builder.redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    private static boolean succeeds(Process process) throws InterruptedException {
        if (process.waitFor(STEP_SECONDS, TimeUnit.SECONDS)) {
            return process.exitValue() == 0;
        }
        process.destroyForcibly();
        return false;
    }
}
