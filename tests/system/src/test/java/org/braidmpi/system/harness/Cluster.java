package org.braidmpi.system.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.jvm.Folders;
import org.braidmpi.testing.Lab;

/**
 * Hosts h0, h1, ... on this machine, each with its own network, name, /dev/shm and sshd. They share the disk, and reach
 * nothing but each other. Link k is eth{@code k} on every host, with the addresses 10.(k+1).0.(host+1) and
 * fd00:(k+1)::(host+1); names resolve to link 0. Namespaces have no names, so any number of clusters can run at once,
 * and they end with the JVM that made them. A test that uses one is tagged {@code Lab.TAG}.
 */
public final class Cluster implements AutoCloseable {
    /** Holds the namespaces until its input ends, and then kills what runs in them. */
    private static final String HOLD = """
        echo up; read -r end
        for p in /proc/[0-9]*; do
          [ "$p/ns/net" -ef /proc/$$/ns/net ] && [ "$p" != /proc/$$ ] && kill -9 "${p#/proc/}"
        done 2>/dev/null
        """;

    private final Path folder = Files.createTempDirectory(Path.of("/tmp"), "cluster");
    private final Process network;
    private final Map<String, Process> hosts = new LinkedHashMap<>();
    private final Set<Long> services = new HashSet<>();

