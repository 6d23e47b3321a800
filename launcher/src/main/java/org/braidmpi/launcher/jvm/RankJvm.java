package org.braidmpi.launcher.jvm;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.braidmpi.base.host.MemoryLimit;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.LaunchSettings;
import org.braidmpi.launcher.options.Words;
import org.jspecify.annotations.Nullable;

/** Completes a rank's java command: Braid on its class path, and its share of the host's memory and processors. */
public final class RankJvm {
    /** As a command's program, this stands for the java that the agent itself runs on. */
    public static final String AGENTS_JAVA = "<agent>/java";

    /** The heaps of a host's ranks may fill half of its memory, as their direct buffers may take as much again. */
    private static final double HEAPS_PERCENT = 50;

    /** From about 30 GiB of a heap that the JVM sizes, references take twice the room and the class archive is off. */
    private static final long LARGEST_HEAP = 29L << 30;

    private final Map<String, String> environment;
    private final File folder;
    private final Settings settings;

    public RankJvm(Map<String, String> environment, File folder, Settings settings) {
        this.environment = environment;
        this.folder = folder;
        this.settings = settings;
    }

    /** {@code jobFolder} takes the files that the options name; with none, those options are left out. */
    public List<String> complete(
            JavaCommand given, int localRanks, int cores, boolean oneHost, @Nullable File jobFolder) {
        JavaCommand command = withBraid(given);
        String chosen = " " + String.join(" ", command.options());
        for (String variable : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
            chosen += " " + environment.getOrDefault(variable, "");
        }
        File found = Installation.findProgram(command.java(), environment, folder);
        boolean own = found == null && List.of("java", AGENTS_JAVA).contains(command.java());
        String java = own ? Installation.java().toString() : command.java();
        // Some options exist only in some versions, and the version of another java is not known.
        int version = own || isOwnJava(found) ? Runtime.version().feature() : 0;
        boolean usesSockets = !oneHost
                || settings.given().containsKey("btl")
                || settings.given().containsKey("btl_ofi_provider_include");
        // Or Java 24 and later warn when native code loads. The option slows the start, so other jobs go without.
        boolean nativeAccess = new File("/dev/infiniband").exists()
                || new File("/sys/class/cxi").exists()
                || (usesSockets && version >= 24);
        List<String> options = new ArrayList<>();
        ClassArchive archive = ClassArchive.find(settings);
        for (Dialect dialect : Dialect.values()) {
            if (archive != null && fitsArchive(command, chosen, dialect) && version > 0) {
                options.addAll(archive.rankOptions(dialect, isPlain(chosen)));
            }
        }
        if (settings.get(LaunchSettings.TUNE_JVM)) {
            options.addAll(tuning(chosen, localRanks, cores, MemoryLimit.ofThisProcess()));
            if (jobFolder != null && !chosen.contains("CompileCommandFile")) {
                options.add(CompilerHints.writeTo(new File(jobFolder, "compiler-hints")));
            }
            if (version > 0 && version < 25 && !chosen.contains("GCLockerRetry")) {
                // Without it the TCP transport pins no arrays, since an allocation might then fail for no reason.
                options.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:GCLockerRetryAllocationCount=1000000"));
            }
            // Left to itself glibc raises this limit, and then keeps the memory of direct buffers that were dropped.
            environment.putIfAbsent("MALLOC_MMAP_THRESHOLD_", "131072");
        }
        if (nativeAccess && !options.contains("--enable-native-access=ALL-UNNAMED")) {
            options.add("--enable-native-access=ALL-UNNAMED");
        }
        if (nativeAccess && command.form() == JavaCommand.Form.MODULE) {
            options.add("--enable-native-access=org.braidmpi");
        }
        options.addAll(command.options());
        return new JavaCommand(
                        java, options, command.classPath(), command.form(), command.target(), command.arguments())
                .words();
    }

    /** Options for what the user, whose own options are in {@code chosen}, has left open. */
    static List<String> tuning(String chosen, int localRanks, int cores, long memoryLimit) {
        List<String> options = new ArrayList<>();
        int share = Math.max(1, cores / localRanks);
        if (!choosesCollector(chosen)) {
            // The write barrier of G1 and its concurrent threads cost a rank more than its shorter pauses save.
            options.add(share > 2 ? "-XX:+UseParallelGC" : "-XX:+UseSerialGC");
            if (!chosen.contains(" -Xm") && !chosen.contains("-XX:New") && !chosen.contains("-XX:Max")) {
                // Each Status and Request would else land on memory that was never touched, and often cost a page
                // fault. The collector enlarges the generation for a program that needs it.
                options.add("-XX:NewSize=8m");
            }
        }
        if (!chosen.contains("GCThreads=") && !chosen.contains("ActiveProcessorCount=")) {
            options.add("-XX:ParallelGCThreads=" + share);
        }
        if (localRanks > 1 && !chosen.contains("CICompilerCount") && !chosen.contains("ActiveProcessorCount=")) {
            options.add("-XX:CICompilerCount=" + Math.max(2, Math.min(share / 2, 12)));
        }
        if (!chosen.contains(" -Xmx") && !chosen.contains("MaxHeapSize=") && !chosen.contains("-XX:MaxRAM")) {
            options.add("-XX:MaxRAMPercentage=" + Math.max(0.01, Math.floor(100 * HEAPS_PERCENT / localRanks) / 100));
            if (!chosen.contains("ErgoHeapSizeLimit")) {
                long heap = Math.min(LARGEST_HEAP, (long) (memoryLimit * (HEAPS_PERCENT / 100) / localRanks));
                options.add("-XX:ErgoHeapSizeLimit=" + Math.max(16, heap >> 20) + "m");
            }
        }
        if (!chosen.contains("UsePerfData") && !chosen.contains("jmxremote")) {
            // Its file slows the start, and is left behind by a rank that is killed.
            options.add("-XX:-UsePerfData");
        }
        return options;
    }

