package org.braidmpi.launcher;

import java.util.List;

/** {@code braid run}: Braid's mpirun, under a name that no other MPI on the PATH has. */
public final class RunCommand implements Subcommand {
    @Override
    public String name() {
        return "run";
    }

    @Override
    public String summary() {
        return "Start a job, exactly as Braid's mpirun does.";
    }

    @Override
    public int run(List<String> arguments) throws InterruptedException {
        return Mpirun.run(arguments);
    }
}
