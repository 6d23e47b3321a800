package org.braidmpi.btl.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;

/** Notes this JVM's threads and descriptors, to show later that it has no others. Only Linux tells the descriptors. */
public final class Leaks {
    static {
        // The JDK keeps descriptors from the first use of these, which no test is to be blamed for.
        new SecureRandom().nextInt();
        try {
            FileChannel.open(Path.of(System.getProperty("java.home"), "lib", "modules"))
                    .close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final Set<Object> before = held();

    public void assertNone() throws InterruptedException {
        assertEquals(Set.of(), leftAfter(Duration.ofSeconds(10)), "threads and descriptors left");
    }

    /** One clean look settles it. A second could catch a file that the JVM opens for an instant, as of its cgroup. */
    Set<Object> leftAfter(Duration patience) throws InterruptedException {
        long deadline = System.nanoTime() + patience.toNanos();
        while (true) {
            Set<Object> left = held();
            left.removeAll(before);
            if (left.isEmpty() || deadline - System.nanoTime() <= 0) {
                return left;
            }
            Thread.sleep(20);
        }
    }

    private static Set<Object> held() {
        Set<Object> held = new HashSet<>(Thread.getAllStackTraces().keySet());
        for (File link : Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0])) {
            try {
                held.add("descriptor " + link.getName() + " of " + Files.readSymbolicLink(link.toPath()));
            } catch (IOException e) {
                // It was closed after the listing.
            }
        }
        return held;
    }
}
