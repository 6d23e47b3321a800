package org.braidmpi.launcher.agent;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.LaunchSettings;
import org.braidmpi.launcher.options.Words;
import org.braidmpi.rte.bootstrap.BootstrapSettings;
import org.braidmpi.rte.control.NetSettings;

/** {@code --debug-rank}: makes the JVMs of some ranks wait for a debugger, each on a loopback port. */
final class Debugging {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int PORTS_TRIED = 100;
    private static final int LAST_PORT = 65_535;
    private static final String A_DAY = "86400";

    private final Set<Integer> ranks = new HashSet<>();
    private int nextPort;

    Debugging(Settings settings, int jobSize) {
        String given = settings.get(LaunchSettings.DEBUG_RANK);
        for (String word : given.split(",", -1)) {
            int rank = Words.natural(word.strip());
            if (rank < 0 || rank >= jobSize) {
                throw new LaunchError("--debug-rank is \"" + given + "\", but must be a rank from 0 to " + (jobSize - 1)
                        + ", or several with commas");
            }
            ranks.add(rank);
        }
        nextPort = settings.get(LaunchSettings.DEBUG_PORT);
    }

    /** For every rank: a peer at a breakpoint must not pass for one that is lost. */
    static void adjust(Map<String, String> environment) {
        for (Setting<?> limit : List.of(NetSettings.CONNECT_TIMEOUT, BootstrapSettings.FINALIZE_TIMEOUT)) {
            environment.putIfAbsent(Settings.VARIABLE_PREFIX + limit.name(), A_DAY);
        }
        // A job that this one spawns has other ranks.
        environment.remove(Settings.VARIABLE_PREFIX + LaunchSettings.DEBUG_RANK.name());
        environment.remove(Settings.OPEN_MPI_VARIABLE_PREFIX + LaunchSettings.DEBUG_RANK.name());
    }

    boolean covers(int rank) {
        return ranks.contains(rank);
    }

    /** The next free address, as "127.0.0.1:5005". */
    String takeAddress() throws IOException {
        for (int first = nextPort; nextPort < first + PORTS_TRIED && nextPort <= LAST_PORT; nextPort++) {
            try (ServerSocket trial = new ServerSocket()) {
                trial.bind(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), nextPort));
                return LOOPBACK + ":" + nextPort++;
            } catch (java.net.BindException e) {
                // Another program has it.
            }
        }
        throw new IOException("no port from " + LaunchSettings.DEBUG_PORT.name() + " on is free for the debugger");
    }

    /**
     * A builder like {@code rank}'s whose JVM waits at the address.
     *
     * @param javaAt the place of java in the command, or -1 for a script, whose java then learns of it by a variable
     */
    static ProcessBuilder suspended(ProcessBuilder rank, int javaAt, String address) {
        String agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=" + address;
        ProcessBuilder copy = new ProcessBuilder(new ArrayList<>(rank.command()))
                .directory(rank.directory())
                .redirectErrorStream(rank.redirectErrorStream());
        copy.environment().clear();
        copy.environment().putAll(rank.environment());
        if (javaAt >= 0) {
            copy.command().add(javaAt + 1, agent);
        } else {
            copy.environment().merge("JAVA_TOOL_OPTIONS", agent, (before, added) -> before + " " + added);
        }
        return copy;
    }
}
