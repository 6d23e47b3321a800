package org.braidmpi.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/** For tests that need root or another program. */
public final class Lab {
    /** Tags a test that needs root or another program. */
    public static final String TAG = "lab";

    /** Tags a test that needs nothing special but takes too long for {@code mvn verify}. */
    public static final String SLOW = "slow";

    private Lab() {}

    /** Skips the test with the reason on a user's machine, and fails it in CI, where everything must run. */
    public static void require(boolean available, String reason) {
        if (!available && System.getenv("CI") != null) {
            Assertions.fail("CI must run this test, but it " + reason);
        }
        Assumptions.assumeTrue(available, reason);
    }

    public static void requireRoot() {
        require("root".equals(System.getProperty("user.name")), "needs root");
    }

    public static void requireProgram(String name) {
        String folders = System.getenv().getOrDefault("PATH", "") + ":/usr/sbin:/sbin";
        boolean found = Stream.of(folders.split(":")).anyMatch(folder -> Files.isExecutable(Path.of(folder, name)));
        require(found, "needs the program " + name);
    }

    /**
     * A JDK of version 25 or later: the one in NEWER_JAVA_HOME, the one that runs the tests, or one beside it. Without
     * one the test is skipped, even in CI, as Debian 12 has none to install.
     */
    public static Path requireNewerJdk() {
        Path home = Path.of(System.getProperty("java.home"));
        Optional<Path> found = Stream.concat(
                        Stream.of(Path.of(System.getenv().getOrDefault("NEWER_JAVA_HOME", home.toString())), home),
                        Stream.ofNullable(home.resolve("..").toFile().listFiles())
                                .flatMap(Stream::of)
                                .map(java.io.File::toPath))
                .filter(Lab::is25OrLater)
                .findFirst();
        Assumptions.assumeTrue(found.isPresent(), "needs Java 25; name its folder in NEWER_JAVA_HOME");
        return found.orElseThrow().normalize();
    }

    private static boolean is25OrLater(Path jdk) {
        try {
            return Files.readString(jdk.resolve("release")).matches("(?s).*JAVA_VERSION=\"(2[5-9]|[3-9]\\d).*");
        } catch (IOException e) {
            return false;
        }
    }

    /** The top of the checkout. */
    public static Path checkout() {
        return Path.of(System.getProperty("braid.test.root", ".."))
                .toAbsolutePath()
                .normalize();
    }
}
