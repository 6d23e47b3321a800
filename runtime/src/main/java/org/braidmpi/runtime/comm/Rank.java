package org.braidmpi.runtime.comm;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.settings.CounterStart;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.bml.progress.RankLock;
import org.braidmpi.collectives.Collectives;
import org.braidmpi.pml.Pml;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.JobLayout;
import org.braidmpi.rte.bootstrap.Peers;
import org.jspecify.annotations.Nullable;

/**
 * One member of a job, from Init to Finalize: its lock, its communicators and its calls. It holds all state, so that
 * many ranks can live in one JVM. Everything above communicators joins it as a {@link RankPart}.
 */
public final class Rank implements AutoCloseable {
    public static final int THREAD_SINGLE = 0;
    public static final int THREAD_MULTIPLE = 3;

    /** THREAD_MULTIPLE for a program that did not ask for it, and most likely has one thread. */
    public static final int THREAD_MULTIPLE_ON_DEMAND = 4;

    /** Context ids are multiples of this; the ids between serve the collectives of the same communicator. */
    public static final int CONTEXT_STEP = 4;

    private static final long BLOCKED_LOOK_NANOS = 100_000_000;

    /**
     * Set by a call that an {@link Error} is leaving, such as an OutOfMemoryError. It may have struck in the middle of
     * a message, so the job must end. It is a field, since the stack may have no room for a call.
     */
    public volatile @Nullable Error escaped;

    private final Bootstrap bootstrap;
    private final Failures failures;
    private final Bml bml;
    private final Pml pml;
    private final RankLock lock;
    private final PointToPoint pointToPoint;
    private final Collectives collectiveEngine;
    private final CollectiveCalls collectives;
    private final ReductionCalls reductions;
    private final CommunicatorTable communicatorTable = new CommunicatorTable();
    private final List<RankPart> parts = new CopyOnWriteArrayList<>();
    private final Keyvals keyvals = new Keyvals();
    private final Communicator world;
    private final Communicator self;
    private final int threadLevel;
    private final Thread mainThread = Thread.currentThread();
    private final @Nullable ThreadGroup mainThreadGroup = mainThread.getThreadGroup();
    private @Nullable CallObserver observer;
    private volatile @Nullable Thread finalizer;
    private long contextsMade;
    private long objectMessagesSent;
    private long calls;
    private volatile boolean open = true;

    public Rank(Bootstrap bootstrap, Bml bml, int threadLevel) {
        this.bootstrap = bootstrap;
        this.bml = bml;
        this.threadLevel = Math.min(threadLevel, THREAD_MULTIPLE);
        pml = new Pml(bml);
        lock = bml.progress().lock();
        failures = new Failures(this, bootstrap);
        // An id names a context, and the first two would name those of the world and of self.
        objectMessagesSent = Math.max(2, CounterStart.below(1L << Integer.SIZE, bml.settings()));
        pointToPoint = new PointToPoint(pml, bml.progress());
        collectiveEngine = new Collectives(pml, bml);
        collectives = new CollectiveCalls(collectiveEngine);
        reductions = new ReductionCalls(collectiveEngine, bml.blocks());
        JobLayout layout = bootstrap.layout();
        Group everyone = Group.range(0, layout.size());
        Group alone = Group.range(layout.rank(), 1);
        world = new Communicator(this, 0, everyone, everyone, "MPI_COMM_WORLD");
        self = new Communicator(this, CONTEXT_STEP, alone, alone, "MPI_COMM_SELF");
        if (threadLevel == THREAD_MULTIPLE) {
            lock.share();
        } else if (threadLevel == THREAD_MULTIPLE_ON_DEMAND) {
            lock.shareOnDemand();
        }
    }

    /** Parts hear of each event in the order in which they were added. */
    public <T extends RankPart> T add(T part) {
        parts.add(part);
        return part;
    }

    public List<RankPart> parts() {
        return parts;
    }

    public void observe(CallObserver newObserver) {
        observer = newObserver;
    }

    /** The start of a call of the API. Pair it with {@link #leave}. */
    public void enter(String call) {
        if (escaped != null) {
            failures.run();
        }
        try {
            lock.enter();
            calls++;
            if (observer != null) {
                observer.enter(call);
                // With this second hold, leave asks for the observer only when its first unlock was not the last.
                lock.nest();
            }
        } catch (Error e) {
            escaped = e;
            throw e;
        }
    }

    public void leave() {
        try {
            if (escaped != null) {
                // The lock stays held, so that no other thread goes on with a message that is half done.
                failures.run();
            } else if (!lock.leave() && observer != null) {
                leaveObserved(observer);
            }
        } catch (Error e) {
            escaped = escaped == null ? e : escaped;
            throw e;
        }
    }

    private void leaveObserved(CallObserver told) {
        try {
            told.leave();
        } finally {
            lock.leave();
        }
    }

