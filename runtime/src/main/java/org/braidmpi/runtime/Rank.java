package org.braidmpi.runtime;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.BmlSettings;
import org.braidmpi.bml.BtlProvider;
import org.braidmpi.bml.Gate;
import org.braidmpi.bml.Operation;
import org.braidmpi.bml.Progress;
import org.braidmpi.collectives.Collectives;
import org.braidmpi.core.bootstrap.Bootstrap;
import org.braidmpi.core.bootstrap.JobLayout;
import org.braidmpi.core.error.JobFailed;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.settings.CounterStart;
import org.braidmpi.core.settings.Settings;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.PmlSettings;
import org.braidmpi.rma.Windows;
import org.braidmpi.runtime.diagnosis.Checker;
import org.braidmpi.runtime.diagnosis.CollectiveAudit;
import org.braidmpi.runtime.diagnosis.DeadlockWatch;
import org.braidmpi.runtime.diagnosis.DiagnosisSettings;
import org.braidmpi.runtime.diagnosis.Inspector;
import org.braidmpi.runtime.dynamic.DynamicProcesses;
import org.braidmpi.runtime.dynamic.DynamicSettings;
import org.braidmpi.runtime.futures.Futures;
import org.braidmpi.runtime.io.OpenFiles;
import org.braidmpi.runtime.recording.Recorder;
import org.jspecify.annotations.Nullable;

/** One member of a job, from Init to Finalize. It holds all state, so that many can live in one JVM. */
public final class Rank implements AutoCloseable {
    public static final int THREAD_SINGLE = 0;
    public static final int THREAD_MULTIPLE = 3;

    /** For {@link #open}: THREAD_MULTIPLE for a program that did not ask, and most likely has one thread. */
    public static final int THREAD_MULTIPLE_ON_DEMAND = 4;

    private static final long BLOCKED_LOOK_NANOS = 100_000_000;

    /** Context ids are multiples of this; the ids between serve the collectives of the same communicator. */
    public static final int CONTEXT_STEP = 4;

    /**
     * Set by the edge of a call that an {@link Error} is leaving, such as an OutOfMemoryError. It may have struck in
     * the middle of a message, so the job must end. It is a field, since the stack may have no room for a call.
     */
    public volatile @Nullable Error escaped;

    private final Bootstrap bootstrap;
    private final Failures failures;
    private final Bml bml;
    private final Pml pml;
    private final Gate gate;
    private final PointToPoint pointToPoint;
    private final Collectives collectiveEngine;
    private final CollectiveCalls collectives;
    private final ReductionCalls reductions;
    private final NeighborCalls neighborCalls;
    private final CommunicatorTable communicatorTable = new CommunicatorTable();
    private final DeadlockWatch deadlockWatch;
    private final @Nullable Checker checker;
    private final @Nullable Recorder recorder;
    private final Communicator world;
    private final Communicator self;
    private final int threadLevel;
    private final Thread mainThread = Thread.currentThread();
    private final @Nullable ThreadGroup mainThreadGroup = mainThread.getThreadGroup();
    private @Nullable OpenFiles files;
    private @Nullable DynamicProcesses dynamic;
    private @Nullable Windows windows;
    private volatile @Nullable Futures futures;
    private volatile @Nullable Thread finalizer;
    private final Keyvals keyvals = new Keyvals();
    private long contextsMade;
    private long parcelsSent;
    private long calls;
    private volatile boolean open = true;

