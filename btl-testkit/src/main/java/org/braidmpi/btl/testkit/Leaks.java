package org.braidmpi.btl.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Notes this JVM's threads and descriptors, to show later that it has no more. Only Linux tells the descriptors. */
public final class Leaks {
    private final Set<Thread> threads = Thread.getAllStackTraces().keySet();
    private final int descriptors = descriptors();

    public void assertNone() throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(10);
        while ((!newThreads().isEmpty() || descriptors() > descriptors) && deadline - System.nanoTime() > 0) {
            Thread.sleep(20);
        }
        assertEquals(Set.of(), newThreads(), "threads left");
        int now = descriptors();
        assertTrue(now <= descriptors, "descriptors grew from " + descriptors + " to " + now);
    }

    private Set<Thread> newThreads() {
        Set<Thread> all = new HashSet<>(Thread.getAllStackTraces().keySet());
        all.removeAll(threads);
        return all;
    }

    private static int descriptors() {
        String[] open = new File("/proc/self/fd").list();
        return open == null ? 0 : open.length;
    }
}
