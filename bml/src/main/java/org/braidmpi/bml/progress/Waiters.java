package org.braidmpi.bml.progress;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads of a rank that are waiting. One of them, the driver, polls and sleeps for all; the others park until it
 * sees that their condition is met, or hands them its job. Guarded by the {@link RankLock}.
 */
final class Waiters {
    private static final int WAITS_AFTER_COMPANY = 256;

    private final List<Parked> parked = new ArrayList<>();
    private @Nullable Condition driverCondition;
    private @Nullable Thread driver;
    /** Counts down in waits that meet no other. */
    private int recentCompany;

    private boolean driverTimed;
    private long driverSince;

    private static final class Parked {
        final Thread thread = Thread.currentThread();
        final Condition condition;
        final boolean timed;
        final long since;
        boolean signalled;

        Parked(Condition condition, boolean timed, long since) {
            this.since = since;
            this.timed = timed;
            this.condition = condition;
        }

        void signal() {
            if (!signalled) {
                signalled = true;
                LockSupport.unpark(thread);
            }
        }
    }

    boolean hasDriver() {
        return driverCondition != null;
    }

    /** Whether any thread is waiting already. */
    boolean hasCompany() {
        return driverCondition != null || !parked.isEmpty();
    }

    /**
     * Asked once for each wait: whether other threads of the program are waiting, or were a moment ago. Those that have
     * been woken need a core, and the peer's answers wait for them.
     */
    boolean isCrowdedForNextWait() {
        if (recentCompany > 0) {
            recentCompany--;
        }
        return isCrowded();
    }

    void noteCompany() {
        recentCompany = WAITS_AFTER_COMPANY;
    }

    boolean isCrowded() {
        return recentCompany > 0;
    }

    /** The helper is left out, since it waits for nothing of its own. */
    List<Waiter> snapshot() {
        List<Waiter> all = new ArrayList<>();
        if (driver != null && driverCondition != null && !(driverCondition instanceof ProgressHelper)) {
            all.add(new Waiter(driver, driverCondition, driverTimed, driverSince));
        }
        for (Parked waiter : parked) {
            if (!(waiter.condition instanceof ProgressHelper)) {
                all.add(new Waiter(waiter.thread, waiter.condition, waiter.timed, waiter.since));
            }
        }
        return all;
    }

    void startDriving(Condition condition, boolean timed, long since) {
        driverSince = since;
        driver = Thread.currentThread();
        driverTimed = timed;
        driverCondition = condition;
    }

    void stopDriving() {
        driverCondition = null;
    }

    /** Parks outside the rank's lock, at most once; the caller looks at its condition again. */
    void park(Condition condition, RankLock lock, long nanos, boolean timed, long since) {
        Parked self = new Parked(condition, timed, since);
        parked.add(self);
        if (!(condition instanceof ProgressHelper || driverCondition instanceof ProgressHelper)) {
            noteCompany();
        }
        int held = lock.release();
        if (timed) {
            LockSupport.parkNanos(condition, nanos);
        } else {
            // A virtual thread's timer would count as a thread that may yet send.
            LockSupport.park(condition);
        }
        lock.resume(held);
        parked.remove(self);
    }

    void signalSatisfied() {
        for (int i = 0; i < parked.size(); i++) {
            Parked waiter = parked.get(i);
            if (!waiter.signalled && waiter.condition.isDone()) {
                waiter.signal();
            }
        }
    }

    /** Has every parked thread look at what it needs. */
    void signalAll() {
        for (Parked waiter : parked) {
            waiter.signal();
        }
    }

    /** Every thread calls this as it stops waiting, so the job of driving is passed on until somebody takes it. */
    void findDriver() {
        if (driverCondition == null && !parked.isEmpty()) {
            parked.get(0).signal();
        }
    }
}
