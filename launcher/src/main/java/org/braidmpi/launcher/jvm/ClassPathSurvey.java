package org.braidmpi.launcher.jvm;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.zip.ZipFile;
import org.braidmpi.launcher.options.LaunchError;
import org.jspecify.annotations.Nullable;

/** What a user's class path holds of Braid and of MPJ Express. */
public final class ClassPathSurvey {
    private static final String PROOF_OF_RUNTIME = "org/braidmpi/rte/bootstrap/Bootstrap.class";
    private static final String PROOF_OF_DIALECT = "mpi/Calls.class";
    private static final String PROOF_OF_MPJ = "mpi/User_function.class";

    private boolean runtime;
    private boolean mpjExpress;
    private @Nullable File ofMpi;
    private @Nullable File ofMpj;

    public ClassPathSurvey(List<File> classPath) {
        for (File entry : classPath) {
            try (ZipFile jar = entry.isFile() ? new ZipFile(entry) : null) {
                runtime |= has(entry, jar, PROOF_OF_RUNTIME);
                boolean mpj = has(entry, jar, PROOF_OF_MPJ);
                if (!has(entry, jar, PROOF_OF_DIALECT)) {
                    mpjExpress |= mpj;
                } else if (mpj) {
                    ofMpj = entry;
                } else {
                    ofMpi = entry;
                }
            } catch (IOException e) {
                // Java ignores what is not a jar, too.
            }
        }
    }

    private static boolean has(File entry, @Nullable ZipFile jar, String name) {
        return jar != null ? jar.getEntry(name) != null : new File(entry, name).exists();
    }

    /** Whether nothing need be added. */
    public boolean holdsBraid() {
        return runtime;
    }

    /**
     * The dialect to run or compile a program with. {@code used} is what it was seen to use, if anything.
     *
     * @throws LaunchError if the class path has Braid's jar for another dialect, or for both
     */
    public Dialect settle(String program, @Nullable Dialect used) {
        if (ofMpi != null && ofMpj != null) {
            throw new LaunchError(
                    1,
                    "the class path has both of Braid's dialects, " + ofMpi + " and " + ofMpj
                            + ", but each defines the package mpi; keep one, or neither to let Braid choose");
        }
        File wrong = used == null ? null : used == Dialect.MPI ? ofMpj : ofMpi;
        if (used != null && wrong != null) {
            throw new LaunchError(
                    1,
                    program + " is written for " + used.origin() + ", but the class path has " + wrong
                            + ", Braid's jar for the other dialect; remove it, or use what `" + used.command()
                            + "` prints");
        }
        if (used != null) {
            return used;
        }
        return ofMpj != null || (ofMpi == null && mpjExpress) ? Dialect.MPJ : Dialect.MPI;
    }
}
