package org.braidmpi.core.bootstrap;

import java.util.Map;

/** Finds out who started this process. */
public final class Bootstraps {
    public static final int SECRET_LENGTH = 32;

    private static final String SIGNATURE = "braid: ";

    private Bootstraps() {}

    /**
     * The bootstrap of this process: Braid's launcher, else a job of one rank. Call it once for each process, as it
     * takes charge of uncaught exceptions and of an exit without Finalize.
     */
    public static Bootstrap detect() {
        ProcessBootstrap bootstrap = choose(System.getenv());
        bootstrap.guardProcess();
        return bootstrap;
    }

    /** The exit status for an abort's code: its low byte, unless that would turn a failure into success. */
    public static int exitStatus(int code) {
        return code != 0 && (code & 0xff) == 0 ? 1 : code & 0xff;
    }

    /** A message as the user sees it. */
    public static String signed(String message) {
        return message.startsWith(SIGNATURE) ? message : SIGNATURE + message;
    }

    private static ProcessBootstrap choose(Map<String, String> environment) {
        String socket = environment.get(AgentBootstrap.SOCKET_VARIABLE);
        if (socket != null) {
            ProcessBootstrap joined = AgentBootstrap.join(socket, environment.get(AgentBootstrap.RANK_VARIABLE));
            return joined != null ? joined : new SingletonBootstrap();
        }
        return new SingletonBootstrap();
    }
}
