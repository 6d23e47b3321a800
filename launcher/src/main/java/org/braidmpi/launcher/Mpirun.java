package org.braidmpi.launcher;

import java.util.List;
import org.braidmpi.base.Warnings;
import org.braidmpi.launcher.agent.RankServer;
import org.braidmpi.launcher.agent.SpawnedJobMark;
import org.braidmpi.launcher.job.Job;
import org.braidmpi.launcher.job.JobPlan;
import org.braidmpi.launcher.jvm.ClassArchive;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.Option;

/** {@code mpirun} and {@code mpiexec}. */
public final class Mpirun {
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
                Warnings.print("warning: " + warning);
            }
            if (line.options().has(Option.DO_NOT_LAUNCH)) {
                System.out.print(plan.preview());
                return 0;
            }
            SpawnedJobMark mark =
                    plan.outlivesDeaths() && plan.isSpawned() ? SpawnedJobMark.make(System.getenv()) : null;
            Job job = new Job(plan);
            int status = job.run();
            if (mark != null && status == 0) {
                mark.noteSuccess();
            }
            ClassArchive archive = ClassArchive.find(plan.settings());
            if (status == 0 && job.usedMpi() && archive != null) {
                archive.makeIfStale();
            }
            return status;
        } catch (LaunchError e) {
            Warnings.print(e.getMessage());
            return e.status();
        }
    }
}
