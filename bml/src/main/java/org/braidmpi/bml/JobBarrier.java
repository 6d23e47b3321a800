package org.braidmpi.bml;

import java.util.concurrent.locks.LockSupport;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.rte.bootstrap.Bootstrap;

/** One passage through the bootstrap's barrier. It also hears of an abort, which must end the wait. */
public final class JobBarrier implements Condition, Runnable {
    private static final long LOOK_FOR_FAILURE_NANOS = 50_000_000;

    private final Progress progress;
    private final Thread waiter = Thread.currentThread();
    private volatile boolean parking;
    private volatile boolean released;

    JobBarrier(Progress progress) {
        this.progress = progress;
    }

    /** Passes while the transports keep moving. Returns false if the time ran out. */
    boolean pass(Bootstrap bootstrap, long nanos) {
        bootstrap.barrier(this);
        return progress.await(this, nanos);
    }

    /** Passes without touching the transports: during Init nobody is there yet to take a fragment. */
    void passStill(Bootstrap bootstrap) {
        parking = true;
        bootstrap.barrier(this);
        boolean interrupted = false;
        try {
            while (!released) {
                progress.throwIfFailed();
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(this, LOOK_FOR_FAILURE_NANOS);
            }
        } finally {
            if (interrupted) {
                waiter.interrupt();
            }
        }
    }

    @Override
    public boolean isDone() {
        return released;
    }

    /** A rank in Finalize will never send again, so no other rank's wait depends on this one's end. */
    @Override
    public void tellNeeds(Needs needs) {}

    /** The barrier's release. */
    @Override
    public void run() {
        released = true;
        if (parking) {
            LockSupport.unpark(waiter);
        } else {
            progress.wakeUp();
        }
    }
}
