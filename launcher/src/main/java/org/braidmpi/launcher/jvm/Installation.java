package org.braidmpi.launcher.jvm;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where Braid's jars and this JVM are. */
public final class Installation {
    /** The dialect {@code mpi} and all below it: the one jar that a rank needs. */
    public static final String RANK_JAR = "braid.jar";

    /** The same for the dialect of MPJ Express, under the name that its scripts use. */
    public static final String MPJ_JAR = "mpj.jar";

    public static final String TOOLS_JAR = "braid-tools.jar";

    /** The commands in bin/ give Java a UTF-8 locale, lest it garble arguments, and keep the user's LC_ALL here. */
    private static final String SAVED_LOCALE = "BRAID_SAVED_LC_ALL";

    private Installation() {}

    /** The folder of the jars. */
    public static Path lib() {
        String given = System.getProperty("braid.lib");
        if (given != null) {
            return Path.of(given);
        }
        try {
            Path jar = Path.of(Installation.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return Objects.requireNonNull(jar.getParent());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String rankClassPath() {
        return lib().resolve(RANK_JAR).toString();
    }

    /** For a JVM that runs one of the tools. */
    public static String toolsClassPath() {
        return rankClassPath() + File.pathSeparator + lib().resolve(TOOLS_JAR);
    }

    public static Path java() {
        return Path.of(System.getProperty("java.home"), "bin", File.separatorChar == '/' ? "java" : "java.exe");
    }

    /** The start of a command that runs a tool's main class in a JVM of its own, quick to start and small. */
    public static List<String> toolCommand(String mainClass) {
        return new ArrayList<>(List.of(
                java().toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:ParallelGCThreads=1",
                "-XX:-UsePerfData",
                "-cp",
                toolsClassPath(),
                mainClass));
    }

    public static String version() {
        return Objects.requireNonNullElse(Installation.class.getPackage().getImplementationVersion(), "unpackaged");
    }

    /** This process's variables as the user had them. */
    public static Map<String, String> userEnvironment() {
        Map<String, String> environment = new HashMap<>(System.getenv());
        restoreLocale(environment);
        return environment;
    }

    public static void restoreLocale(Map<String, String> environment) {
        String saved = environment.remove(SAVED_LOCALE);
        if (saved != null && saved.isEmpty()) {
            environment.remove("LC_ALL");
        } else if (saved != null) {
            environment.put("LC_ALL", saved);
        }
    }

    /** The file that a shell would run for this name, or null. It looks in {@code folder} last. */
    public static @Nullable File findProgram(String name, Map<String, String> environment, File folder) {
        boolean bare = name.indexOf('/') < 0 && name.indexOf(File.separatorChar) < 0;
        // Windows spells the variable Path, and leaves .exe out of a command.
        String path = environment.getOrDefault("PATH", environment.getOrDefault("Path", "/usr/bin:/bin"));
        String places = bare ? path + File.pathSeparator : "";
        for (String place : places.split(File.pathSeparator, -1)) {
            File found = resolve(resolve(folder, place), name);
            found = File.separatorChar == '/' || found.isFile() ? found : new File(found + ".exe");
            if (found.isFile() && (!bare || found.canExecute())) {
                return found;
            }
        }
        return null;
    }

    public static File resolve(File folder, String path) {
        return new File(path).isAbsolute() ? new File(path) : new File(folder, path);
    }
}
