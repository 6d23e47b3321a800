package org.braidmpi.launcher;

import java.io.File;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.Warnings;
import org.braidmpi.launcher.jvm.JavaCommand;
import org.braidmpi.launcher.jvm.MpjArguments;
import org.braidmpi.launcher.options.LaunchError;
import org.jspecify.annotations.Nullable;

/** {@code mpjrun.sh}: MPJ Express's command line, turned into mpirun's. */
public final class Mpjrun {
    public static final List<String> DEVICES = List.of("multicore", "niodev", "hybdev", "mxdev", "native");

    public static final String USAGE = """
            Usage: mpjrun.sh [options] [JVM options] (CLASS | -jar FILE | FILE.java) [arguments]
            Run a program written for MPJ Express. No daemon is needed.
              -np N
                  Start N ranks. Without it, one for each processor of this host.
              -dev DEVICE
                  multicore, the default, runs on this host. niodev, hybdev, mxdev and native
                  run on the hosts of the machines file, over the best transport that they have.
              -machinesfile FILE
                  Read the hosts from this file, not from ./machines.
              -wdir FOLDER
                  Run the ranks in this folder.
              -cp, -classpath PATH
                  The class path. The working folder and Braid are added.
              -psl BYTES
                  The longest standard send that is buffered; 128 KiB without it.
              -src
                  Ship Braid and the class path to the other hosts.
              -debug PORT
                  Each rank waits for a debugger on its host's loopback, at PORT plus twice its rank.
              --mca NAME VALUE
                  Give a setting. `braid info` lists them.
              -dport PORT, -mxboardnum N
                  Accepted and ignored.
              -h, --help
                  Print this help.
            """;

    private final Deque<String> words;
    private final List<String> jobOptions = new ArrayList<>();
    private final List<String> javaOptions = new ArrayList<>();
    private int ranks = Runtime.getRuntime().availableProcessors();
    private String device = "multicore";
    private String machines = "machines";
    private @Nullable String folder;
    private @Nullable String classPath;
    private int debugPort;
    private boolean help;

    private Mpjrun(List<String> arguments) {
        words = new ArrayDeque<>(arguments);
    }

    public static void main(String[] arguments) throws InterruptedException {
        try {
            List<String> line = translate(List.of(arguments), System.getenv());
            if (line.isEmpty()) {
                System.out.print(USAGE);
            } else {
                Mpirun.main(line.toArray(new String[0]));
            }
        } catch (LaunchError e) {
            Warnings.print(e.getMessage());
            System.exit(e.status());
        }
    }

    /** The arguments of mpirun; none if help is asked for. */
    static List<String> translate(List<String> arguments, Map<String, String> environment) {
        Mpjrun line = new Mpjrun(arguments);
        while (!line.words.isEmpty() && line.words.element().startsWith("-")) {
            line.option(line.words.remove());
        }
        return line.help ? List.of() : line.mpirunArguments(environment);
    }

    private void option(String word) {
        switch (word) {
            case "-np", "-n" -> ranks = number(word, 1, Integer.MAX_VALUE);
            case "-dev" -> device = operand(word);
            case "-machinesfile" -> machines = operand(word);
            case "-wdir" -> folder = operand(word);
            case "-cp", "-classpath", "--class-path" -> classPath = operand(word);
            case "-psl" -> jobOptions.addAll(List.of("--mca", "pml_eager_limit", operand(word)));
            case "--mca", "-mca" -> jobOptions.addAll(List.of("--mca", operand(word), operand(word)));
            case "-src" -> jobOptions.add("--preload-binary");
            case "-debug" -> debugPort = number(word, 1, 65535);
            case "-dport", "-mxboardnum" -> operand(word);
            case "-h", "-help", "--help" -> help = true;
            case "-jar" -> javaOptions.add(word);
            case "-profile" -> throw new LaunchError("-profile needs MPJ Express's TAU support, which Braid lacks");
            case "-yarn" -> throw new LaunchError("-yarn is not supported; Braid starts ranks by ssh or Slurm");
            default -> {
                javaOptions.add(word);
                if (JavaCommand.takesOperand(word)) {
                    javaOptions.add(operand(word));
                }
            }
        }
    }

    private List<String> mpirunArguments(Map<String, String> environment) {
        if (words.isEmpty()) {
            throw new LaunchError("mpjrun.sh needs a class or a jar to run; see mpjrun.sh -h");
        }
        if (!DEVICES.contains(device)) {
            throw new LaunchError("-dev is " + device + ", but must be one of " + String.join(", ", DEVICES));
        }
        if (debugPort > 0 && debugPort + 2L * (ranks - 1) > 65535) {
            throw new LaunchError("-debug is " + debugPort + ", which leaves no ports for " + ranks + " ranks");
        }
        if (words.contains(":")) {
            throw new LaunchError("a colon by itself cannot be passed as an argument");
        }
        List<String> line = new ArrayList<>(jobOptions);
        if (device.equals("multicore")) {
            line.addAll(List.of("--host", "localhost:" + ranks));
        } else if (new File(machines).exists() || !machines.equals("machines")) {
            line.addAll(List.of("--hostfile", machines, "--map-by", device.equals("hybdev") ? "slot" : "node"));
        } else if (!environment.containsKey("SLURM_JOB_ID")) {
            throw new LaunchError(
                    "-dev " + device + " needs a list of hosts: write the file machines, or give -machinesfile");
        }
        // Each rank of a debugged job has its own port, and so its own command.
        for (int part = 0; part < (debugPort > 0 ? ranks : 1); part++) {
            line.addAll(part > 0 ? List.of(":") : List.of());
            line.addAll(List.of("-n", debugPort > 0 ? "1" : Integer.toString(ranks)));
            line.addAll(folder == null ? List.of() : List.of("-wdir", folder));
            line.addAll(javaCommand(part, environment));
        }
        return line;
    }

    private List<String> javaCommand(int rank, Map<String, String> environment) {
        String name = device.equals("multicore") ? "smpdev" : device;
        List<String> command = new ArrayList<>(List.of("java", MpjArguments.DEVICE_OPTION + name));
        if (debugPort > 0) {
            command.add("-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=" + (debugPort + 2 * rank));
        }
        String path = classPath != null ? classPath : environment.getOrDefault("CLASSPATH", "");
        boolean jar = javaOptions.contains("-jar") || words.element().endsWith(".jar");
        if (!jar || !path.isEmpty()) {
            command.addAll(List.of("-cp", path.isEmpty() ? "." : jar ? path : path + File.pathSeparator + "."));
        }
        command.addAll(javaOptions);
        command.addAll(jar && !javaOptions.contains("-jar") ? List.of("-jar") : List.of());
        command.addAll(words);
        return command;
    }

    private String operand(String option) {
        if (words.isEmpty()) {
            throw new LaunchError(option + " needs a value");
        }
        return words.remove();
    }

    private int number(String option, int least, int most) {
        String text = operand(option);
        long value = text.matches("\\d{1,10}") ? Long.parseLong(text) : -1;
        if (value < least || value > most) {
            throw new LaunchError(option + " is " + text + ", but must be a number from " + least + " to " + most);
        }
        return (int) value;
    }
}
