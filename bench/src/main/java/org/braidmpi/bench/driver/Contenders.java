package org.braidmpi.bench.driver;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.braidmpi.bench.cases.Worker;
import org.braidmpi.bench.results.Series;
import org.braidmpi.launcher.jvm.Installation;

/**
 * Who takes part.
 *
 * @param javaHome the JDK that Braid runs on
 * @param options for Braid's mpirun
 * @param variants further options, each set of which makes a rival of Braid itself; or the folder of another Braid
 * @param mpj whether Braid is called in the dialect of MPJ Express
 */
public record Contenders(
        Path javaHome,
        List<String> options,
        List<String> jvmOptions,
        List<List<String>> variants,
        List<Peer> peers,
        boolean mpj) {

    /** The variant with no options, which is a rival only of the other dialect. */
    public static final List<String> PLAIN = List.of();

    /** Braid's own figures are then those of MPJ Express's dialect. Variants stay in {@code mpi}. */
    public Contenders inMpj() {
        return new Contenders(javaHome, options, jvmOptions, variants, peers, true);
    }

    /** With further options for Braid and all its variants. */
    public Contenders with(List<String> more) {
        List<String> all = new ArrayList<>(options);
        all.addAll(more);
        return new Contenders(javaHome, all, jvmOptions, variants, peers, mpj);
    }

    /** Braid comes first. */
    public List<Contender> contenders(Setup setup) throws IOException {
        List<Contender> all = new ArrayList<>(List.of(braid(Series.BRAID, setup, List.of())));
        for (List<String> variant : variants) {
            all.add(braid(nameOf(variant), setup, variant));
        }
        for (Peer peer : peers) {
            all.addAll(peer.contenders(setup));
        }
        if (setup.threaded()) {
            all.replaceAll(one -> one.withVariable(one.name(), Worker.THREADS_VARIABLE, "1"));
        }
        return all;
    }

    public static String nameOf(List<String> variant) {
        return ("braid/" + (variant.isEmpty() ? "mpi" : String.join(" ", variant))).replace("--mca ", "");
    }

    public String javaVersion() throws IOException, InterruptedException {
        return Session.outputOf(List.of(java(), "--version"), Map.of())
                .lines()
                .filter(line -> !line.contains("Picked up"))
                .findFirst()
                .orElse("");
    }

    String java() {
        return javaHome.resolve("bin").resolve("java").toString();
    }

    private Contender braid(String name, Setup setup, List<String> variant) throws IOException {
        List<String> command = new ArrayList<>(setup.confinement());
        Path other = variant.size() == 1 ? Path.of(variant.get(0), "bin", "mpirun") : null;
        boolean elsewhere = other != null && Files.isExecutable(other);
        command.addAll(List.of(String.valueOf(elsewhere ? other : mpirun()), "-n", String.valueOf(setup.ranks())));
        if (!setup.transport().equals("sm")) {
            command.addAll(List.of("--mca", "btl", setup.transport()));
        }
        command.addAll(options);
        command.addAll(elsewhere ? PLAIN : variant);
        command.add(java());
        command.addAll(jvmOptions);
        // The other installation's mpirun adds its own braid.jar.
        String tools = elsewhere
                ? Installation.lib().resolve(Installation.TOOLS_JAR).toString()
                : Installation.toolsClassPath();
        command.addAll(
                mpj && name.equals(Series.BRAID)
                        ? List.of(
                                "-cp",
                                MpjTwin.classPath(),
                                Sources.copyOf(MpjTwin.FILE).toString())
                        : List.of("-cp", tools));
        return new Contender(name, true, command, Map.of("JAVA_HOME", javaHome.toString(), "BRAID_NO_BUILD", "1"));
    }

    /** The script itself, so that start-up is timed as users meet it. The jars are one or three folders down. */
    private static Path mpirun() throws IOException {
        for (String home : List.of("..", "../../..")) {
            Path script = Installation.lib().resolve(home).resolve("bin/mpirun").normalize();
            if (Files.isExecutable(script)) {
                return script;
            }
        }
        throw new IOException("there is no bin/mpirun beside " + Installation.lib());
    }
}
