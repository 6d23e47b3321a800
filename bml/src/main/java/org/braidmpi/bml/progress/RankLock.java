package org.braidmpi.bml.progress;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;

/**
 * The one lock of a rank, taken at the API's edge; everything below is single-threaded. Until it is {@linkplain #share
 * shared} it never waits, and a second thread gets an error unless it may {@linkplain #shareOnDemand demand} the
 * sharing. It is reentrant, for users' callbacks.
 */
public final class RankLock {
    private static final int MOST_YIELDS = 100;

    private static final int MOST_SPINS = 64;

    private static final long DEMAND_PAUSE_NANOS = 50_000;

    private static final long LOOK_FOR_FAILURE_MILLIS = 500;

    private final AtomicInteger contenders = new AtomicInteger();
    private final AtomicLong occupant = new AtomicLong();
    private final ReentrantLock lock = new ReentrantLock();
    private final Engine engine;
    private volatile boolean shared;
    private volatile boolean sharesOnDemand;
    private volatile long borrower = -1;
    private int depth;
    private int sharedEntries;

    /** What the lock guards. */
    public interface Engine {
        /** From any thread: has the thread that is inside, or a later one, run the task. */
        void post(Runnable task);

        /** Only the lock and the engine call this, from inside, as a thread is about to let others in. */
        void onLeave();

        /** From a thread that has queued for long. It throws if the thread inside will never leave. */
        void whileQueued();
    }

    public RankLock(Engine engine) {
        this.engine = engine;
    }

    public void enter() {
        if (shared || !occupant.compareAndSet(0, Thread.currentThread().getId())) {
            enterSlowly();
        }
        depth++;
    }

    private void enterSlowly() {
        if (awaitBorrower()) {
            return;
        }
        if (!shared
                && sharesOnDemand
                && occupant.get() != Thread.currentThread().getId()) {
            demandSharing();
        }
        if (shared) {
            if (!lock.isHeldByCurrentThread()) {
                lockAfterSpinning();
            }
            sharedEntries++;
        } else if (occupant.get() != Thread.currentThread().getId()) {
            throw new MpiError(
                    ErrorClass.OTHER,
                    "the thread \"" + Thread.currentThread().getName()
                            + "\" called MPI while another thread was inside it; start with InitThread(args,"
                            + " MPI.THREAD_MULTIPLE) to allow that");
        }
    }

    /** Returns true if this thread has got the lock, once a borrower that was inside has left. */
    private boolean awaitBorrower() {
        for (int tries = 0; !shared; tries++) {
            long inside = occupant.get();
            if (inside == 0) {
                if (occupant.compareAndSet(0, Thread.currentThread().getId())) {
                    return true;
                }
            } else if (inside != borrower || inside == Thread.currentThread().getId()) {
                break;
            } else {
                contenders.incrementAndGet();
                while (occupant.get() == inside && !shared) {
                    if (tries++ < MOST_YIELDS) {
                        Thread.yield();
                    } else {
                        LockSupport.parkNanos(DEMAND_PAUSE_NANOS);
                    }
                }
                contenders.decrementAndGet();
            }
        }
        return false;
    }

    /** Names the one thread that may {@link #tryBorrow}. Others wait for it, and need not share the lock for that. */
    public void setBorrower(Thread thread) {
        borrower = thread.getId();
    }

    /** Enters if nobody is inside. The borrower must {@link #leave} soon after the lock {@link #isWanted}. */
    public boolean tryBorrow() {
        boolean entered = shared ? lock.tryLock() : occupant.compareAndSet(0, borrower);
        if (entered) {
            depth++;
        }
        return entered;
    }

    boolean isWanted() {
        return contenders.get() > 0;
    }

    /** From any thread: whether somebody was inside a moment ago. */
    boolean isTaken() {
        return shared ? lock.isLocked() : occupant.get() != 0;
    }

    /**
     * The occupant shares the lock in its next full pass, or this thread does once the occupant has left. Either way
     * {@code occupant} is never cleared again, so a thread that has not yet seen {@code shared} cannot slip in.
     */
    private void demandSharing() {
        engine.post(this::share);
        while (!shared) {
            if (occupant.compareAndSet(0, Thread.currentThread().getId())) {
                share();
            } else {
                LockSupport.parkNanos(DEMAND_PAUSE_NANOS);
                engine.whileQueued();
            }
        }
    }

    /** Most calls are far shorter than parking and being woken. */
    private void lockAfterSpinning() {
        if (lock.tryLock()) {
            return;
        }
        contenders.incrementAndGet();
        try {
            for (int i = 0; i < MOST_SPINS; i++) {
                Thread.onSpinWait();
                if (!lock.isLocked() && lock.tryLock()) {
                    return;
                }
            }
            queue();
        } finally {
            contenders.decrementAndGet();
        }
    }

    private void queue() {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    if (lock.tryLock(LOOK_FOR_FAILURE_MILLIS, TimeUnit.MILLISECONDS)) {
                        return;
                    }
                    engine.whileQueued();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Changes whenever a thread enters the shared lock. */
    int sharedEntries() {
        return sharedEntries;
    }

    /** From inside: how many times the thread has entered. */
    public int depth() {
        return depth;
    }

    /** From inside: as a further {@link #enter}, without its cost. */
    public void nest() {
        depth++;
    }

    /** Returns false if the thread is still inside, by an earlier entry. */
    public boolean leave() {
        if (--depth != 0) {
            return false;
        }
        if (shared) {
            try {
                engine.onLeave();
            } finally {
                lock.unlock();
            }
        } else {
            occupant.setRelease(0);
        }
        return true;
    }

    /** From now on any number of threads may enter, one after another. Call it from inside, or before any use. */
    public void share() {
        if (!shared) {
            if (depth > 0) {
                lock.lock();
            }
            shared = true;
        }
    }

    /** As {@link #share}, but the lock stays cheap until two threads first meet in it. Call it before any use. */
    public void shareOnDemand() {
        sharesOnDemand = true;
    }

    /** Whether a second thread may call while one waits. */
    public boolean admitsThreads() {
        return shared || sharesOnDemand;
    }

    boolean isContended() {
        return shared && contenders.get() > 0;
    }

    public boolean isShared() {
        return shared;
    }

    /** Lets other threads in while this one blocks on something else. Pass the result to {@link #resume}. */
    public int suspend() {
        if (!shared
                && sharesOnDemand
                && occupant.get() == Thread.currentThread().getId()) {
            int held = depth;
            depth = 0;
            occupant.setRelease(0);
            return held;
        }
        if (!shared || !lock.isHeldByCurrentThread()) {
            return 0;
        }
        engine.onLeave();
        return release();
    }

    /** As {@link #suspend}, for a waiter that has already told the other waiters what it did. */
    int release() {
        if (!shared || !lock.isHeldByCurrentThread()) {
            return 0;
        }
        int held = depth;
        depth = 0;
        lock.unlock();
        return held;
    }

    public void resume(int held) {
        if (held > 0) {
            if (shared) {
                lockAfterSpinning();
            } else {
                enter();
            }
            depth = held;
        }
    }

    /** Lets a queued thread have its turn; the lock is unfair, so a polling thread would take it straight back. */
    void giveWay() {
        if (contenders.get() > 0) {
            int held = release();
            for (int i = 0; i < MOST_YIELDS && contenders.get() > 0 && !lock.isLocked(); i++) {
                Thread.yield();
            }
            resume(held);
        }
    }
}
