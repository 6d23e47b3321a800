package org.braidmpi.launcher.job;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.agent.RemoteAgent;
import org.braidmpi.launcher.agent.SparePaths;
import org.braidmpi.launcher.agent.Worker;
import org.braidmpi.launcher.jvm.ClassArchive;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.jvm.JavaCommand;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.LaunchSettings;
import org.braidmpi.launcher.options.Option;
import org.braidmpi.launcher.options.Words;
import org.braidmpi.launcher.placement.Allocation;
import org.braidmpi.launcher.placement.Host;
import org.jspecify.annotations.Nullable;

/**
 * How an agent is started on another host. The only remote command is {@code sh}, which reads its script from standard
 * input: so nothing depends on the login shell, and no word of the user's is ever parsed by one.
 */
final class RemoteShell {
    /** These describe the user's ranks or an enclosing step, and srun would apply them to the agents. */
    private static final List<String> NOT_FOR_AGENTS = Words.split("""
        SLURM_NTASKS_PER_ SLURM_CPU_BIND SLURM_LABELIO SLURM_DISTRIBUTION SLURM_HOSTFILE SLURM_UNBUFFEREDIO
        SLURM_CPUS_PER_ SRUN_CPUS_PER_ SLURM_TRES_PER_TASK SLURM_EXACT SLURM_GPUS SLURM_STDINMODE SLURM_STDOUTMODE
        """);

    /** Slurm exports this for Open MPI's sake, from version 23.11 on. */
    private static final String EXTERNAL_LAUNCHER = "--external-launcher";

    /** A pod may first have to fetch its image. */
    private static final int POD_START_SECONDS = 600;

    private final JobPlan plan;
    private final Settings settings;
    private final String method;
    private final String script;
    private final List<Host> hosts = new ArrayList<>();
    private final Set<String> loggedOut = new HashSet<>();
    private @Nullable SlurmStep step;
    private final List<Consumer<SparePaths>> waitingForSparePaths = new ArrayList<>();
    private @Nullable SparePaths sparePaths;

    RemoteShell(JobPlan plan) {
        this.plan = plan;
        settings = plan.settings();
        String chosen = settings.get(LaunchSettings.METHOD);
        boolean slurm = Allocation.inSlurm(plan.environment()) && !settings.isGiven(LaunchSettings.RSH_AGENT);
        method = chosen.equals("auto") ? (slurm ? "slurm" : "ssh") : chosen;
        script = writeScript();
        for (Host host : plan.hostsToStart()) {
            if (!plan.isLocal(host)) {
                hosts.add(host);
            }
        }
    }

    /** Opens mpirun's end on a thread of its own, so that no login waits for it. */
    void openSparePaths(int agents) {
        if (!method.equals("fork")) {
            new Worker("braid-spare-path") {
                @Override
                protected void work() {
                    onOpened(SparePaths.open(agents, settings));
                }
            }.start();
        }
    }

    private synchronized void onOpened(@Nullable SparePaths opened) {
        sparePaths = opened;
        if (opened != null) {
            waitingForSparePaths.forEach(use -> use.accept(opened));
        }
        waitingForSparePaths.clear();
    }

    /** Runs it once they are open, which in a job that has none is never. */
    synchronized void withSparePaths(Consumer<SparePaths> use) {
        if (sparePaths != null) {
            use.accept(sparePaths);
        } else {
            waitingForSparePaths.add(use);
        }
    }

    int startSeconds() {
        return hostsComeLate() && !settings.isGiven(LaunchSettings.START_TIMEOUT)
                ? POD_START_SECONDS
                : settings.get(LaunchSettings.START_TIMEOUT);
    }

    /** The MPI Operator starts the launcher's pod beside the workers', whose names and sshd may not be there yet. */
    boolean hostsComeLate() {
        return plan.environment().containsKey("K_MPI_JOB_ROLE") && !isShared();
    }

    /** Whether one process, whose input reaches every agent, starts them all. */
    boolean isShared() {
        return method.equals("slurm");
    }

    /** How long a shared stream's agent is kept waiting for its spare path. What that saves grows with the hosts. */
    int spareWaitMillis() {
        return isShared() && settings.get(LaunchSettings.SPARE_PATH) ? Math.min(3000, 20 * hosts.size()) : 0;
    }

