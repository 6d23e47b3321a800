package org.braidmpi.bml.progress;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.route.Backlog;
import org.braidmpi.bml.route.Route;
import org.braidmpi.rte.bootstrap.JobLayout;
import org.jspecify.annotations.Nullable;

/**
 * Moves a rank's messages, on whichever thread calls. A waiting thread spins while it has a core of its own, then
 * yields, then sleeps until a transport wakes it. Unless a method says otherwise, call it inside the {@link RankLock}.
 */
public final class Progress implements RankLock.Engine {
    public static final long FOREVER = Long.MAX_VALUE;

    /** While one route is awaited, everything else is polled once in this many passes. */
    private static final int PASSES_PER_FULL_POLL = 32;

    /** Passes before a wait first reads the clock, which costs as much as a message. */
    private static final int QUICK_PASSES = 256;

    /** The same where each pass gives the core up, and so may last as long as another rank's turn. */
    private static final int QUICK_YIELDS = 16;

    /** After this long, spinning gives way to yielding, so that the compiler and the collector get the core. */
    private static final long YIELD_AFTER_NANOS = 50_000;

    private static final int PASSES_PER_CLOCK_READ = 16;

    /** After a failure, how often a wait asks what it needs, which costs more than many passes. */
    private static final int BURSTS_PER_CHECK = 64;

    private final RankLock lock = new RankLock(this);
    private final Waiters waiters = new Waiters();
    private final Sleeper sleeper = new Sleeper();
    private final Backlog backlog = new Backlog();
    private final Queue<Runnable> mailbox = new ConcurrentLinkedQueue<>();
    private final List<Poller> pollers = new ArrayList<>();
    private final KnownFailures failures = new KnownFailures(new Runnable() {
        @Override
        public void run() {
            failuresChanged = true;
            waiters.signalAll();
            sleeper.wakeUp();
        }
    });
    private final CoreSharing core;
    private final BackgroundProgress background;
    private final long spinNanos;
    private final int sleepMillis;
    private Btl[] btls = {};
    private volatile boolean hasMail;
    private volatile @Nullable JobFailed failure;

    private boolean polling;
    private boolean hasPollers;
    private boolean sleeping;
    private boolean helperStopped;
    private int passes;

    private long activity;
    private @Nullable IdleListener idleListener;
    private @Nullable WaitListener waitListener;
    private @Nullable Consumer<Condition> needsChecker;
    private boolean watchesNeeds;
    private boolean failuresChanged;
    private int burstsSinceCheck;
    private @Nullable Runnable queuedCheck;
    private @Nullable ProgressHelper helper;
    private @Nullable Consumer<MpiError> helperFailureHandler;

    /**
     * Told, inside the rank's lock, each time that a whole pass has found nothing to do and the rank is about to sleep.
     */
    public interface IdleListener {
        void beforeSleep(long idleNanos);
    }

    /** Follows the waits that outlast the quick passes, inside the rank's lock. */
    public interface WaitListener {
        /** Told on every turn of the driving thread, and with {@code changed} when it starts or stops driving. */
        void onTurn(boolean changed);
    }

    /** A task to {@link #post} that only reads, and so leaves an idle rank idle. */
    public interface Look extends Runnable {}

    public Progress(Settings settings, JobLayout layout) {
        core = new CoreSharing(
                settings.isGiven(ProgressSettings.YIELD)
                        ? settings.get(ProgressSettings.YIELD)
                        : layout.oversubscribed());
        spinNanos = settings.get(ProgressSettings.SPIN_MICROS) * 1000L;
        sleepMillis = settings.get(ProgressSettings.SLEEP_MILLIS);
        background = new BackgroundProgress(this, lock, settings.get(ProgressSettings.ASYNC_PROGRESS));
    }

    public RankLock lock() {
        return lock;
    }

    public BackgroundProgress background() {
        return background;
    }

    public KnownFailures failures() {
        return failures;
    }

    public void setIdleListener(IdleListener listener) {
        idleListener = listener;
    }

    public void setWaitListener(WaitListener listener) {
        waitListener = listener;
    }

    /** Sets who throws for a test that only a rank could satisfy that has exited. It runs inside the rank's lock. */
    public void setNeedsChecker(Consumer<Condition> checker) {
        needsChecker = checker;
    }

    public void watchNeeds() {
        watchesNeeds = true;
    }

