package org.braidmpi.runtime.diagnosis;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.stream.Collectors;
import org.braidmpi.bml.progress.Waiter;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.rte.bootstrap.LiveThreads;
import org.braidmpi.runtime.comm.Rank;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether any thread could still make a rank call MPI. A thread that waits with no time limit goes on only
 * when another wakes it, so if all wait, none ever will. Any other thread counts as running, the JDK's own too, unless
 * it is one of the idle kinds listed here.
 */
final class ApplicationThreads {
    static final long RUNNING = -1;

    /** Where the JDK's service threads and the workers of pools wait until another thread gives them work. */
    private static final List<String> IDLE_PLACES = List.of(
            "java.lang.ref.Reference.waitForReferencePendingList",
            "java.lang.VirtualThread.takeVirtualThreadListToUnblock",
            "java.util.concurrent.ForkJoinPool.awaitWork",
            "java.util.concurrent.ThreadPoolExecutor.getTask",
            "java.lang.ref.ReferenceQueue.remove jdk.internal.ref.CleanerImpl.run");

    private ApplicationThreads() {}

    /**
     * {@link #RUNNING}, or a number that changes whenever one of the threads wakes. A thread that has just been woken
     * still seems to wait, so only two equal answers, some time apart, show that all stand still.
     */
    static long wakeUps(Rank rank, List<Waiter> waiters) {
        Set<Thread> inMpi = waiters.stream().map(Waiter::thread).collect(Collectors.toSet());
        List<Thread> others = LiveThreads.all().stream()
                .filter(thread -> !inMpi.contains(thread) && mayServe(thread, rank))
                .toList();
        return others.stream().allMatch(ApplicationThreads::waitsForAnother)
                ? others.stream()
                        .mapToLong(thread -> thread.getId() + timesWoken(thread))
                        .sum()
                : RUNNING;
    }

    private static boolean mayServe(Thread thread, Rank rank) {
        InProcessJob.RankGroup own = InProcessJob.rankGroupOf(rank.mainThreadGroup());
        if (own == null || LiveThreads.isBraids(thread)) {
            return !LiveThreads.isBraids(thread);
        }
        InProcessJob.RankGroup theirs = InProcessJob.rankGroupOf(thread.getThreadGroup());
        if (theirs != null) {
            // A worker of the common pool serves every rank, whichever of them happened to start it.
            return theirs.equals(own) || thread instanceof ForkJoinWorkerThread;
        }
        return !own.isOlderThanJob(thread) || thread instanceof ForkJoinWorkerThread || runsTaskForSomeRank(thread);
    }

    /** Where ranks are threads, the test framework's own would otherwise count as running for ever. */
    private static boolean runsTaskForSomeRank(Thread thread) {
        String stack = methodsOf(thread);
        return stack.contains("ThreadPoolExecutor.runWorker")
                && !stack.contains("ThreadPoolExecutor.getTask")
                && !stack.contains(InProcessJob.class.getName())
                && !stack.contains("org.junit.");
    }

    private static boolean waitsForAnother(Thread thread) {
        Thread.State state = thread.getState();
        // A carrier of virtual threads is said to wait while one of them runs on it.
        boolean carrier = thread.getClass().getName().endsWith(".CarrierThread");
        if (!carrier && (state == Thread.State.WAITING || state == Thread.State.BLOCKED)) {
            return true;
        }
        String stack = methodsOf(thread);
        if (stack.isEmpty()) {
            return isJvms(thread);
        }
        return IDLE_PLACES.stream().anyMatch(stack::contains) && !stack.contains("DelayedWorkQueue");
    }

    private static String methodsOf(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .map(frame -> frame.getClassName() + "." + frame.getMethodName())
                .collect(Collectors.joining(" "));
    }

    private static boolean isJvms(Thread thread) {
        ThreadGroup group = thread.getThreadGroup();
        return group == null || group.getParent() == null || thread.getName().equals("DestroyJavaVM");
    }

    private static long timesWoken(Thread thread) {
        try {
            ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId());
            return info == null ? 0 : info.getWaitedCount() + info.getBlockedCount();
        } catch (LinkageError e) {
            // A runtime image without java.management.
            return 0;
        }
    }

    /** For reports, where the rank is a whole process: whether the thread is neither Braid's nor the JDK's. */
    static boolean isProgramsOwn(Thread thread) {
        ThreadGroup group = thread.getThreadGroup();
        return thread.getName().contains("commonPool")
                || (group != null
                        && !isJvms(thread)
                        && !LiveThreads.isBraids(thread)
                        && !List.of("InnocuousThreadGroup", "CarrierThreads").contains(group.getName()));
    }

    /** For reports: the stack of a thread of this rank that waits for a future, or null. */
    static StackTraceElement @Nullable [] stackInFuture(Rank rank) {
        return LiveThreads.all().stream()
                .filter(thread -> mayServe(thread, rank) && methodsOf(thread).contains("CompletableFuture.waitingGet"))
                .findFirst()
                .map(Thread::getStackTrace)
                .orElse(null);
    }
}
