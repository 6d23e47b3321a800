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
import java.util.zip.ZipFile;
import org.braidmpi.core.settings.Settings;
import org.braidmpi.launcher.options.LaunchSettings;
import org.braidmpi.launcher.options.Words;
import org.jspecify.annotations.Nullable;

/** Completes a rank's java command: Braid on its class path, and its share of the host's memory and processors. */
public final class RankJvm {
    /** As a command's program, this stands for the java that the agent itself runs on. */
    public static final String AGENTS_JAVA = "<agent>/java";

    private static final String PROOF_OF_BRAID = "org/braidmpi/core/bootstrap/Bootstrap.class";

    /** The heaps of a host's ranks may fill half of its memory, as their direct buffers may take as much again. */
    private static final double HEAPS_PERCENT = 50;

    private final Map<String, String> environment;
    private final File folder;
    private final Settings settings;

    public RankJvm(Map<String, String> environment, File folder, Settings settings) {
        this.environment = environment;
        this.folder = folder;
        this.settings = settings;
    }

    public List<String> complete(JavaCommand given, int localRanks, int cores) {
        JavaCommand command = withBraid(given);
        String chosen = " " + String.join(" ", command.options());
        for (String variable : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
            chosen += " " + environment.getOrDefault(variable, "");
        }
        File found = Installation.findProgram(command.java(), environment, folder);
        boolean own = found == null && List.of("java", AGENTS_JAVA).contains(command.java());
        String java = own ? Installation.java().toString() : command.java();
        List<String> options = new ArrayList<>();
        ClassArchive archive = ClassArchive.find(settings);
        if (archive != null && (own || isOwnJava(found)) && fitsArchive(command, chosen)) {
            options.addAll(archive.rankOptions());
        }
        if (settings.get(LaunchSettings.TUNE_JVM)) {
            options.addAll(tuning(chosen, localRanks, cores));
        }
        // Or Java 24 and later warn when libibverbs loads. The option slows the start, so other hosts go without.
        if (new File("/dev/infiniband").exists()) {
            options.add("--enable-native-access=ALL-UNNAMED");
        }
        options.addAll(command.options());
        return new JavaCommand(
                        java, options, command.classPath(), command.form(), command.target(), command.arguments())
                .words();
    }

    /** Options for what the user, whose own options are in {@code chosen}, has left open. */
    static List<String> tuning(String chosen, int localRanks, int cores) {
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
        }
        if (!chosen.contains("UsePerfData") && !chosen.contains("jmxremote")) {
            // Its file slows the start, and is left behind by a rank that is killed.
            options.add("-XX:-UsePerfData");
        }
        return options;
    }

    private static boolean isOwnJava(@Nullable File java) {
        try {
            return java != null && Files.isSameFile(java.toPath(), Installation.java());
        } catch (IOException e) {
            return false;
        }
    }

    /** A JVM that rejects an archive does not fall back on the JDK's own. */
    private static boolean fitsArchive(JavaCommand command, String chosen) {
        for (String clash :
                List.of("-Xshare", "SharedArchive", "ArchiveClasses", "AOT", "UseZGC", "Compressed", "CompactObject")) {
            if (chosen.contains(clash)) {
                return false;
            }
        }
        return (command.classPath() + File.pathSeparator).startsWith(Installation.rankClassPath() + File.pathSeparator);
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
        if (holdsBraid(classPath)) {
            return command;
        }
        String mainClass =
                command.form() == JavaCommand.Form.JAR ? openJar(command.target(), options) : command.target();
        if (mainClass == null) {
            return command;
        }
        // Braid goes first, ahead of any mpi.jar of Open MPI that an old script still names.
        return new JavaCommand(
                command.java(),
                options,
                braid + File.pathSeparator + classPath,
                JavaCommand.Form.CLASS,
                mainClass,
                command.arguments());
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
        return holdsBraid(JavaCommand.entries(classPath, folder));
    }

    public static boolean holdsBraid(List<File> classPath) {
        for (File entry : classPath) {
            if (entry.isFile() ? jarHoldsBraid(entry) : new File(entry, PROOF_OF_BRAID).exists()) {
                return true;
            }
        }
        return false;
    }

    private static boolean jarHoldsBraid(File jar) {
        try (ZipFile zip = new ZipFile(jar)) {
            return zip.getEntry(PROOF_OF_BRAID) != null;
        } catch (IOException e) {
            return false;
        }
    }
}