    /** Sets what {@link #whileQueued} does. */
    public void setQueuedCheck(Runnable check) {
        queuedCheck = check;
    }

    @Override
    public void whileQueued() {
        if (queuedCheck != null) {
            queuedCheck.run();
        }
    }

    /** For diagnosis: the threads that are waiting. */
    public List<Waiter> waiters() {
        return waiters.snapshot();
    }

    /** From any thread, for reports: whether some thread seems to be waiting, or the helper to be polling. */
    public boolean isDriven() {
        return waiters.hasDriver();
    }

    /** For diagnosis: grows whenever a thread starts to wait or a poller gets on. */
    public long activity() {
        return activity;
    }

    /** Whether anything waits for a transport to take it. */
    public boolean hasBacklog() {
        return !backlog.isEmpty();
    }

    /** Fixed for the job, unlike {@link #isYielding}, which also holds for a while when another thread takes a core. */
    public boolean isOversubscribed() {
        return core.isOversubscribed();
    }

    /** Whether this rank hands its core over as soon as it has nothing to do. */
    public boolean isYielding() {
        return core.isShared();
    }

    /** From now on any thread may enter the lock, and messages move even while the program makes no call. */
    public void startHelper() {
        if (helper == null) {
            background.yieldToHelper();
            lock.share();
            helper = new ProgressHelper(this, this::onHelperFailure);
            helper.start();
        }
    }

    /** Sets who ends the job when the helper meets an error, since the program may make no call for a long time. */
    public void setHelperFailureHandler(Consumer<MpiError> handler) {
        helperFailureHandler = handler;
    }

    void onHelperFailure(MpiError error) {
        JobFailed cause = error instanceof JobFailed failed ? failed : new JobFailed(error.getMessage());
        fail(cause);
        if (helperFailureHandler != null) {
            helperFailureHandler.accept(cause);
        }
    }

    public void stopHelper() {
        helperStopped = true;
        background.stop();
        if (helper != null) {
            helper.stop();
        }
    }

    /** The helpers read this outside the rank's lock: a stale value only makes one take over early. */
    int passes() {
        return passes;
    }

    /** A poller costs every pass, so add it only while it has work. It may remove itself while it runs. */
    public void add(Poller poller) {
        pollers.add(poller);
        hasPollers = true;
    }

    public void remove(Poller poller) {
        pollers.remove(poller);
        hasPollers = !pollers.isEmpty();
    }

    /** From any thread: runs the task during the next full pass. */
    @Override
    public void post(Runnable task) {
        mailbox.add(task);
        hasMail = true;
        sleeper.wakeUp();
    }

    /** As {@link #post}, for a task that a peer may be waiting for, even while the program computes. */
    public void postUrgently(Runnable task) {
        post(task);
        background.summon();
    }

    /** From any thread: makes every wait, present and future, throw the first such failure. */
    public synchronized void fail(JobFailed cause) {
        if (failure == null) {
            failure = cause;
        }
        hasMail = true;
        sleeper.wakeUp();
    }

    /** From any thread: makes a sleeping waiter look at its condition again. */
    public void wakeUp() {
        sleeper.wakeUp();
    }

    /** One pass over everything. Returns how many things happened; from inside another pass it does nothing. */
    public int poll() {
        return pass(null);
    }

    /**
     * A call is about to raise this error, or to return if it is null. A program that retries such calls never waits,
     * and must still hear of a revocation.
     */
    public void catchUpAfter(@Nullable MpiError error) {
        if (error != null && error.errorClass().isSurvivable()) {
            poll();
        }
    }

    /** For a caller that tests in a loop: one pass, after which an idle rank with no core of its own gives it up. */
    public void pollOrYield() {
        // A callback must keep the lock: a thread that came in would find a pass half done, and could not wait.
        if (poll() == 0 && core.isShared() && !polling) {
            onLeave();
            core.giveUp(lock, waiters.isCrowded());
        }
    }

    /** As {@link #pollOrYield}, for a caller that tests this condition. Returns whether it is met. */
    public boolean test(Condition condition) {
        if (condition.isDone()) {
            return true;
        }
        if (watchesNeeds && needsChecker != null && !polling && poll() == 0 && !condition.isDone()) {
            needsChecker.accept(condition);
        }
        pollOrYield();
        checkNeeds(condition);
        return condition.isDone();
    }

    private void checkNeeds(Condition condition) {
        if (failures.any() && !polling) {
            failures.check(condition);
        }
    }

