package org.braidmpi.rte.bootstrap;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The platform threads of this JVM. */
public final class LiveThreads {
    private LiveThreads() {}

    /** Unlike {@link Thread#getAllStackTraces}, this stops no thread. */
    public static List<Thread> all() {
        ThreadGroup root = Objects.requireNonNull(Thread.currentThread().getThreadGroup());
        while (root.getParent() != null) {
            root = root.getParent();
        }
        for (int room = 2 * root.activeCount() + 16; ; room *= 2) {
            Thread[] threads = new Thread[room];
            int count = root.enumerate(threads);
            if (count < room) {
                return Arrays.asList(threads).subList(0, count);
            }
        }
    }

    /** Whether Braid started the thread for work of its own. None of these runs the program's code by itself. */
    public static boolean isBraids(Thread thread) {
        return thread.getName().startsWith("braid-");
    }
}
