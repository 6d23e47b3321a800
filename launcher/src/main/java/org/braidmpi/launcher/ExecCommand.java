package org.braidmpi.launcher;

import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.jvm.ClassArchive;
import org.braidmpi.launcher.jvm.CompilerHints;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.jvm.JavaCommand;
import org.braidmpi.launcher.jvm.RankJvm;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.Words;
import org.braidmpi.launcher.placement.Allocation;
import org.jspecify.annotations.Nullable;

/**
 * {@code braid exec}: gives a rank that another launcher starts the JVM options of Braid's mpirun. A JVM cannot replace
 * itself, so this prints the command, and the script {@code braid} runs it.
 */
public final class ExecCommand implements Subcommand {
    @Override
    public String name() {
        return "exec";
    }

    @Override
    public String summary() {
        return "Run one rank under srun or another launcher, tuned as mpirun would.";
    }

    @Override
    public int run(List<String> arguments) {
        if (arguments.equals(List.of("--help"))) {
            System.out.println("Usage: srun braid exec java [OPTION]... PROGRAM [ARGUMENT]...\n" + summary());
            return 0;
        }
        File folder = new File("").getAbsoluteFile();
        JavaCommand java = arguments.isEmpty() ? null : JavaCommand.parse(arguments, folder);
        if (java == null) {
            throw new LaunchError("braid exec needs a java command that runs a program, but got " + arguments);
        } else if (File.separatorChar != '/') {
            throw new LaunchError("braid exec needs a Unix shell");
        }
        Map<String, String> given = Installation.userEnvironment();
        Map<String, String> environment = new TreeMap<>(given);
        int ranks = localRanks(given);
        List<String> command = new RankJvm(environment, folder, Settings.ofThisProcess())
                .complete(java, ranks, cores(ranks, given), false, hintsFolder());
        environment.entrySet().removeAll(given.entrySet());
        // The marks keep what this JVM itself logs from being run.
        StringBuilder script = new StringBuilder("<rank>");
        environment.forEach((name, value) -> script.append("export " + name + "=" + Words.quote(value) + ";"));
        System.out.println(
                script + command.stream().map(Words::quote).collect(Collectors.joining(" ", "exec ", "</rank>")));
        return 0;
    }

    /** 1 if no launcher says. */
    private static int localRanks(Map<String, String> environment) {
        for (String variable : List.of("MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE")) {
            if (environment.containsKey(variable)) {
                return Math.max(1, Words.natural(environment.getOrDefault(variable, "")));
            }
        }
        return Allocation.tasksOnThisNode(environment);
    }

    /** A rank that sees no more than its share of the host's processors is bound, and has those to itself. */
    private static int cores(int ranks, Map<String, String> environment) {
        int visible = Runtime.getRuntime().availableProcessors();
        String online = ThisHost.read("/sys/devices/system/cpu/online");
        int all = Words.natural(environment.getOrDefault("SLURM_CPUS_ON_NODE", ""));
        all = all > 0
                ? all
                : online.isBlank() ? visible : ThisHost.parseCpuList(online).cardinality();
        return (long) visible * ranks <= all ? visible * ranks : visible;
    }

    /** There is no job's folder, so they lie in the user's cache, if that can be written. */
    private static @Nullable File hintsFolder() {
        String cache = System.getenv().getOrDefault(ClassArchive.VARIABLE, "");
        File folder = new File(cache, "hints-" + Integer.toHexString(CompilerHints.METHODS.hashCode()));
        return !cache.isEmpty() && (folder.mkdirs() || folder.canWrite()) ? folder : null;
    }
}