    private int pass(@Nullable Route awaited) {
        if (polling) {
            return 0;
        }
        polling = true;
        try {
            int events = ++passes % PASSES_PER_FULL_POLL == 0 || awaited == null ? pollAll() : awaited.poll();
            return backlog.isEmpty() && !hasPollers ? events : events + pushOn();
        } catch (JobFailed e) {
            throw e;
        } catch (RuntimeException e) {
            throw brokenBy(e);
        } finally {
            polling = false;
        }
    }

    /** A fragment is half handled, and it need not be the caller's. To go on would lose a message. */
    private JobFailed brokenBy(RuntimeException cause) {
        JobFailed broken = new JobFailed(
                "a message could not be moved: " + (cause instanceof MpiError ? cause.getMessage() : cause));
        broken.addSuppressed(cause);
        fail(broken);
        return broken;
    }

    private int pollAll() {

        int events = hasMail ? readMail() : 0;
        for (Btl btl : btls) {
            events += btl.progress();
        }
        return events;
    }

    private int pushOn() {
        int events = backlog.push();
        for (int i = pollers.size() - 1; i >= 0; i = Math.min(i, pollers.size()) - 1) {
            int happened = pollers.get(i).progress();
            activity += happened;
            events += happened;
        }
        return events;
    }

    private int readMail() {
        hasMail = false;
        int events = 0;
        try {
            throwIfFailed();
            for (Runnable task = mailbox.poll(); task != null; task = mailbox.poll()) {
                task.run();
                events += task instanceof Look ? 0 : 1;
            }
        } finally {
            if (failure != null || !mailbox.isEmpty()) {
                hasMail = true;
            }
        }
        return events;
    }

    /** From any thread. */
    public boolean hasFailed() {
        return failure != null;
    }

    public void throwIfFailed() {
        JobFailed cause = failure;
        if (cause != null) {
            throw cause;
        }
    }

    /** Waits until the condition is met. An interrupt does not end the wait, and is still set afterwards. */
    public void await(Condition condition) {
        if (core.isOversubscribed() || (lock.isShared() && waiters.isCrowdedForNextWait())) {
            for (int left = polling || sleeping ? 0 : QUICK_YIELDS; left > 0; left--) {
                if (isMet(condition)) {
                    return;
                }
                passOrYield(condition);
            }
        } else if (!core.isShared() && !waiters.hasCompany()) {
            Route awaited = condition.awaitedRoute();
            for (int left = QUICK_PASSES; left > 0 && !lock.isContended(); left--) {
                if (isMet(condition)) {
                    return;
                }
                pass(awaited);
            }
        }
        await(condition, FOREVER);
    }

    /** The one place that asks, so that a new kind of condition has the compiler do only this method again. */
    private static boolean isMet(Condition condition) {
        return condition.isDone();
    }

    /** Threads that take turns on a core need nobody to wake them, which costs more than a turn. */
    private void passOrYield(Condition condition) {
        int events = pass(null);
        if (isMet(condition) || (events > 0 && !lock.isShared())) {
            return;
        }
        int before = passes;
        onLeave();
        int held = lock.release();
        Thread.yield();
        lock.resume(held);
        if (passes != before) {
            waiters.noteCompany();
        }
    }