    /**
     * Runs the program's own code, such as its serialization, while other threads may use the rank. That code may take
     * locks which they hold. Inside a user's reduction the rank's lock stays held.
     */
    public <T extends @Nullable Object> T outsideLock(Supplier<T> work) {
        int held = lock.depth() <= (observer == null ? 1 : 2) ? lock.suspend() : 0;
        try {
            return work.get();
        } finally {
            lock.resume(held);
        }
    }

    /** The calls of the API so far. Outside the lock it may be slightly behind. */
    public long calls() {
        return calls;
    }

    /** The bytes that the program has asked to move to or from windows and files. */
    public long accessedBytes() {
        long bytes = 0;
        for (int i = 0; i < parts.size(); i++) {
            bytes += parts.get(i).accessedBytes();
        }
        return bytes;
    }

    /** The operations that open futures wait for. Call it inside the lock. */
    public List<Operation> awaitedInBackground() {
        return parts.stream()
                .flatMap(part -> part.awaitedInBackground().stream())
                .toList();
    }

    /** Finalize, from inside the lock. It returns when every rank has finished and nothing is in flight. */
    public void finish() {
        failures.closeCollectively(new Runnable() {
            @Override
            public void run() {
                finishWithOthers();
            }
        });
    }

    private void finishWithOthers() {
        collectiveEngine.finish();
        for (RankPart part : parts) {
            part.beforeLastBarrier();
        }
        bml.finish();
        for (RankPart part : parts) {
            part.afterLastMessage();
        }
        finalizer = Thread.currentThread();
        close();
        bootstrap.end();
        for (RankPart part : parts) {
            part.afterFinalize();
        }
    }

    /**
     * For a thread whose call was still waiting when another called Finalize: keeps it blocked for as long as that does
     * not keep the JVM alive. Otherwise it returns at once.
     */
    public void stayBlockedAfterFinalize() {
        Thread other = finalizer;
        if (other != null && !other.equals(Thread.currentThread())) {
            int held = lock.suspend();
            while (other.isAlive() || Thread.currentThread().isDaemon()) {
                Thread.interrupted();
                LockSupport.parkNanos(BLOCKED_LOOK_NANOS);
            }
            lock.resume(held);
        }
    }

    /** Releases everything, without telling the other ranks. */
    @Override
    public void close() {
        open = false;
        bml.close();
        for (RankPart part : parts) {
            part.onStopped("the rank was finalized");
            part.close();
        }
    }

    public boolean isOpen() {
        return open;
    }

    public Failures failures() {
        return failures;
    }

    /** Ends the job. Where ranks are threads it returns what to throw, to unwind this one. */
    public JobFailed abort(int code, String reason) {
        return failures.abort(code, reason);
    }

    /** From any thread: ends the job with a message that is about no one rank. */
    public void abortJob(int code, String message) {
        bootstrap.abort(code, message);
    }

    /** Whether the job runs under {@code mpirun --with-ft ulfm}. */
    public boolean outlivesDeaths() {
        return bml.deaths().areTolerated();
    }

    /** Whether the job runs under {@code mpirun --check}. */
    public boolean isChecked() {
        return pointToPoint.checker != null;
    }

    public CommunicatorTable communicatorTable() {
        return communicatorTable;
    }

    public @Nullable ThreadGroup mainThreadGroup() {
        return mainThreadGroup;
    }

    /** Tells the parts of one message of objects that this rank sends from those of any other. */
    public long newObjectMessageId() {
        return objectMessagesSent++;
    }

    /**
     * An id that no other communicator has had. Within a job the maker's rank and count keep ids apart; between jobs,
     * the random job id does.
     */
    public long newContext() {
        JobLayout layout = bootstrap.layout();
        return (layout.jobId() + ++contextsMade * layout.size() + layout.rank()) * CONTEXT_STEP;
    }

    /** "rank 3 on node7". */
    public String describe() {
        return peers().describe(peers().self());
    }

    public Communicator world() {
        return world;
    }

    public Communicator self() {
        return self;
    }

    /** Whether this rank has met a process of another job. */
    public boolean hasMetOtherJob() {
        return peers().count() > layout().size();
    }

    public PointToPoint pointToPoint() {
        return pointToPoint;
    }

    public CollectiveCalls collectives() {
        return collectives;
    }

    public ReductionCalls reductions() {
        return reductions;
    }

    public Collectives collectiveEngine() {
        return collectiveEngine;
    }

    public Keyvals keyvals() {
        return keyvals;
    }

    public Pml pml() {
        return pml;
    }

    public Peers peers() {
        return bml.peers();
    }

    public Settings settings() {
        return bml.settings();
    }

    public Progress progress() {
        return bml.progress();
    }

    public JobLayout layout() {
        return bootstrap.layout();
    }

    public String hostName() {
        return layout().hostName();
    }

    public int threadLevel() {
        return threadLevel;
    }

    public boolean isMainThread() {
        return Thread.currentThread().equals(mainThread);
    }
}
