package org.braidmpi.runtime.dpm;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Settings;
import org.jspecify.annotations.Nullable;

/** The mpirun that starts the children of a spawn, as a job of their own. */
final class SpawnCommand {
    private static final String TOOLS_JAR = "braid-tools.jar";
    private static final List<String> HOST_KEYS = List.of("host", "add-host");
    private static final List<String> HOST_FILE_KEYS = List.of("hostfile", "add-hostfile");

    /** With one of these, mpirun finds hosts by itself. */
    private static final List<String> ALLOCATIONS = List.of(
            "SLURM_JOB_NODELIST",
            "SLURM_NODELIST",
            "PBS_NODEFILE",
            "PE_HOSTFILE",
            "LSB_MCPU_HOSTS",
            "HYDRA_HOST_FILE",
            "I_MPI_HYDRA_HOST_FILE");

    private final Settings settings;
    private final List<String> words = new ArrayList<>(List.of("--stdin", "none"));
    private boolean mayLeaveHost = ALLOCATIONS.stream().anyMatch(System.getenv()::containsKey);

    SpawnCommand(List<SpawnProgram> programs, Settings settings) {
        this.settings = settings;
        mayLeaveHost |= settings.given().containsKey("orte_default_hostfile");
        if (programs.isEmpty()) {
            throw new MpiError(ErrorClass.ARG, "commands is empty");
        }
        for (int i = 0; i < programs.size(); i++) {
            if (i > 0) {
                words.add(":");
            }
            add(programs.get(i));
        }
    }

    boolean mayLeaveHost() {
        return mayLeaveHost;
    }

    private void add(SpawnProgram program) {
        String command = program.command();
        if (command == null || command.isBlank() || command.startsWith("-")) {
            throw new MpiError(ErrorClass.ARG, "command is " + quoted(command) + ", but must name a program");
        }
        if (program.count() < 1) {
            throw new MpiError(ErrorClass.ARG, "maxprocs is " + program.count() + ", but must be at least 1");
        }
        words.addAll(List.of("-n", Integer.toString(program.count())));
        Map<String, String> info = program.info();
        mayLeaveHost |= addOption("--host", info, HOST_KEYS);
        mayLeaveHost |= addOption("--hostfile", info, HOST_FILE_KEYS);
        addOption("-wdir", info, List.of("wdir"));
        for (String variable : info.getOrDefault("env", "").lines().toList()) {
            String[] parts = variable.split("=", 2);
            if (parts.length < 2 || parts[0].isEmpty()) {
                throw new MpiError(
                        ErrorClass.INFO_VALUE, "the info key env has \"" + variable + "\", but needs NAME=VALUE lines");
            }
            words.addAll(List.of("-env", parts[0], parts[1]));
        }
        words.add(inPath(command, info.getOrDefault("path", "")));
        for (String argument : Objects.requireNonNullElse(program.arguments(), new String[0])) {
            // mpirun would take a lone colon for the start of another program.
            if (argument == null || argument.equals(":")) {
                throw new MpiError(ErrorClass.ARG, "argv has " + quoted(argument) + ", which no child can be given");
            }
            words.add(argument);
        }
    }

    private boolean addOption(String option, Map<String, String> info, List<String> keys) {
        for (String key : keys) {
            String value = info.get(key);
            if (value != null) {
                words.addAll(List.of(option, value));
                return true;
            }
        }
        return false;
    }

    private static String quoted(@Nullable String text) {
        return text == null ? "null" : "\"" + text + "\"";
    }

    private static String inPath(String command, String path) {
        for (String folder : path.split(File.pathSeparator, -1)) {
            File found = new File(folder, command);
            if (!folder.isEmpty() && found.isFile()) {
                return found.getAbsolutePath();
            }
        }
        return command;
    }

    /** The port's name goes in a variable, because it holds a secret and any user can read a command line. */
    Process start(String portName) {
        List<String> command = mpirun();
        command.addAll(words);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.INHERIT)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        Map<String, String> environment = builder.environment();
        settings.with(DynamicSettings.PARENT_PORT.name(), portName)
                .given()
                .forEach((name, value) -> environment.put(Settings.VARIABLE_PREFIX + name, value));
        environment.put("CLASSPATH", classPath(environment.get("CLASSPATH")));
        try {
            Process process = builder.start();
            process.getOutputStream().close();
            return process;
        } catch (IOException e) {
            throw new MpiError(ErrorClass.SPAWN, "mpirun cannot be started: " + e.getMessage(), e);
        }
    }

    /** A child that is given no class path finds what its parent finds, whatever its working folder. */
    private static String classPath(@Nullable String variable) {
        Set<String> entries = new LinkedHashSet<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            entries.add(new File(entry).getAbsolutePath());
        }
        entries.addAll(List.of(Objects.requireNonNullElse(variable, ".").split(File.pathSeparator, -1)));
        return String.join(File.pathSeparator, entries);
    }

    private List<String> mpirun() {
        String given = settings.get(DynamicSettings.MPIRUN);
        if (!given.isEmpty()) {
            return new ArrayList<>(List.of(given));
        }
        for (String rankJar : List.of(System.getenv().getOrDefault("BRAID_CLASSPATH", ""), ownJar())) {
            File tools = new File(new File(rankJar).getAbsoluteFile().getParentFile(), TOOLS_JAR);
            if (!rankJar.isEmpty() && tools.isFile()) {
                String java =
                        Path.of(System.getProperty("java.home"), "bin", "java").toString();
                String classPath = rankJar + File.pathSeparator + tools;
                return new ArrayList<>(
                        List.of(java, "-XX:TieredStopAtLevel=1", "-cp", classPath, "org.braidmpi.launcher.Mpirun"));
            }
        }
        // Another MPI's mpirun may come first on the PATH; the one beside braid is ours.
        for (String folder : System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1)) {
            if (new File(folder, "braid").isFile() && new File(folder, "mpirun").canExecute()) {
                return new ArrayList<>(List.of(new File(folder, "mpirun").getPath()));
            }
        }
        throw new MpiError(
                ErrorClass.SPAWN,
                "Braid's mpirun was not found. Put its bin folder on the PATH, or name it in the setting "
                        + DynamicSettings.MPIRUN.name());
    }

    private static String ownJar() {
        CodeSource source = SpawnCommand.class.getProtectionDomain().getCodeSource();
        try {
            return source == null ? "" : new File(source.getLocation().toURI()).getPath();
        } catch (URISyntaxException | IllegalArgumentException e) {
            return "";
        }
    }
}