    /** Waits at most {@code nanos}, and returns whether the condition is met. */
    public boolean await(Condition condition, long nanos) {
        if (isMet(condition)) {
            return true;
        }
        if (polling) {
            throw new MpiError(ErrorClass.OTHER, "a callback, such as a user's reduction, must not wait for MPI");
        }
        activity++;
        long start = System.nanoTime();
        boolean interrupted = false;
        try {
            do {
                interrupted |= Thread.interrupted();
                boolean drives = !waiters.hasDriver();
                if (drives) {
                    interrupted |= drive(condition, start, nanos);
                }
                long left = nanos - (System.nanoTime() - start);
                if (left > 0 && !(drives && isMet(condition))) {
                    park(condition, drives, left, nanos != FOREVER, start);
                }
            } while (!isMet(condition) && System.nanoTime() - start < nanos);
            return isMet(condition);
        } finally {
            waiters.findDriver();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Leaves the polling to another thread, which is the helper if this one {@code drove}. */
    private void park(Condition condition, boolean drove, long nanos, boolean timed, long start) {
        if (drove) {
            startHelper();
            Objects.requireNonNull(helper).urge();
        }
        onLeave();
        checkNeeds(condition);
        if (!isMet(condition)) {
            waiters.park(condition, lock, nanos, timed, start);
        }
        throwIfFailed();
    }

    /**
     * Polls and sleeps until the condition is met or the time is up. Returns whether it cleared an interrupt.
     *
     * <p>A virtual thread returns where it would sleep, and leaves that to the helper. Its own select would start the
     * JDK's I/O poller, which diagnosis could not tell from a thread of the program that waits for input.
     */
    private boolean drive(Condition condition, long start, long nanos) {
        boolean interrupted = false;
        long idleSince = System.nanoTime();
        // The helper has no core of its own, and a virtual thread's carrier has others to run.
        Class<?> kind = Thread.currentThread().getClass();
        boolean virtual = kind != Thread.class && kind.getName().equals("java.lang.VirtualThread");
        boolean borrowsCore = virtual || condition instanceof ProgressHelper;
        long patience = borrowsCore ? Math.min(spinNanos, YIELD_AFTER_NANOS) : spinNanos;
        waiters.startDriving(condition, nanos != FOREVER, start);
        try {
            waiters.signalSatisfied();
            for (boolean first = true; ; first = false) {
                boolean busy = burst(condition, first);
                long now = System.nanoTime();
                if (isMet(condition) || now - start >= nanos) {
                    return interrupted;
                }
                idleSince = busy ? now : idleSince;
                if (!busy && now - idleSince >= patience) {
                    if (virtual && lock.admitsThreads() && !helperStopped) {
                        return interrupted;
                    }
                    interrupted |= Thread.interrupted();
                    sleep(condition, now - idleSince, Math.min(sleepMillis, (nanos - (now - start)) / 1_000_000 + 1));
                } else if (virtual
                        || (!busy
                                && (core.isShared()
                                        || waiters.isCrowded()
                                        || borrowsCore
                                        || now - idleSince >= YIELD_AFTER_NANOS))) {
                    core.giveUp(lock, waiters.isCrowded());
                }
            }
        } finally {
            waiters.stopDriving();
            tellTurn(true);
        }
    }

    private void tellTurn(boolean changed) {
        if (waitListener != null) {
            waitListener.onTurn(changed);
        }
    }

    private boolean burst(Condition condition, boolean first) {
        tellTurn(first);
        int events = pass(null);
        if (!core.isShared() && !waiters.isCrowded()) {
            Route awaited = condition.awaitedRoute();
            for (int i = 0; i < PASSES_PER_CLOCK_READ && !isMet(condition); i++) {
                events += pass(awaited);
            }
        }
        if (lock.isShared()) {
            // Also with no event: a collective in shared memory has its news from no transport.
            waiters.signalSatisfied();
            lock.giveWay();
        }
        if (first || failuresChanged || ++burstsSinceCheck == BURSTS_PER_CHECK) {
            failuresChanged = false;
            burstsSinceCheck = 0;
            checkNeeds(condition);
        }
        return events > 0;
    }

    /** Announces the sleep and only then looks once more, so that news is either seen now or rings a bell. */
    private void sleep(Condition condition, long idleNanos, long millis) {
        boolean quiet = true;
        try {
            for (Btl btl : btls) {
                quiet &= btl.prepareToSleep();
            }
            for (int i = pollers.size() - 1; i >= 0; i = Math.min(i, pollers.size()) - 1) {
                quiet &= pollers.get(i).prepareToSleep();
            }
            quiet &= poll() == 0;
            checkNeeds(condition);
            waiters.signalSatisfied();
            if (quiet && !condition.isDone()) {
                if (idleListener != null) {
                    idleListener.beforeSleep(idleNanos);
                }
                sleeping = true;
                int held = lock.release();
                try {
                    sleeper.sleep(millis);
                } finally {
                    lock.resume(held);
                    sleeping = false;
                }
            }
        } finally {
            for (Btl btl : btls) {
                btl.awake();
            }
        }
    }

    /** A thread that was not the driver has been inside: it may have met a condition, or left work to be driven. */
    @Override
    public void onLeave() {
        waiters.signalSatisfied();
        if (sleeping) {
            sleeping = false;
            sleeper.wakeUp();
        }
    }

    public void setBtls(List<Btl> open) {
        btls = open.toArray(new Btl[0]);
    }

    public Sleeper sleeper() {
        return sleeper;
    }

    public Backlog backlog() {
        return backlog;
    }
}