    /** Whether the user's options are only sizes, assertions, and properties that are not the JDK's. */
    private static boolean isPlain(String chosen) {
        for (String option : chosen.split(" ")) {
            boolean own = option.startsWith("-D") && !option.startsWith("-Dj") && !option.contains("sun.");
            if (!option.isEmpty()
                    && !own
                    && !option.startsWith("-Xm")
                    && !option.startsWith("-Xss")
                    && !option.equals("-ea")) {
                return false;
            }
        }
        return true;
    }

    private static boolean isOwnJava(@Nullable File java) {
        try {
            return java != null && Files.isSameFile(java.toPath(), Installation.java());
        } catch (IOException e) {
            return false;
        }
    }

    /** A JVM that rejects an archive does not fall back on the JDK's own. */
    private static boolean fitsArchive(JavaCommand command, String chosen, Dialect dialect) {
        for (String clash :
                List.of("-Xshare", "SharedArchive", "ArchiveClasses", "AOT", "UseZGC", "Compressed", "CompactObject")) {
            if (chosen.contains(clash)) {
                return false;
            }
        }
        return (command.classPath() + File.pathSeparator).startsWith(dialect.classPath() + File.pathSeparator);
    }

    private static boolean choosesCollector(String chosen) {
        for (String collector : List.of("Serial", "Parallel", "G1", "Z", "Shenandoah", "Epsilon")) {
            if (chosen.contains("Use" + collector + "GC")) {
                return true;
            }
        }
        return chosen.contains("-XX:G1");
    }

    private JavaCommand withBraid(JavaCommand command) {
        String braid = Installation.rankClassPath();
        List<String> options = new ArrayList<>(command.options());
        if (command.form() == JavaCommand.Form.MODULE) {
            for (int i = 0; i < options.size(); i++) {
                String option = options.get(i);
                if (option.startsWith("--module-path=") && !holdsBraid(option.substring(option.indexOf('=') + 1))) {
                    options.set(i, option + File.pathSeparator + braid);
                }
            }
            return new JavaCommand(
                    command.java(),
                    options,
                    command.classPath(),
                    command.form(),
                    command.target(),
                    command.arguments());
        }
        String classPath = command.effectiveClassPath(environment);
        boolean jar = command.form() == JavaCommand.Form.JAR;
        String mainClass = jar ? openJar(command.target(), options) : command.target();
        if (mainClass == null) {
            return command;
        }
        // Unlike java, mpjrun.sh takes a class path beside a jar.
        boolean joined = jar && command.classPath() != null && MpjArguments.device(command) != null;
        classPath = joined ? classPath + File.pathSeparator + command.classPath() : classPath;
        List<File> entries = JavaCommand.entries(classPath, folder);
        ClassPathSurvey survey = new ClassPathSurvey(entries);
        Dialect dialect = survey.settle(mainClass, asLaunched(command, CompiledDialect.of(mainClass, entries)));
        List<String> arguments = dialect == Dialect.MPJ ? MpjArguments.of(command) : command.arguments();
        if (survey.holdsBraid() && !joined) {
            return new JavaCommand(
                    command.java(),
                    command.options(),
                    command.classPath(),
                    command.form(),
                    command.target(),
                    arguments);
        }
        // Braid goes first, ahead of any jar of Open MPI or MPJ Express that an old script still names.
        classPath = survey.holdsBraid() ? classPath : dialect.classPath() + File.pathSeparator + classPath;
        return new JavaCommand(command.java(), options, classPath, JavaCommand.Form.CLASS, mainClass, arguments);
    }

    /** The dialect that a program was seen to use, if any; under mpjrun.sh it must be MPJ Express's. */
    static @Nullable Dialect asLaunched(JavaCommand command, @Nullable Dialect used) {
        if (MpjArguments.device(command) == null) {
            return used;
        }
        if (used == Dialect.MPI) {
            throw new LaunchError(
                    1, command.target() + " is written for " + used.origin() + "; start it with mpirun, not mpjrun.sh");
        }
        return Dialect.MPJ;
    }

    /**
     * As -jar ignores a class path, the jar is run by its main class, which this returns, and the rest of its manifest
     * becomes options. Null for a jar that java will refuse, with its own message.
     */
    private @Nullable String openJar(String jar, List<String> options) {
        try (JarFile file = new JarFile(Installation.resolve(folder, jar), false)) {
            Manifest manifest = file.getManifest();
            Attributes attributes = manifest == null ? new Attributes() : manifest.getMainAttributes();
            for (String name : List.of("Add-Opens", "Add-Exports")) {
                for (String opened : Words.split(Objects.requireNonNullElse(attributes.getValue(name), ""))) {
                    options.add("--" + name.toLowerCase(Locale.ROOT) + "=" + opened + "=ALL-UNNAMED");
                }
            }
            if (attributes.getValue("Enable-Native-Access") != null) {
                options.add("--enable-native-access=ALL-UNNAMED");
            }
            String mainClass = attributes.getValue("Main-Class");
            return mainClass == null ? null : mainClass.strip();
        } catch (IOException e) {
            return null;
        }
    }

    private boolean holdsBraid(String classPath) {
        return new ClassPathSurvey(JavaCommand.entries(classPath, folder)).holdsBraid();
    }
}
