package org.braidmpi.doctor;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.launcher.Mpirun;
import org.braidmpi.launcher.Subcommand;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.jvm.RankJvm;
import org.braidmpi.launcher.options.CommandLine;
import org.braidmpi.launcher.options.LaunchError;

/** {@code braid doctor}: runs an {@link Examination} as a job, so that it meets what any job would. */
public final class DoctorCommand implements Subcommand {
    @Override
    public String name() {
        return "doctor";
    }

    @Override
    public String summary() {
        return "Check a job's hosts and the network between them.";
    }

    @Override
    public int run(List<String> arguments) throws InterruptedException {
        if (arguments.equals(List.of("--help"))) {
            System.out.println("Usage: braid doctor [OPTION]...\n" + summary()
                    + "\nGive it the job's options of mpirun, such as --host, --hostfile and --mca,"
                    + " or run it in the same allocation."
                    + "\nIt starts two ranks on each host, and ends with status 1 if there is something to fix.");
            return 0;
        }
        List<String> job = new ArrayList<>(arguments);
        job.addAll(List.of(
                "-N", "2", RankJvm.AGENTS_JAVA, "-cp", Installation.toolsClassPath(), Examination.class.getName()));
        CommandLine line = CommandLine.parse(job);
        if (line.segments().size() != 1
                || !line.segments().get(0).command().get(0).equals(RankJvm.AGENTS_JAVA)) {
            throw new LaunchError("braid doctor takes only mpirun's options and no program, but got " + arguments);
        }
        return Mpirun.run(job);
    }
}