    /** What to add when no agent can be started. */
    String advice() {
        return plan.environment().containsKey("PBS_JOBID")
                ? "\n  Under PBS, Braid's mpirun needs ssh between the nodes,"
                        + " since pbs_tmrsh passes on no input or output."
                        + " Where ssh is forbidden, use the site's own launcher: mpiexec braid exec java ..."
                : "";
    }

    int silenceSeconds() {
        return settings.get(LaunchSettings.HOST_TIMEOUT);
    }

    /** The remote shell and its arguments. It throws if there is none. */
    List<String> commandFor(Host host) {
        return switch (method) {
            case "fork" -> List.of("sh");
            case "slurm" -> List.of("srun");
            default -> ssh(host);
        };
    }

    /** Starts an agent, whose standard streams are those of the result. */
    Process logIn(Host host, List<String> command) throws IOException {
        if (isShared()) {
            return step().taskOn(host);
        }
        Process started = builderFor(command).start();
        new Worker("braid-script") {
            @Override
            protected void work() throws IOException {
                started.getOutputStream().write(script.getBytes(StandardCharsets.UTF_8));
                started.getOutputStream().flush();
            }
        }.start();
        return started;
    }

    private synchronized SlurmStep step() throws IOException {
        step = step != null ? step : new SlurmStep(builderFor(srun()), hosts, script);
        return step;
    }

    /** Ends what {@link #logIn} has returned, or with null notes that the host was never logged in to. */
    void logOut(Host host, @Nullable Process started) throws InterruptedException {
        SlurmStep shared;
        boolean isLast;
        synchronized (this) {
            shared = step;
            isLast = loggedOut.add(host.name()) && loggedOut.size() == hosts.size();
        }
        if (shared != null) {
            shared.release(host, isLast);
        } else if (started != null) {
            end(started);
        }
    }

    static void end(Process started) throws InterruptedException {
        if (started.isAlive()) {
            List<ProcessHandle> children = started.descendants().toList();
            started.toHandle().destroy();
            if (!started.waitFor(300, TimeUnit.MILLISECONDS)) {
                started.toHandle().destroyForcibly();
            }
            children.forEach(ProcessHandle::destroy);
        }
    }

