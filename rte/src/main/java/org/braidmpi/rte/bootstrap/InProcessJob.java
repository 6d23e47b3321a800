package org.braidmpi.rte.bootstrap;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A job whose ranks are threads of this JVM. */
public final class InProcessJob {
    private final List<Member> members = new ArrayList<>();
    private final byte[] secret = new byte[Bootstraps.SECRET_LENGTH];
    private final List<Runnable> inBarrier = new ArrayList<>();
    private final List<Thread> threadsBefore = LiveThreads.all();
    private @Nullable Aborted aborted;
    private volatile @Nullable PendingAbort pendingAbort;

    /** Gives rank {@code i} the pretend host {@code hostNames.get(i)}. */
    public InProcessJob(List<String> hostNames) {
        SecureRandom random = new SecureRandom();
        random.nextBytes(secret);
        long jobId = random.nextLong();
        List<String> hosts = new ArrayList<>(new LinkedHashSet<>(hostNames));
        int size = hostNames.size();
        int[] nodes = new int[size];
        for (int rank = 0; rank < size; rank++) {
            nodes[rank] = hosts.indexOf(hostNames.get(rank));
        }
        int cores = Runtime.getRuntime().availableProcessors() / hosts.size();
        for (int rank = 0; rank < size; rank++) {
            members.add(new Member(new JobLayout(jobId, rank, nodes, hostNames.get(rank), cores, 0, size)));
        }
    }

    public static InProcessJob onOneHost(int size) {
        return new InProcessJob(Collections.nCopies(size, "localhost"));
    }

    /** What each rank does. */
    public interface Body {
        void run(Bootstrap bootstrap) throws Throwable;
    }

    /** A rank aborted the job or threw; the cause is what it threw. */
    public static final class Aborted extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final int code;

        Aborted(int code, String message, @Nullable Throwable cause) {
            super(message, cause);
            this.code = code;
        }

        public int code() {
            return code;
        }
    }

    /** The threads that a rank starts inherit it, which is how diagnosis knows whose they are. */
    public final class RankGroup extends ThreadGroup {
        private RankGroup(String name) {
            super(name);
        }

        /** Whether the thread was running before this job, as those of a test framework are. */
        public boolean isOlderThanJob(Thread thread) {
            return threadsBefore.contains(thread);
        }
    }

    /** The group of the rank that the threads of this group belong to, or null if they are no rank's. */
    public static @Nullable RankGroup rankGroupOf(@Nullable ThreadGroup group) {
        return group == null || group instanceof RankGroup ? (RankGroup) group : rankGroupOf(group.getParent());
    }

    public Bootstrap bootstrap(int rank) {
        return members.get(rank);
    }

    /** Runs every rank on a thread of its own, and throws the first failure, which also releases the other ranks. */
    public void run(Body body) {
        List<Thread> threads = new ArrayList<>();
        for (Member member : members) {
            String name = "rank " + member.layout.rank();
            Thread thread = new Thread(new RankGroup(name), () -> runRank(member, body), name);
            thread.setDaemon(true);
            threads.add(thread);
            thread.start();
        }
        try {
            for (Thread thread : threads) {
                while (thread.isAlive() && failure() == null) {
                    thread.join(50);
                }
            }
            // A rank that computes for ever must not hide the failure of another.
            long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(5);
            for (Thread thread : threads) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            fail(new Aborted(1, "the job was interrupted" + stacksOf(threads), e));
            Thread.currentThread().interrupt();
        }
        PendingAbort pending = pendingAbort;
        if (pending != null && failure() == null) {
            pending.finish();
        }
        Aborted failure = failure();
        if (failure != null) {
            throw failure;
        }
    }

    private void runRank(Member member, Body body) {
        try {
            body.run(member);
        } catch (Throwable e) {
            String message = "rank " + member.layout.rank() + " of " + members.size() + ": " + e;
            PendingAbort pending = pendingAbort;
            fail(new Aborted(1, pending == null ? message : pending.addTo(message), e));
        }
    }

    private static String stacksOf(List<Thread> threads) {
        StringBuilder text = new StringBuilder();
        for (Thread thread : threads) {
            text.append('\n').append(thread.getName());
            for (StackTraceElement frame : thread.getStackTrace()) {
                text.append("\n    at ").append(frame);
            }
        }
        return text.toString();
    }

    private synchronized @Nullable Aborted failure() {
        return aborted;
    }

    private synchronized void fail(Aborted failure) {
        if (aborted == null) {
            aborted = failure;
            for (Member member : members) {
                member.tellOfAbort();
            }
        }
    }

    private final class Member implements Bootstrap {
        private final JobLayout layout;
        private final Map<String, byte[]> values = new ConcurrentHashMap<>();
        private @Nullable Consumer<String> abortListener;

        Member(JobLayout layout) {
            this.layout = layout;
        }

        @Override
        public JobLayout layout() {
            return layout;
        }

        @Override
        public boolean oneMachine() {
            return true;
        }

        @Override
        public byte[] secret() {
            return secret.clone();
        }

        @Override
        public void begin() {
            values.clear();
        }

        @Override
        public void put(String key, byte[] value) {
            values.put(key, value.clone());
        }

        @Override
        public void barrier(Runnable released) {
            synchronized (InProcessJob.this) {
                inBarrier.add(released);
                if (inBarrier.size() == members.size()) {
                    inBarrier.forEach(Runnable::run);
                    inBarrier.clear();
                }
            }
        }

        @Override
        public byte @Nullable [] get(int rank, String key) {
            return members.get(rank).values.get(key);
        }

        @Override
        public void end() {}

        @Override
        public void abort(int code, String message) {
            fail(new Aborted(code, message, null));
        }

        @Override
        public void abortSoon(int code, String message, long millis) {
            PendingAbort pending = new PendingAbort(this, code, message, millis);
            pendingAbort = pending;
            pending.start();
        }

        @Override
        public void onAbort(Consumer<String> listener) {
            synchronized (InProcessJob.this) {
                abortListener = listener;
                tellOfAbort();
            }
        }

        private void tellOfAbort() {
            if (aborted != null && abortListener != null) {
                abortListener.accept(String.valueOf(aborted.getMessage()));
            }
        }
    }
}
