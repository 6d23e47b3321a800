package org.braidmpi.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.braidmpi.launcher.options.LaunchError;
import picocli.CommandLine;

/** How the commands of this module parse their arguments and report errors. */
final class Commands {
    private Commands() {}

    static int run(Callable<Integer> command, List<String> arguments) {
        CommandLine line = new CommandLine(command)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((error, unused) -> {
                    String name = error.getCommandLine().getCommandSpec().qualifiedName();
                    System.err.println("braid: " + error.getMessage() + "; see `" + name + " --help`");
                    return LaunchError.USAGE;
                })
                .setExecutionExceptionHandler((error, unused, parsed) -> {
                    if (error instanceof LaunchError usage) {
                        System.err.println("braid: " + usage.getMessage());
                        return usage.status();
                    }
                    if (error instanceof IOException) {
                        boolean bare = error instanceof java.nio.file.FileSystemException;
                        System.err.println("braid: " + (bare ? "cannot use a file: " + error : error.getMessage()));
                        return 1;
                    }
                    throw error;
                });
        return line.execute(arguments.toArray(String[]::new));
    }

    static int atLeast(int least, String option, int value) {
        if (value < least) {
            throw new LaunchError(option + " is " + value + ", but must be at least " + least);
        }
        return value;
    }

    /** Fails now, not after minutes of measuring. */
    static void requireWritable(Path file) {
        Path folder = file.toAbsolutePath().getParent();
        boolean writable = Files.exists(file)
                ? Files.isWritable(file) && !Files.isDirectory(file)
                : folder != null && Files.isDirectory(folder) && Files.isWritable(folder);
        if (!writable) {
            throw new LaunchError("cannot write the file " + file);
        }
    }
}
