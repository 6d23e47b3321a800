package org.braidmpi.launcher.agent;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.braidmpi.launcher.options.LaunchError;

/** Looks at a program that is not a java command, for the mistakes that would otherwise run and mislead. */
final class NativePrograms {
    /** The libraries of Open MPI, MPICH and their descendants, as ldd lists them. */
    private static final Pattern MPI_LIBRARY = Pattern.compile("\\blibmpi(ch\\w*|_\\w+)?\\.so[.\\d]*");

    private NativePrograms() {}

    /** Such a library does not know this launcher, so each process would be rank 0 of a job of its own. */
    static void refuseOtherMpi(String program, Map<String, String> environment) {
        Matcher library = MPI_LIBRARY.matcher(
                startsWith(new File(program), "\u007fELF") ? librariesOf(program, environment) : "");
        if (library.find()) {
            throw new LaunchError(
                    LaunchError.CANNOT_EXECUTE,
                    program + " is linked to " + library.group() + ", a C MPI library. Braid's mpirun cannot join its"
                            + " processes into one job; start it with that library's own mpirun");
        }
    }

    /** A jar or a class file may be marked executable, and the shell would then read it as a script. */
    static boolean needsJava(File program) {
        return program.getName().endsWith(".class") || startsWith(program, "PK\u0003\u0004");
    }

    private static boolean startsWith(File file, String magic) {
        try (InputStream in = new FileInputStream(file)) {
            return new String(in.readNBytes(magic.length()), StandardCharsets.ISO_8859_1).equals(magic);
        } catch (IOException e) {
            // A program may be executable and not readable.
            return false;
        }
    }

    /** Empty on a host without ldd. */
    private static String librariesOf(String program, Map<String, String> environment) {
        ProcessBuilder ldd = new ProcessBuilder("ldd", program).redirectErrorStream(true);
        ldd.environment().putAll(environment);
        try (InputStream out = ldd.start().getInputStream()) {
            return new String(out.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "";
        }
    }
}
