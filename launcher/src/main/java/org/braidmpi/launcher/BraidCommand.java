package org.braidmpi.launcher;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import org.braidmpi.base.Warnings;
import org.braidmpi.launcher.jvm.Installation;
import org.braidmpi.launcher.options.LaunchError;
import org.braidmpi.launcher.options.Words;

/** {@code braid}: finds a {@link Subcommand} and runs it. */
public final class BraidCommand {
    private BraidCommand() {}

    public static void main(String[] arguments) throws Exception {
        Map<String, Subcommand> commands = new TreeMap<>();
        for (Subcommand command : ServiceLoader.load(Subcommand.class)) {
            commands.put(command.name(), command);
        }
        int status;
        try {
            status = run(commands, List.of(arguments));
        } catch (LaunchError e) {
            Warnings.print(e.getMessage());
            status = e.status();
        }
        System.out.flush();
        System.exit(status);
    }

    private static int run(Map<String, Subcommand> commands, List<String> arguments) throws Exception {
        String name = arguments.isEmpty() ? "help" : arguments.get(0);
        if (List.of("help", "--help", "-h").contains(name)) {
            System.out.println("Usage: braid COMMAND [arguments]\n");
            commands.values().forEach(command -> System.out.printf("  %-18s%s%n", command.name(), command.summary()));
            return 0;
        }
        if (List.of("version", "--version", "-V").contains(name)) {
            System.out.println("Braid " + Installation.version());
            return 0;
        }
        Subcommand command = commands.get(name);
        if (command == null) {
            throw new LaunchError("there is no command \"" + name + "\". The nearest is "
                    + Words.nearest(name, commands.keySet()) + "; `braid --help` lists them all.");
        }
        return command.run(arguments.subList(1, arguments.size()));
    }
}
