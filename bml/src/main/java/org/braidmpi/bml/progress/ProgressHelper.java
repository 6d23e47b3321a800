package org.braidmpi.bml.progress;

import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;

/**
 * A thread that drives progress while the program computes. It takes over when nobody has polled for a moment, and
 * steps aside as soon as a call enters, so that a busy rank's messages never change threads.
 */
final class ProgressHelper implements Runnable, Condition {
    private static final long PATIENCE_NANOS = 1_000_000;
    private static final long JOIN_MILLIS = 5000;

    private final Progress progress;
    private final RankLock lock;
    private final Consumer<MpiError> onFailure;
    private final Thread thread = new Thread(this, "braid-progress");
    private volatile boolean stopped;
    private volatile boolean urged;
    private int entriesAtTakeover;

    ProgressHelper(Progress progress, Consumer<MpiError> onFailure) {
        this.progress = progress;
        this.lock = progress.lock();
        this.onFailure = onFailure;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    /** Makes the helper take over now, since the waiting thread has stopped polling. */
    void urge() {
        urged = true;
        LockSupport.unpark(thread);
    }

    @Override
    public void run() {
        try {
            while (!stopped) {
                int passes = progress.passes();
                // A program may interrupt its whole thread group, and with the flag set no park would last.
                Thread.interrupted();
                LockSupport.parkNanos(PATIENCE_NANOS);
                if (urged || progress.passes() == passes) {
                    takeOver();
                }
            }
        } catch (MpiError e) {
            fail(e);
        } catch (RuntimeException | Error e) {
            fail(new MpiError(ErrorClass.INTERN, e.toString(), e));
        }
    }

    private void takeOver() {
        lock.enter();
        try {
            urged = false;
            entriesAtTakeover = lock.sharedEntries();
            if (!stopped) {
                progress.await(this);
            }
        } finally {
            lock.leave();
        }
    }

    private void fail(MpiError cause) {
        if (!stopped) {
            onFailure.accept(cause);
        }
    }

    /** Whether to step aside. */
    @Override
    public boolean isDone() {
        return stopped || lock.sharedEntries() != entriesAtTakeover;
    }

    void stop() {
        stopped = true;
        progress.wakeUp();
        LockSupport.unpark(thread);
        int held = lock.suspend();
        try {
            join(thread);
        } finally {
            lock.resume(held);
        }
    }

    static void join(Thread thread) {
        boolean interrupted = Thread.interrupted();
        try {
            if (!thread.equals(Thread.currentThread())) {
                thread.join(JOIN_MILLIS);
            }
        } catch (InterruptedException e) {
            interrupted = true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
