package org.braidmpi.rte.bootstrap;

import java.util.List;
import java.util.Map;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.settings.Settings;
import org.jspecify.annotations.Nullable;

/** Finds out who started this process. */
public final class Bootstraps {
    public static final int SECRET_LENGTH = 32;

    static final String SINGLETON_ADVICE =
            "To run each process as a job of its own, set BRAID_MCA_bootstrap_singleton=true.";

    /** Pairs of a variable that holds a job's size and the launcher that sets it. */
    private static final List<String> OTHER_LAUNCHERS = List.of(
            "OMPI_COMM_WORLD_SIZE", "Open MPI's mpirun",
            "SLURM_STEP_NUM_TASKS", "srun without --mpi=pmi2 or --mpi=pmix",
            "PMI_SIZE", "a launcher that offers no PMI-1 socket",
            "MV2_COMM_WORLD_SIZE", "MVAPICH's mpirun_rsh",
            "JSM_NAMESPACE_SIZE", "jsrun");

    private Bootstraps() {}

    /**
     * The bootstrap of this process: Braid's launcher, else PMI or PMIx, else a job of one rank. Call it once for each
     * process, as it takes charge of uncaught exceptions and of an exit without Finalize.
     */
    public static Bootstrap detect() {
        ProcessBootstrap bootstrap = choose(System.getenv());
        bootstrap.guardProcess();
        return bootstrap;
    }

    /** Whether some launcher started this process, or the user asked for a job of one rank. */
    public static boolean isLaunched() {
        Map<String, String> environment = System.getenv();
        return environment.containsKey(AgentBootstrap.SOCKET_VARIABLE)
                || offersPmi(environment)
                || otherLauncher(environment) != null
                || Settings.ofThisProcess().get(BootstrapSettings.SINGLETON);
    }

    /** What to add to the report of an uncaught exception that shows a program running with the wrong jar. */
    static String dialectHint(Throwable thrown) {
        String missing = String.valueOf(thrown.getMessage()).replace('/', '.');
        return (thrown instanceof IncompatibleClassChangeError || thrown instanceof NoClassDefFoundError)
                        && (missing.startsWith("mpi.") || missing.contains(" mpi.") || missing.startsWith("mpjbuf."))
                ? "\n  The program may be compiled for the other dialect: `braid classpath` prints the jar for Open"
                        + " MPI's Java bindings, and `braid classpath --mpj` that for MPJ Express."
                : "";
    }

    /** The exit status for an abort's code: its low byte, unless that would turn a failure into success. */
    public static int exitStatus(int code) {
        return code != 0 && (code & 0xff) == 0 ? 1 : code & 0xff;
    }

    private static ProcessBootstrap choose(Map<String, String> environment) {
        Settings settings = Settings.ofThisProcess();
        if (settings.get(BootstrapSettings.SINGLETON)) {
            return new SingletonBootstrap();
        }
        String socket = environment.get(AgentBootstrap.SOCKET_VARIABLE);
        if (socket != null) {
            ProcessBootstrap joined = AgentBootstrap.join(socket, environment.get(AgentBootstrap.RANK_VARIABLE));
            return joined != null ? joined : new SingletonBootstrap();
        }
        String launcher = otherLauncher(environment);
        boolean offersPmix = environment.containsKey("PMIX_NAMESPACE") && environment.containsKey("PMIX_RANK");
        if (offersPmi(environment) || (offersPmix && launcher != null)) {
            return PmiBootstrap.join(environment, settings);
        }
        if (launcher != null) {
            throw new JobFailed("this process was started by " + launcher + ", which Braid cannot talk to. Use Braid's"
                    + " mpirun, or a launcher with PMI-1 or PMIx, such as `srun --mpi=pmi2`. " + SINGLETON_ADVICE);
        }
        return new SingletonBootstrap();
    }

    static boolean offersPmi(Map<String, String> environment) {
        return environment.containsKey("PMI_FD") || environment.containsKey("PMI_PORT");
    }

    /** The launcher that started this process as one of several, or null. */
    private static @Nullable String otherLauncher(Map<String, String> environment) {
        boolean alone = false;
        for (int i = 0; i < OTHER_LAUNCHERS.size(); i += 2) {
            String size = environment.get(OTHER_LAUNCHERS.get(i));
            if (size != null && !size.equals("1")) {
                return OTHER_LAUNCHERS.get(i + 1) + " (" + OTHER_LAUNCHERS.get(i) + " is " + size + ")";
            }
            alone |= size != null;
        }
        // PALS tells only how many ranks this node has.
        if (!environment.containsKey("PMI_SIZE")
                && (environment.containsKey("PALS_RANKID") || environment.containsKey("PALS_LOCAL_SIZE"))) {
            return "PALS without --pmi=pmix";
        }
        String rank = environment.get("PMIX_RANK");
        // Slurm's size says nothing of a launcher that was started inside its step.
        boolean isSlurms = environment.getOrDefault("PMIX_NAMESPACE", "slurm").startsWith("slurm");
        return rank == null || (alone && isSlurms && rank.equals("0"))
                ? null
                : "a launcher that sets PMIX_RANK but no PMIX_NAMESPACE";
    }

    /** A shorter one would be padded with zeros, and so could be guessed. */
    static void checkSecret(byte[] secret) {
        if (secret.length != SECRET_LENGTH) {
            throw new IllegalArgumentException(
                    "the job's secret has " + secret.length + " bytes, not " + SECRET_LENGTH);
        }
    }
}
