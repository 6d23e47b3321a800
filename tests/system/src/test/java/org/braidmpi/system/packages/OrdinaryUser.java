package org.braidmpi.system.packages;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.braidmpi.launcher.jvm.Folders;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.testing.Lab;

/** A user who is not root, with an empty home outside the checkout: "nobody" if root runs the tests, else oneself. */
final class OrdinaryUser implements AutoCloseable {
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));
    private static final String NOBODY = "65534";

    final Path home;

    OrdinaryUser() throws IOException {
        if (ROOT) {
            Lab.requireProgram("setpriv");
        }
        // The blank is there to find a missing pair of quotes.
        home = Files.createTempDirectory(Path.of("/tmp"), "a user");
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxr-xr-x"));
        give(home);
    }

    /** Makes a tree this user's own. */
    void give(Path tree) {
        if (ROOT) {
            Launch.command("chown", "-R", NOBODY + ":" + NOBODY, tree.toString())
                    .run()
                    .assertSucceeded();
        }
    }

    /** A script that stops at its first failure, with none of the variables that other tests give Braid. */
    Launch shell(String script) {
        return Launch.command("bash", "-ec", "[ \"$(id -u)\" != 0 ]\n" + script)
                .under(
                        ROOT
                                ? List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups")
                                : List.of())
                .in(home)
                .env("HOME", home.toString())
                .env("TMPDIR", null)
                .env("XDG_CACHE_HOME", null)
                .env("BRAID_NO_BUILD", null)
                .env("OMPI_MCA_btl_sm_backing_directory", null);
    }

    @Override
    public void close() {
        Launch.command("chmod", "-R", "u+w", home.toString()).run();
        Folders.removeTree(home.toFile());
    }
}
