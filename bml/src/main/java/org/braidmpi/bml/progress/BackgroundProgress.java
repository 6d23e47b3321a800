package org.braidmpi.bml.progress;

import java.util.concurrent.locks.LockSupport;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/**
 * Moves long sends, receives and collectives while the program computes. Its thread starts with the first such
 * operation, and borrows the rank's lock only when no call has come for a moment. So the lock stays cheap, and a
 * program that waits for its requests at once loses only a few brief looks a second of that thread's.
 *
 * <p>Unlike the {@link ProgressHelper} it never sleeps on the transports, so no peer pays for waking it.
 *
 * <p>A rank with links over a network also {@linkplain #keepWatch keeps watch} with it, so that a broken link is
 * repaired while the program computes.
 */
public final class BackgroundProgress implements Runnable {
    /** The time between two looks. It doubles with each that finds nothing to do. */
    private static final long SHORTEST_PAUSE_NANOS = 100_000;

    private static final long LONGEST_PAUSE_NANOS = 6_400_000;

    /** With no call for so long, the program is taken to compute. */
    private static final long QUIET_NANOS = 20_000;

    /** How long it polls for a peer's next step, before it leaves the core to the program again. */
    private static final long LINGER_NANOS = 30_000;

    private static final int IDLE_LOOKS_BEFORE_REST = 16;
    private static final long LONGEST_WATCH_PAUSE_NANOS = 1_000_000_000;

    private final Progress progress;
    private final RankLock lock;
    private final boolean overlaps;
    private volatile @Nullable Thread thread;
    private volatile boolean stopped;
    private volatile boolean watching;
    private volatile boolean summoned;
    private boolean watchWanted;
    private boolean watchAllowed;
    private long watchPause = LONGEST_WATCH_PAUSE_NANOS;

    /** Changed only inside the lock. */
    private volatile boolean resting = true;

    // The thread reads these outside the lock too, where a stale value only moves its next look.
    private int inFlight;
    private int followed;
    private int pauses;

    BackgroundProgress(Progress progress, RankLock lock, boolean wanted) {
        this.progress = progress;
        this.lock = lock;
        overlaps = wanted;
    }

    /** The program has the operation's request, and may now compute. Call it inside the lock. */
    public void follow(Operation operation) {
        if (!operation.isDone() && operation.background == null) {
            operation.background = this;
            inFlight++;
            followed++;
            if (resting && overlaps) {
                resting = false;
                wake();
            }
        }
    }

    /** Nothing moves in the background until this is done, since only the program's own threads may do its work. */
    public void pauseDuring(Operation operation) {
        if (operation.background == null) {
            operation.background = this;
            operation.pausesBackground = true;
            pauses++;
        }
    }

    void onDone(Operation operation) {
        if (operation.pausesBackground) {
            pauses--;
        } else {
            inFlight--;
        }
        operation.pausesBackground = false;
        operation.background = null;
    }

    /** Init is over, so from now on there is a taker for every fragment, and every other thread takes the lock. */
    public synchronized void allowWatch() {
        watchAllowed = true;
        startWatch();
    }

    /** From any thread: from now on a program that computes has its transports looked at once a second. */
    public synchronized void keepWatch() {
        watchWanted = true;
        startWatch();
    }

    private void startWatch() {
        if (watchWanted && watchAllowed && !watching) {
            watching = true;
            wake();
        }
    }

    /** From any thread: a task has been posted that should not wait for the program's next call. */
    public void summon() {
        summoned = true;
        keepWatch();
        LockSupport.unpark(thread);
    }

    private synchronized void wake() {
        if (thread != null) {
            LockSupport.unpark(thread);
        } else if (!stopped) {
            Thread started = new Thread(this, "braid-background");
            started.setDaemon(true);
            lock.setBorrower(started);
            thread = started;
            started.start();
        }
    }

    @Override
    public void run() {
        long pause = SHORTEST_PAUSE_NANOS;
        for (int idleLooks = 0; !stopped; ) {
            // A program may interrupt its whole thread group, and with the flag set no park would last.
            Thread.interrupted();
            if (resting) {
                rest();
                pause = SHORTEST_PAUSE_NANOS;
                continue;
            }
            int before = followed;
            LockSupport.parkNanos(pause);
            idleLooks = inFlight == 0 && followed == before ? idleLooks + 1 : 0;
            boolean due = inFlight > 0 ? pauses == 0 && isComputing() : idleLooks >= IDLE_LOOKS_BEFORE_REST;
            pause = due && takeTurn(false) ? SHORTEST_PAUSE_NANOS : Math.min(2 * pause, LONGEST_PAUSE_NANOS);
        }
    }

    private void rest() {
        if (!watching) {
            LockSupport.park(this);
            return;
        }
        int passes = progress.passes();
        if (!summoned) {
            LockSupport.parkNanos(this, watchPause);
        }
        boolean called = summoned;
        summoned = false;
        boolean due = resting && pauses == 0 && (called || progress.passes() == passes) && isComputing();
        boolean moved = due && takeTurn(true);
        watchPause = moved || called ? SHORTEST_PAUSE_NANOS : Math.min(2 * watchPause, LONGEST_WATCH_PAUSE_NANOS);
    }

    private boolean isComputing() {
        if (lock.isTaken()) {
            return false;
        }
        int before = followed + progress.passes();
        LockSupport.parkNanos(QUIET_NANOS);
        return followed + progress.passes() == before;
    }

    /** Returns whether anything moved. */
    private boolean takeTurn(boolean onWatch) {
        if (!lock.tryBorrow()) {
            return false;
        }
        boolean moved = false;
        try {
            resting = inFlight == 0 || !overlaps;
            for (long latest = System.nanoTime(); (onWatch || inFlight > 0) && mayGoOn(); ) {
                if (progress.poll() > 0) {
                    moved = true;
                    latest = System.nanoTime();
                } else if (System.nanoTime() - latest >= LINGER_NANOS) {
                    break;
                }
            }
        } catch (JobFailed e) {
            // The program's next wait throws it, and can say which call was under way.
            stopped = true;
            progress.fail(e);
        } catch (RuntimeException | Error e) {
            stopped = true;
            progress.onHelperFailure(new MpiError(ErrorClass.INTERN, e.toString(), e));
        } finally {
            lock.leave();
        }
        return moved;
    }

    private boolean mayGoOn() {
        return pauses == 0 && !stopped && !lock.isWanted() && !progress.isDriven();
    }

    /** The helper does all that this does, and more. */
    void yieldToHelper() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    /** Returns once the thread has ended. It never waits for the lock, so the caller may hold that. */
    void stop() {
        Thread running;
        synchronized (this) {
            stopped = true;
            running = thread;
        }
        if (running != null) {
            LockSupport.unpark(running);
            ProgressHelper.join(running);
        }
    }
}
