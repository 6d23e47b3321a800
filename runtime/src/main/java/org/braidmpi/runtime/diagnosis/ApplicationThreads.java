package org.braidmpi.runtime.diagnosis;

import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import org.braidmpi.bml.Waiter;
import org.braidmpi.core.bootstrap.InProcessJob;
import org.braidmpi.runtime.Rank;

/** Finds out whether any thread of the program could still call MPI. */
final class ApplicationThreads {
    private ApplicationThreads() {}

    /** Whether each is one of the waiters, or joins, with no time limit, a thread that is blocked in this sense. */
    static boolean allWait(Rank rank, List<Waiter> waiters) {
        Set<Thread> blocked = new HashSet<>();
        for (Waiter waiter : waiters) {
            blocked.add(waiter.thread());
        }
        List<Thread> others = new ArrayList<>();
        for (Thread thread : liveThreads()) {
            if (showsVirtualThreads(thread)) {
                return false;
            } else if (!blocked.contains(thread) && mayCall(thread, rank)) {
                if (thread.getState() != Thread.State.WAITING) {
                    return false;
                }
                others.add(thread);
            }
        }
        boolean grew = true;
        while (grew) {
            grew = false;
            for (Iterator<Thread> rest = others.iterator(); rest.hasNext(); ) {
                Thread thread = rest.next();
                if (joinsOneOf(thread, blocked)) {
                    grew = blocked.add(thread);
                    rest.remove();
                }
            }
        }
        return others.isEmpty();
    }

    /** Virtual threads cannot be listed, so once there are any, one of them may always yet send. */
    private static boolean showsVirtualThreads(Thread thread) {
        return thread.getName().startsWith("VirtualThread-")
                || thread.getClass().getName().endsWith(".CarrierThread");
    }

    private static boolean mayCall(Thread thread, Rank rank) {
        ThreadGroup group = thread.getThreadGroup();
        if (thread instanceof ForkJoinWorkerThread worker && worker.getPool().equals(ForkJoinPool.commonPool())) {
            return !ForkJoinPool.commonPool().isQuiescent();
        }
        if (group == null || isLibrarys(thread)) {
            return false;
        }
        ThreadGroup own = InProcessJob.rankGroupOf(rank.mainThreadGroup());
        if (own != null) {
            ThreadGroup theirs = InProcessJob.rankGroupOf(group);
            // Of the threads that the ranks did not start, those of an executor may be running a rank's task.
            return theirs == null ? runsTaskForSomeRank(thread) : theirs.equals(own);
        }
        return isProgramsOwn(thread);
    }

    private static boolean isLibrarys(Thread thread) {
        return thread.getName().startsWith("braid-") || thread.getName().equals("DestroyJavaVM");
    }

    /** Where the rank is a whole process: whether the thread is neither Braid's nor the JVM's. */
    static boolean isProgramsOwn(Thread thread) {
        ThreadGroup group = thread.getThreadGroup();
        return group != null
                && !isLibrarys(thread)
                && (thread.getName().contains("commonPool")
                        || (group.getParent() != null && !group.getName().equals("InnocuousThreadGroup")));
    }

    private static boolean runsTaskForSomeRank(Thread thread) {
        boolean inPool = false;
        for (StackTraceElement frame : thread.getStackTrace()) {
            if (frame.getMethodName().equals("getTask")
                    || frame.getClassName().equals(InProcessJob.class.getName())
                    || frame.getClassName().startsWith("org.junit.")) {
                return false;
            }
            inPool |= frame.getMethodName().equals("runWorker");
        }
        return inPool;
    }

    private static boolean joinsOneOf(Thread thread, Set<Thread> blocked) {
        LockInfo lock;
        try {
            ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
            lock = info == null || info.getThreadState() != Thread.State.WAITING ? null : info.getLockInfo();
        } catch (LinkageError e) {
            // A runtime image without java.management.
            return false;
        }
        // Joining a platform thread is waiting on its monitor.
        for (Thread other : blocked) {
            if (lock != null
                    && lock.getIdentityHashCode() == System.identityHashCode(other)
                    && lock.getClassName().equals(other.getClass().getName())) {
                return true;
            }
        }
        return false;
    }

    private static List<Thread> liveThreads() {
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
}
