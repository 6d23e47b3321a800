package org.braidmpi.junit;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.braidmpi.launcher.Mpirun;
import org.braidmpi.launcher.jvm.Folders;
import org.braidmpi.launcher.jvm.Installation;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

/** Runs a test's ranks as processes, under the real launcher, with the class path of this JVM. */
final class ProcessJob {
    private ProcessJob() {}

    static void run(int ranks, Map<String, String> settings, Class<?> testClass, Method method, List<Object> arguments)
            throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("braid-junit");
        try {
            writeJars(folder);
            String java = Installation.java().toString();
            String jar = folder.resolve(Installation.RANK_JAR).toString();
            List<String> command = new ArrayList<>(List.of(
                    java,
                    "-Dbraid.lib=" + folder,
                    "-cp",
                    jar,
                    Mpirun.class.getName(),
                    "-n",
                    "" + ranks,
                    "--stdin",
                    "none"));
            settings.forEach((name, value) -> command.addAll(List.of("--mca", name, value)));
            command.addAll(List.of(
                    java,
                    "-ea",
                    "-cp",
                    jar,
                    RankProcess.class.getName(),
                    folder.toString(),
                    testClass.getName(),
                    method.getName()));
            for (int i = 0; i < arguments.size(); i++) {
                command.addAll(List.of(
                        method.getParameterTypes()[i].getName(),
                        "=" + asText(method.getParameterTypes()[i], arguments.get(i))));
            }
            supervise(command, folder);
        } finally {
            Folders.removeTree(folder.toFile());
        }
    }

    private static String asText(Class<?> type, Object argument) {
        if (!RankBody.isWorld(type) && type != Path.class && type != File.class && type != String.class) {
            throw new ExtensionConfigurationException("a parameter is a " + type.getSimpleName()
                    + ", but only a communicator, a Path, a File or a String can reach a rank that is a process");
        }
        return RankBody.isWorld(type) ? "" : argument.toString();
    }

    /** The launcher expects an installation's two jars. Each of these only points at the test's class path. */
    private static void writeJars(Path folder) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .map(entry -> Path.of(entry).toUri().toASCIIString())
                                .collect(Collectors.joining(" ")));
        for (String name : List.of(Installation.RANK_JAR, Installation.TOOLS_JAR)) {
            new JarOutputStream(Files.newOutputStream(folder.resolve(name)), manifest).close();
        }
    }

    private static void supervise(List<String> command, Path folder) throws IOException, InterruptedException {
        Path out = folder.resolve("out");
        Path err = folder.resolve("err");
        Process launcher = new ProcessBuilder(command)
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        int status;
        try {
            status = launcher.waitFor();
        } finally {
            // After an interrupt, such as a time limit's: the launcher ends its ranks.
            launcher.toHandle().destroy();
            Files.copy(out, System.out);
            Files.copy(err, System.err);
        }
        Path assumption = folder.resolve(RankProcess.FAILED_ASSUMPTION);
        if (Files.exists(assumption)) {
            throw new TestAbortedException(Files.readString(assumption));
        } else if (status != 0) {
            throw new AssertionFailedError("the job ended with status " + status + "\n"
                    + new String(Files.readAllBytes(err), StandardCharsets.UTF_8));
        }
    }
}
