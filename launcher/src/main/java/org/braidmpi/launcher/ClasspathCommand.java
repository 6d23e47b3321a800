package org.braidmpi.launcher;

import java.util.List;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.options.LaunchError;

/** {@code braid classpath}. */
public final class ClasspathCommand implements Subcommand {
    @Override
    public String name() {
        return "classpath";
    }

    @Override
    public String summary() {
        return "Print the class path that a program needs.";
    }

    @Override
    public int run(List<String> arguments) {
        if (arguments.equals(List.of("--help"))) {
            System.out.println("Usage: braid classpath\n" + summary());
        } else if (arguments.isEmpty()) {
            System.out.println(Installation.rankClassPath());
        } else {
            throw new LaunchError("braid classpath does not take " + arguments.get(0));
        }
        return 0;
    }
}
