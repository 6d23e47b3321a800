package org.braidmpi.launcher;

import java.util.List;
import org.braidmpi.core.bootstrap.Bootstraps;
import org.braidmpi.launcher.agent.RankServer;
import org.braidmpi.launcher.agent.Worker;
import org.braidmpi.launcher.job.Job;
import org.braidmpi.launcher.job.JobPlan;
import org.braidmpi.launcher.jvm.ClassArchive;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.Option;

/** {@code mpirun} and {@code mpiexec}. */
public final class Mpirun {
    /** How long a signal waits for the job to end. After that, the agents' watchers end it. */
    private static final int SIGNAL_WAIT_MS = 4500;

    private Mpirun() {}

    public static void main(String[] arguments) throws InterruptedException {
        RankServer.loadInBackground();
        int status = run(List.of(arguments));
        System.out.flush();
        System.err.flush();
        System.exit(status);
    }

    /** Runs a job with this process's standard streams, and returns its exit status. */
    public static int run(List<String> arguments) throws InterruptedException {
        try {
            CommandLine line = CommandLine.parse(arguments);
            if (line.options().has(Option.HELP)) {
                System.out.print(Option.usage());
                return 0;
            }
            if (line.options().has(Option.VERSION)) {
                System.out.println("mpirun (Braid) " + Installation.version());
                return 0;
            }
            JobPlan plan = new JobPlan(line, Installation.userEnvironment());
            for (String warning : plan.warnings()) {
                System.err.println(Bootstraps.signed("warning: " + warning));
            }
            if (line.options().has(Option.DO_NOT_LAUNCH)) {
                System.out.print(plan.preview());
                return 0;
            }
            Job job = new Job(plan);
            int status = runUnlessSignalled(job);
            ClassArchive archive = ClassArchive.find(plan.settings());
            if (status == 0 && job.usedMpi() && archive != null) {
                archive.makeIfStale();
            }
            return status;
        } catch (LaunchError e) {
            System.err.println(Bootstraps.signed(e.getMessage()));
            return e.status();
        }
    }

    private static int runUnlessSignalled(Job job) throws InterruptedException {
        // The JVM itself exits with 128 plus the signal's number once this has ended the job.
        Thread onSignal = new Worker("braid-signal") {
            @Override
            protected void work() throws InterruptedException {
                job.end(1, "mpirun was stopped by a signal, and has ended its ranks");
                job.awaitEnd(SIGNAL_WAIT_MS);
            }
        };
        Runtime.getRuntime().addShutdownHook(onSignal);
        try {
            return job.run();
        } finally {
            try {
                Runtime.getRuntime().removeShutdownHook(onSignal);
            } catch (IllegalStateException signalled) {
                // An exit from this thread now could replace the signal's status.
                Thread.sleep(2L * SIGNAL_WAIT_MS);
            }
        }
    }
}
