package org.braidmpi.launcher.job;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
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
    private final JobPlan plan;
    private final Settings settings;
    private final String method;
    private final byte[] script;
    private final List<Consumer<SparePaths>> waitingForSparePaths = new ArrayList<>();
    private @Nullable SparePaths sparePaths;

    RemoteShell(JobPlan plan) {
        this.plan = plan;
        settings = plan.settings();
        String chosen = settings.get(LaunchSettings.METHOD);
        boolean slurm = Allocation.inSlurm(plan.environment()) && !settings.isGiven(LaunchSettings.RSH_AGENT);
        method = chosen.equals("auto") ? (slurm ? "slurm" : "ssh") : chosen;
        script = writeScript().getBytes(StandardCharsets.UTF_8);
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
        return settings.get(LaunchSettings.START_TIMEOUT);
    }

    int silenceSeconds() {
        return settings.get(LaunchSettings.HOST_TIMEOUT);
    }

    byte[] script() {
        return script;
    }

    ProcessBuilder builderFor(Host host) {
        ProcessBuilder builder = new ProcessBuilder(
                switch (method) {
                    case "fork" -> List.of("sh");
                    case "slurm" -> srun(host);
                    default -> ssh(host);
                });
        Installation.restoreLocale(builder.environment());
        // These describe the user's ranks or an enclosing step, and srun would apply them to the agent.
        builder.environment()
                .keySet()
                .removeAll(List.of(
                        "SLURM_NTASKS_PER_NODE",
                        "SLURM_CPU_BIND",
                        "SLURM_CPU_BIND_LIST",
                        "SLURM_CPU_BIND_TYPE",
                        "SLURM_LABELIO",
                        "SLURM_DISTRIBUTION",
                        "SLURM_HOSTFILE",
                        "SLURM_UNBUFFEREDIO",
                        ClassArchive.VARIABLE));
        return builder;
    }

    private List<String> srun(Host host) {
        List<String> command = new ArrayList<>(List.of(
                "srun",
                "--nodes=1",
                "--ntasks=1",
                "--nodelist=" + host.name(),
                "--overlap",
                "--whole",
                "--mpi=none",
                "--cpu-bind=none",
                "--export=ALL",
                "--quiet",
                "--job-name=braid"));
        command.addAll(Words.split(settings.get(LaunchSettings.SLURM_ARGS)));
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
            if (found == null) {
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
                "cannot reach " + host.name() + ": the remote shell \"" + agents
                        + "\" (the setting plm_rsh_agent) was not found");
    }

    /** One compound command, so that sh has read it all before the agent takes over standard input. */
    private String writeScript() {
        String prefix = plan.options().text(Option.PREFIX, "");
        boolean ship = plan.options().has(Option.PRELOAD_BINARY);
        return "{\n"
                + "java=" + quote(Installation.java().toString()) + "\n"
                + "lib=" + quote(prefix.isEmpty() ? Installation.lib().toString() : prefix + "/lib") + "\n"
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
                + RemoteAgent.class.getName() + " " + plan.countedPart() + " " + silenceSeconds() + "\n}\n";
    }

    /** Hosts that share the disk and the JDK share the archives too. */
    private String useArchives() {
        ClassArchive archive = ClassArchive.find(settings);
        if (archive == null) {
            return "";
        }
        return "export " + ClassArchive.VARIABLE + "=" + quote(archive.folder().toString()) + "\n"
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
                        .append(quote(jar.getName()))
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

    private static String quote(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }
}
