package org.braidmpi.launcher;

import java.util.List;
import org.braidmpi.launcher.jvm.Dialect;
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
            System.out.println("Usage: braid classpath [--mpj]\n" + summary()
                    + "\n  --mpj\n      That of a program written for MPJ Express.");
        } else if (arguments.equals(List.of("--mpj"))) {
            System.out.println(Dialect.MPJ.classPath());
        } else if (arguments.isEmpty()) {
            System.out.println(Installation.rankClassPath());
        } else {
            throw new LaunchError("braid classpath does not take "
                    + arguments.get(arguments.get(0).equals("--mpj") ? 1 : 0));
        }
        return 0;
    }
}
