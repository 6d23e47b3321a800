package org.braidmpi.launcher.agent;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.braidmpi.base.host.SegmentFiles;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.jvm.Folders;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.rte.bootstrap.AgentBootstrap;
import org.jspecify.annotations.Nullable;

/**
 * Ends the processes of a job on this host and removes its files. It also runs by itself, when the agent was killed:
 * a small shell waits for that, on a pipe that only the agent holds.
 */
public final class Reaper {
    private static final long KILL_MS = 2000;
    private static final long POLL_MS = 100;

    /** The shell outlives signals to the whole process group. It collects ranks' ids until it reads "done". */
    private static final String WATCH = "trap '' INT TERM HUP QUIT USR1 USR2 TSTP; ids=; while read -r id; do"
            + " [ \"$id\" = done ] && exit; ids=\"$ids $id\"; done; exec \"$@\" $ids";

    private final JobFolder folder;
    private final Settings settings;
    private final List<ProcessHandle> ranks = new ArrayList<>();
    private @Nullable Process watcher;
    private volatile long mostTermMillis = Long.MAX_VALUE;

    Reaper(JobFolder folder, Settings settings) {
        this.folder = folder;
        this.settings = settings;
    }

    /** The arguments are the job's folder and the ids of the ranks that were alive. */
    public static void main(String[] arguments) throws InterruptedException {
        Reaper reaper = new Reaper(new JobFolder(Path.of(arguments[0])), Settings.ofThisProcess());
        // Where /proc shows whose a process is, that is safer than an id, which may have been given out again.
        for (int i = 1; i < arguments.length && !new File("/proc/self/environ").exists(); i++) {
            ProcessHandle.of(Long.parseLong(arguments[i])).ifPresent(reaper.ranks::add);
        }
        reaper.endProcesses(Agent.BRIEF_TERM_MS);
        reaper.removeFiles();
        String shippedBraid = System.getProperty(RemoteAgent.SHIPPED_PROPERTY);
        if (shippedBraid != null) {
            Folders.removeTree(new File(shippedBraid));
        }
    }

    void startWatching(Map<String, String> variables) {
        List<String> reaper = Installation.toolCommand(Reaper.class.getName());
        String shippedBraid = System.getProperty(RemoteAgent.SHIPPED_PROPERTY);
        if (shippedBraid != null) {
            reaper.add(1, "-D" + RemoteAgent.SHIPPED_PROPERTY + "=" + shippedBraid);
        }
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", WATCH, "braid-watch"));
        command.addAll(reaper);
        command.add(folder.path().toString());
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(variables);
        // If mpirun is itself a child of a rank, the end of that job must not take the watcher with it.
        builder.environment().remove(AgentBootstrap.SOCKET_VARIABLE);
        builder.redirectOutput(ProcessBuilder.Redirect.DISCARD).redirectError(ProcessBuilder.Redirect.DISCARD);
        try {
            watcher = builder.start();
        } catch (IOException e) {
            // Without a shell, ranks that have called Init still end when their socket closes.
        }
    }

    void add(ProcessHandle rank) {
        ranks.add(rank);
        tellWatcher(Long.toString(rank.pid()));
    }

    boolean anyRankAlive() {
        return anyAlive(ranks);
    }

    /** STOP and CONT go to all that the ranks started too, and any other signal to the ranks alone. */
    void signal(String name) throws InterruptedException {
        Signals.send(name, name.equals("STOP") || name.equals("CONT") ? findProcesses() : ranks);
    }

    /** From any thread: the wait between SIGTERM and SIGKILL, now or later, is at most this long. */
    void shortenWait(long millis) {
        mostTermMillis = Math.min(mostTermMillis, Math.max(0, millis));
    }

    /** Ends the ranks and all that they started: by SIGTERM, and after {@code termMillis} by SIGKILL. */
    void endProcesses(long termMillis) throws InterruptedException {
        Set<ProcessHandle> doomed = findProcesses();
        for (ProcessHandle process : doomed) {
            process.destroy();
        }
        long start = System.nanoTime();
        awaitDeath(doomed, Math.min(termMillis, POLL_MS));
        // A stopped process acts on SIGTERM only when it goes on.
        Signals.send("CONT", doomed);
        while (anyAlive(doomed) && (System.nanoTime() - start) / 1_000_000 < Math.min(termMillis, mostTermMillis)) {
            awaitDeath(doomed, POLL_MS);
        }
        // A dying script may have started more.
        doomed.addAll(findProcesses());
        for (ProcessHandle process : doomed) {
            process.destroyForcibly();
        }
        awaitDeath(doomed, KILL_MS);
    }

    void removeFiles() {
        SegmentFiles.sweep(settings);
        folder.remove();
    }

    void stopWatching() throws InterruptedException {
        tellWatcher("done");
        if (watcher != null) {
            watcher.waitFor(1, TimeUnit.SECONDS);
        }
    }

    private void tellWatcher(String line) {
        if (watcher == null) {
            return;
        }
        try {
            watcher.getOutputStream().write((line + "\n").getBytes(StandardCharsets.US_ASCII));
            watcher.getOutputStream().flush();
        } catch (IOException e) {
            watcher = null;
        }
    }

    /** The ranks and their descendants; on Linux also orphans, which are known by the variable that they inherited. */
    private Set<ProcessHandle> findProcesses() {
        String mark = AgentBootstrap.SOCKET_VARIABLE + "=" + folder.socket() + "\0";
        Set<ProcessHandle> found = new LinkedHashSet<>(ranks);
        Map<Long, List<ProcessHandle>> children = new HashMap<>();
        for (ProcessHandle process : ProcessHandle.allProcesses().toList()) {
            if (environmentOf(process).contains(mark)) {
                found.add(process);
            }
            process.parent()
                    .ifPresent(parent -> children.computeIfAbsent(parent.pid(), pid -> new ArrayList<>())
                            .add(process));
        }
        for (Deque<ProcessHandle> open = new ArrayDeque<>(found); !open.isEmpty(); ) {
            ProcessHandle parent = open.remove();
            for (ProcessHandle child :
                    parent.isAlive() ? children.getOrDefault(parent.pid(), List.of()) : List.<ProcessHandle>of()) {
                if (!isWatcher(child) && found.add(child)) {
                    open.add(child);
                }
            }
        }
        return found;
    }

    private static boolean isWatcher(ProcessHandle process) {
        return Arrays.asList(process.info().arguments().orElse(new String[0])).contains("braid-watch");
    }

    private static String environmentOf(ProcessHandle process) {
        try {
            return new String(
                    Files.readAllBytes(Path.of("/proc/" + process.pid() + "/environ")), StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
        }
    }

    private static void awaitDeath(Collection<ProcessHandle> processes, long millis) throws InterruptedException {
        long deadline = System.nanoTime() + millis * 1_000_000;
        while (anyAlive(processes) && deadline - System.nanoTime() > 0) {
            Thread.sleep(5);
        }
    }

    /** An orphan stays a zombie for good in a container whose first process does not reap. */
    private static boolean anyAlive(Collection<ProcessHandle> processes) {
        for (ProcessHandle process : processes) {
            if (process.isAlive() && !isOrphanedZombie(process)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isOrphanedZombie(ProcessHandle process) {
        String status = ThisHost.read("/proc/" + process.pid() + "/status");
        return status.contains("\nState:\tZ")
                && status.contains("\nThreads:\t1\n")
                && !status.contains("\nPPid:\t" + ProcessHandle.current().pid() + "\n");
    }
}