    private Cluster(int hostCount, int links) throws IOException {
        network = hold("ip link set lo up");
        try {
            writeConfiguration(hostCount);
            for (int link = 0; link < links; link++) {
                shell(enter(network), "ip link add br" + link + " type bridge; ip link set br" + link + " up");
            }
            for (int host = 0; host < hostCount; host++) {
                addHost(host, links);
            }
        } catch (IOException | RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    public static Cluster start(int hosts) {
        return start(hosts, 1);
    }

    public static Cluster start(int hosts, int links) {
        Lab.requireRoot();
        List.of("unshare", "nsenter", "ip", "nft", "ssh", "sshd").forEach(Lab::requireProgram);
        try {
            return new Cluster(hosts, links);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String address(String host, int link) {
        return "10." + (link + 1) + ".0." + (Integer.parseInt(host.substring(1)) + 1);
    }

    /** bin/mpirun on h0, where plain ssh reaches every host. */
    public Launch mpirun(String... arguments) {
        return on("h0", Launch.mpirun(arguments));
    }

    /** Makes the command run on that host. Files that it leaves on any host are found by {@link #assertClean}. */
    public Launch on(String host, Launch launch) {
        List<String> words = new ArrayList<>(List.of("sh", "-c", "exec \"$0\" --wdns=\"$PWD\" \"$@\""));
        words.addAll(enter(hosts.get(host)));
        return launch.under(words)
                .env("OMPI_MCA_btl_sm_backing_directory", null)
                .env("TMPDIR", temporary(host).toString());
    }

    /** Runs a script as root on the host, such as {@code tc qdisc add dev eth0 ...}, and returns its output. */
    public String exec(String host, String script) {
        return shell(enter(hosts.get(host)), script);
    }

    /** From now on the host's packets vanish, with no error to either side. */
    public void cutOff(String host) {
        exec(
                host,
                "nft 'add table inet cut; add chain inet cut in { type filter hook input priority 0; };"
                        + " add chain inet cut out { type filter hook output priority 0; };"
                        + " add rule inet cut in iifname != lo drop; add rule inet cut out oifname != lo drop'");
    }

    /** As {@link #cutOff}, for one link. {@link #reconnect} mends it. */
    public void cut(String host, int link) {
        exec(host, """
            nft 'add table inet cut; add chain inet cut in { type filter hook input priority 0; }
            add chain inet cut out { type filter hook output priority 0; }
            add rule inet cut in iifname eth%1$d drop; add rule inet cut out oifname eth%1$d drop'
            """.formatted(link));
    }

    /** Resets the host's TCP connections that match a filter of ss, such as {@code sport != 22}. */
    public void reset(String host, String filter) {
        Lab.require(
                !exec(host, "ss -HKtn state established '" + filter + "'").contains("not supported"),
                "needs ss --kill");
    }

    public void reconnect(String host) {
        exec(host, "nft delete table inet cut");
    }

    /** Makes a folder look empty on the host, as if it shared no disk. */
    public void hide(String host, Path hidden) {
        exec(host, "mount -t tmpfs hidden '" + hidden + "'");
    }

    /** Starts a daemon that runs until the cluster closes, with its output in {@link #folder}. */
    public void startService(String host, String name, String... command) throws IOException {
        List<String> words = new ArrayList<>(enter(hosts.get(host)));
        words.addAll(List.of(command));
        Path log = folder.resolve(name + ".log");
        services.add(builder(words).redirectOutput(log.toFile()).start().pid());
    }

    /** A folder that goes with the cluster. */
    public Path folder() {
        return folder;
    }

    /** What runs on the host, apart from its daemons. */
    public List<ProcessHandle> processes(String host) {
        long holder = hosts.get(host).pid();
        String namespace = namespaceOf(holder);
        return ProcessHandle.allProcesses()
                .filter(process -> process.pid() != holder && !services.contains(process.pid()))
                .filter(process -> !namespace.isEmpty() && namespace.equals(namespaceOf(process.pid())))
                .toList();
    }

    /** Waits for a job's processes and files to be gone from every host. */
    public void assertClean() {
        await(() -> leftovers().isEmpty(), () -> "left behind: " + leftovers());
    }

    /** Waits up to 20 s for the condition. */
    public static void await(BooleanSupplier condition, Supplier<String> complaint) {
        for (long end = System.nanoTime() + 20_000_000_000L; !condition.getAsBoolean(); Running.pause()) {
            assertTrue(System.nanoTime() < end, complaint);
        }
    }

    @Override
    public void close() {
        List<Process> holders = new ArrayList<>(hosts.values());
        holders.add(network);
        try {
            for (Process holder : holders) {
                holder.getOutputStream().close();
                holder.waitFor();
            }
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
        Folders.removeTree(folder.toFile());
    }

    private List<String> leftovers() {
        List<String> found = new ArrayList<>();
        for (String host : hosts.keySet()) {
            for (ProcessHandle process : processes(host)) {
                String command =
                        ThisHost.read("/proc/" + process.pid() + "/cmdline").replace('\0', ' ');
                // The server's end of a connection that was cut lingers, and Slurm's daemon keeps a helper.
                if (!command.startsWith("sshd") && !command.contains("slurmscriptd")) {
                    found.add(host + ": process " + command);
                }
            }
            for (Path place :
                    List.of(temporary(host), Path.of("/proc/" + hosts.get(host).pid() + "/root/dev/shm"))) {
                Stream.of(place.toFile().list()).forEach(name -> found.add(host + ": file " + name));
            }
        }
        return found;
    }

    private Path temporary(String host) {
        return folder.resolve(host + "-tmp");
    }

    private void writeConfiguration(int hostCount) throws IOException {
        StringBuilder names = new StringBuilder("127.0.0.1 localhost\n::1 localhost\n");
        for (int host = 0; host < hostCount; host++) {
            names.append(address("h" + host, 0)).append(" h").append(host).append('\n');
        }
        Files.writeString(folder.resolve("hosts"), names);
        Files.writeString(
                folder.resolve("nsswitch.conf"), "passwd: files\ngroup: files\nshadow: files\nhosts: files\n");
        Files.writeString(folder.resolve("ssh_config"), """
            IdentityFile %s/key
            IdentitiesOnly yes
            IdentityAgent none
            StrictHostKeyChecking no
            UserKnownHostsFile /dev/null
            KexAlgorithms curve25519-sha256
            BatchMode yes
            LogLevel ERROR
            """.formatted(folder));
        shell(List.of(), "mkdir -p /run/sshd; ssh-keygen -q -t ed25519 -N '' -f " + folder + "/key");
    }

    private void addHost(int number, int links) throws IOException {
        String host = "h" + number;
        Files.createDirectory(temporary(host));
        Process holder = hold("""
            hostname %1$s; ip link set lo up; mount -t tmpfs -o size=64m shm /dev/shm
            mount --bind %2$s/hosts /etc/hosts; mount --bind %2$s/nsswitch.conf /etc/nsswitch.conf
            mount --bind %2$s/ssh_config /etc/ssh/ssh_config
            """.formatted(host, folder));
        hosts.put(host, holder);
        for (int link = 0; link < links; link++) {
            shell(enter(network), """
                ip link add %1$s-%2$d type veth peer name eth%2$d netns %3$d; ip link set %1$s-%2$d master br%2$d up
                """.formatted(host, link, holder.pid()));
            exec(host, """
                ip addr add %1$s/24 dev eth%2$d; ip link set eth%2$d up
                [ ! -e /proc/net/if_inet6 ] || ip addr add fd00:%3$d::%4$d/64 dev eth%2$d nodad
                """.formatted(address(host, link), link, link + 1, number + 1));
        }
        startService(
                host,
                host + "-sshd",
                "/usr/sbin/sshd",
                "-D",
                "-e",
                "-f",
                "/dev/null",
                "-h",
                folder + "/key",
                "-oAuthorizedKeysFile=" + folder + "/key.pub",
                "-oStrictModes=no",
                "-oPidFile=none",
                "-oSetEnv=TMPDIR=" + temporary(host) + " HOME=" + folder);
        await(
                () -> ThisHost.read("/proc/" + holder.pid() + "/net/tcp").contains(":0016 "),
                () -> "sshd did not start on " + host);
    }

    private static Process hold(String setUp) throws IOException {
        Process holder = builder(List.of(
                        "unshare", "--net", "--uts", "--mount", "sh", "-c", "set -e\n" + setUp + "\nset +e\n" + HOLD))
                .start();
        assertEquals("up", holder.inputReader().readLine());
        return holder;
    }

    private static List<String> enter(Process holder) {
        return List.of("nsenter", "--net", "--uts", "--mount", "--target", Long.toString(holder.pid()));
    }

    private static ProcessBuilder builder(List<String> words) {
        ProcessBuilder builder = new ProcessBuilder(words).redirectErrorStream(true);
        builder.environment().merge("PATH", ":/usr/sbin:/sbin", String::concat);
        return builder;
    }

    private static String shell(List<String> prefix, String script) {
        List<String> words = new ArrayList<>(prefix);
        words.addAll(List.of("sh", "-ec", script));
        try {
            Process process = builder(words).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertEquals(0, process.waitFor(), script + "\n" + output);
            return output;
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static String namespaceOf(long pid) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/" + pid + "/ns/net")).toString();
        } catch (IOException e) {
            return "";
        }
    }
}