    private Rank(Bootstrap bootstrap, Bml bml, int threadLevel) {
        this.bootstrap = bootstrap;
        this.bml = bml;
        this.threadLevel = Math.min(threadLevel, THREAD_MULTIPLE);
        pml = new Pml(bml);
        gate = bml.progress().gate();
        failures = new Failures(this, bootstrap);
        parcelsSent = CounterStart.below(1L << Integer.SIZE, bml.settings());
        checker = bml.settings().get(PmlSettings.CHECK) ? new Checker(this) : null;
        if (checker != null) {
            pml.observe(checker);
        }
        pointToPoint = new PointToPoint(pml, checker);
        collectiveEngine = new Collectives(pml);
        collectives = new CollectiveCalls(collectiveEngine);
        reductions = new ReductionCalls(collectiveEngine);
        neighborCalls = new NeighborCalls(collectiveEngine);
        JobLayout layout = bootstrap.layout();
        Group everyone = Group.range(0, layout.size());
        Group alone = Group.range(layout.rank(), 1);
        world = new Communicator(this, 0, everyone, everyone, "MPI_COMM_WORLD");
        self = new Communicator(this, CONTEXT_STEP, alone, alone, "MPI_COMM_SELF");
        deadlockWatch = new DeadlockWatch(this);
        recorder =
                DiagnosisSettings.asksForRecords(bml.settings()) ? Recorder.open(this, bootstrap.reportLine()) : null;
        if (checker != null) {
            collectiveEngine.setListener(checker);
        }
        if (threadLevel == THREAD_MULTIPLE) {
            gate.share();
        } else if (threadLevel == THREAD_MULTIPLE_ON_DEMAND) {
            gate.shareOnDemand();
        }
    }

    /** Init. Every rank of the job must call it; if one cannot start, the job ends. */
    public static Rank open(Bootstrap bootstrap, Settings settings, List<BtlProvider> providers, int threadLevel) {
        Bml bml = null;
        try {
            bml = Bml.open(bootstrap, settings, providers);
            Rank rank = new Rank(bootstrap, bml, threadLevel);
            bml.progress().setHelperFailureHandler(rank.failures);
            bml.progress().setQueuedCheck(rank.failures);
            if (rank.recorder != null) {
                rank.recorder.start();
            }
            if (!settings.get(DynamicSettings.PARENT_PORT).isEmpty()) {
                rank.joinParents();
            }
            rank.deadlockWatch.start();
            Inspector.install(rank, bootstrap.reportLine());
            if (settings.get(BmlSettings.ASYNC_PROGRESS)) {
                bml.progress().startHelper();
            }
            return rank;
        } catch (MpiError e) {
            JobLayout layout = bootstrap.layout();
            String message = "rank " + layout.rank() + " on " + layout.hostName() + ": Init: " + e.getMessage();
            if (bml != null) {
                bml.close();
            }
            bootstrap.abort(1, message);
            throw new JobFailed(message);
        }
    }

    private void joinParents() {
        gate.enter();
        try {
            dynamic().joinParents();
        } finally {
            gate.leave();
        }
    }

    /** The start of a call of the API. Pair it with {@link #leave}. */
    public void enter(String call) {
        if (escaped != null) {
            failures.run();
        }
        try {
            gate.enter();
            calls++;
            if (recorder != null) {
                recorder.enter(call);
                // So that leave finds the recorder behind a branch that the gate has anyway.
                gate.nest();
            }
        } catch (Error e) {
            escaped = e;
            throw e;
        }
    }

    public void leave() {
        try {
            if (escaped != null) {
                // The gate stays shut, so that no other thread goes on with a message that is half done.
                failures.run();
            } else if (!gate.leave() && recorder != null) {
                leaveRecorded(recorder);
            }
        } catch (Error e) {
            escaped = escaped == null ? e : escaped;
            throw e;
        }
    }

    private void leaveRecorded(Recorder records) {
        try {
            records.leave();
        } finally {
            gate.leave();
        }
    }

    /**
     * Runs the program's own code, such as its serialization, while other threads may use the rank. That code may take
     * locks which they hold. Inside a user's reduction the gate stays shut.
     */
    public <T extends @Nullable Object> T outsideGate(Supplier<T> work) {
        int held = gate.depth() <= (recorder == null ? 1 : 2) ? gate.suspend() : 0;
        try {
            return work.get();
        } finally {
            gate.resume(held);
        }
    }

    /** The calls of the API so far. Outside the gate it may be slightly behind. */
    public long calls() {
        return calls;
    }