    private ProcessBuilder builderFor(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(command));
        if (File.separatorChar == '/') {
            // Ctrl-Z reaches ssh too, which must stay awake to tell the agent of it.
            builder.command().addAll(0, List.of("/bin/sh", "-c", "trap '' TSTP; exec \"$@\"", "sh"));
        }
        Installation.restoreLocale(builder.environment());
        builder.environment().remove(ClassArchive.VARIABLE);
        for (String name : List.copyOf(builder.environment().keySet())) {
            for (String start : NOT_FOR_AGENTS) {
                if (name.startsWith(start)) {
                    builder.environment().remove(name);
                }
            }
        }
        return builder;
    }

    private List<String> srun() {
        StringJoiner names = new StringJoiner(",", "--nodelist=", "");
        for (Host host : hosts) {
            names.add(host.name());
        }
        List<String> command = new ArrayList<>(
                List.of("srun", "--nodes=" + hosts.size(), "--ntasks=" + hosts.size(), names.toString()));
        // What the loss of a host means is for mpirun to decide.
        command.addAll(Words.split("""
            --ntasks-per-node=1 --overlap --whole --mpi=none --cpu-bind=none --export=ALL --quiet --job-name=braid
            --label --kill-on-bad-exit=0 --wait=0 --no-kill
            """));
        command.addAll(Words.split(settings.get(LaunchSettings.SLURM_ARGS)));
        String inherited = plan.environment().getOrDefault("OMPI_MCA_plm_slurm_args", "");
        if (inherited.contains(EXTERNAL_LAUNCHER) && !command.contains(EXTERNAL_LAUNCHER)) {
            command.add(EXTERNAL_LAUNCHER);
        }
        command.add("sh");
        return command;
    }

    private List<String> ssh(Host host) {
        String agents = settings.get(LaunchSettings.RSH_AGENT);
        for (String candidate : agents.split(agents.contains(" ") ? "\\s+:\\s+" : ":")) {
            List<String> command = Words.split(candidate);
            File found = command.isEmpty()
                    ? null
                    : Installation.findProgram(command.get(0), plan.environment(), new File("."));
            if (found == null || found.getName().equals("pbs_tmrsh")) {
                continue;
            }
            command.set(0, found.getPath());
            command.addAll(Words.split(settings.get(LaunchSettings.RSH_ARGS)));
            if (found.getName().equals("ssh")) {
                command.addAll(List.of("-x", "-T"));
                // Of an option that is given twice ssh takes the first, so the user's wins.
                command.addAll(List.of("-o", "ConnectTimeout=" + Math.min(20, startSeconds())));
            }
            if (host.port() != 0) {
                command.addAll(List.of("-p", Integer.toString(host.port())));
            }
            if (!host.user().isEmpty()) {
                command.addAll(List.of("-l", host.user()));
            }
            command.addAll(List.of(host.name(), "sh"));
            return command;
        }
        throw new LaunchError(
                LaunchError.NOT_FOUND,
                "cannot reach " + host.name() + ": the remote shell \"" + agents + "\" (the setting plm_rsh_agent) "
                        + (agents.contains("pbs_tmrsh") ? "cannot be used" : "was not found") + advice());
    }

    /** One compound command, so that sh has read it all before the agent takes over standard input. */
    private String writeScript() {
        String prefix = plan.options().text(Option.PREFIX, "");
        boolean ship = plan.options().has(Option.PRELOAD_BINARY);
        return "{\n"
                + "java=" + Words.quote(Installation.java().toString()) + "\n"
                + "lib=" + Words.quote(prefix.isEmpty() ? Installation.lib().toString() : prefix + "/lib") + "\n"
                + """
                [ -x "$java" ] || java=${JAVA_HOME:-/nonexistent}/bin/java
                [ -x "$java" ] || java=$(command -v java) || { echo "no java was found there" >&2; exit 127; }
                set --
                """
                + (ship ? shipJars() : useArchives())
                + """
                [ -r "$lib/braid-tools.jar" ] || {
                  echo "Braid is not in $lib there. Name its folder with --prefix, or ship it with --preload-binary" >&2
                  exit 127
                }
                case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX)
                  BRAID_SAVED_LC_ALL=${LC_ALL:-} LC_ALL=C.UTF-8; export BRAID_SAVED_LC_ALL LC_ALL
                esac
                exec "$java" -XX:TieredStopAtLevel=1 -XX:ParallelGCThreads=1 -XX:-UsePerfData "$@" "-Dbraid.lib=$lib" \\
                  -cp "$lib/braid.jar:$lib/braid-tools.jar" \\
                """
                + RemoteAgent.class.getName() + " " + plan.countedPart() + " " + silenceSeconds()
                + (isShared() ? " \"$SLURM_PROCID\"" : "") + "\n}\n";
    }

    /** Hosts that share the disk and the JDK share the archives too. */
    private String useArchives() {
        ClassArchive archive = ClassArchive.find(settings);
        if (archive == null) {
            return "";
        }
        return "export " + ClassArchive.VARIABLE + "="
                + Words.quote(archive.folder().toString()) + "\n"
                + "archive=$" + ClassArchive.VARIABLE + "/" + ClassArchive.OF_TOOLS + "\n"
                + """
                [ "$archive" -nt "$lib/braid-tools.jar" ] && set -- "-XX:SharedArchiveFile=$archive" '-Xlog:cds*=off'
                """;
    }

    private static String shipJars() {
        StringBuilder text = new StringBuilder("lib=$(mktemp -d \"${TMPDIR:-/tmp}/braid-lib-XXXXXXXX\") || exit 1\n");
        text.append("set -- \"-D").append(RemoteAgent.SHIPPED_PROPERTY).append("=$lib\"\n");
        for (File jar : JavaCommand.entries("*", Installation.lib().toFile())) {
            try {
                text.append("base64 -d >\"$lib\"/")
                        .append(Words.quote(jar.getName()))
                        .append(" <<'END.' || { rm -r \"$lib\"; exit 1; }\n");
                text.append(Base64.getMimeEncoder(4096, new byte[] {'\n'})
                        .encodeToString(Files.readAllBytes(jar.toPath())));
                text.append("\nEND.\n");
            } catch (IOException e) {
                throw new LaunchError(1, "cannot read " + jar + ": " + e.getMessage());
            }
        }
        return text.toString();
    }
}