    /** The bytes that the program has asked to move to or from windows and files. */
    public long accessedBytes() {
        return (windows == null ? 0 : windows.accessedBytes()) + (files == null ? 0 : files.accessedBytes());
    }

    /** Finalize, from inside the gate. It returns when every rank has finished and nothing is in flight. */
    public void finish() {
        failures.closeCollectively(new Runnable() {
            @Override
            public void run() {
                finishWithOthers();
            }
        });
    }

    private void finishWithOthers() {
        if (checker != null) {
            checker.requireNoRequests();
        }
        collectiveEngine.finish();
        if (dynamic != null) {
            dynamic.finish();
        }
        bml.finish();
        if (recorder != null) {
            recorder.finish();
        }
        CollectiveAudit.finish(this);
        finalizer = Thread.currentThread();
        close();
        bootstrap.end();
        if (dynamic != null) {
            dynamic.onFinalized();
        }
    }

    /**
     * For a thread whose call was still waiting when another called Finalize: keeps it blocked for as long as that does
     * not keep the JVM alive. Otherwise it returns at once.
     */
    public void stayBlockedAfterFinalize() {
        Thread other = finalizer;
        if (other != null && !other.equals(Thread.currentThread())) {
            int held = gate.suspend();
            while (other.isAlive() || Thread.currentThread().isDaemon()) {
                Thread.interrupted();
                LockSupport.parkNanos(BLOCKED_LOOK_NANOS);
            }
            gate.resume(held);
        }
    }

    /** Releases everything with no goodbye. */
    @Override
    public void close() {
        open = false;
        deadlockWatch.close();
        bml.close();
        failFutures("the rank was finalized");
        if (files != null) {
            files.release();
        }
    }

    public boolean isOpen() {
        return open;
    }

    void failFutures(String why) {
        Futures open = futures;
        if (open != null) {
            open.failAll(why);
        }
    }

    /** Made on first use, inside the gate. */
    public Futures futures() {
        Futures made = futures;
        if (made == null) {
            made = new Futures(progress());
            futures = made;
        }
        return made;
    }

    /** The operations that open futures wait for. Call it inside the gate. */
    public List<Operation> behindFutures() {
        Futures made = futures;
        return made == null ? List.of() : made.running();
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

    /** Null without {@code --check}. */
    public @Nullable Checker checker() {
        return checker;
    }

    public CommunicatorTable communicatorTable() {
        return communicatorTable;
    }

    public @Nullable ThreadGroup mainThreadGroup() {
        return mainThreadGroup;
    }

    /** Applies an error handler: ends the job, or returns the text for the exception that the dialect throws. */
    public String handle(ErrorMode mode, String call, MpiError error) {
        return failures.handle(mode, call, error);
    }

    /** Tells the parts of one parcel of objects that this rank sends from those of any other. */
    public long newParcelId() {
        return parcelsSent++;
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
        return bml.peers().describe(bml.peers().self());
    }

    public Communicator world() {
        return world;
    }

    public Communicator self() {
        return self;
    }

    /** Made on first use, so that a program with no windows loads none of their classes. */
    Windows windows() {
        if (windows == null) {
            windows = new Windows(bml);
        }
        return windows;
    }

    public DynamicProcesses dynamic() {
        if (dynamic == null) {
            dynamic = new DynamicProcesses(this);
        }
        return dynamic;
    }

    /** Whether this rank has met a process of another job. */
    public boolean hasGuests() {
        return bml.peers().count() > layout().size();
    }

    public OpenFiles files() {
        if (files == null) {
            files = new OpenFiles();
        }
        return files;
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

    public NeighborCalls neighborCalls() {
        return neighborCalls;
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

    public Bml bml() {
        return bml;
    }

    public Progress progress() {
        return bml.progress();
    }

    public JobLayout layout() {
        return bootstrap.layout();
    }

    public int threadLevel() {
        return threadLevel;
    }

    public boolean isMainThread() {
        return Thread.currentThread().equals(mainThread);
    }
}
