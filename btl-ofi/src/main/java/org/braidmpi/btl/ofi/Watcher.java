package org.braidmpi.btl.ofi;

import java.util.concurrent.locks.LockSupport;
import org.braidmpi.base.Threads;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.btl.ofi.fabric.Nic;

/**
 * Reads the completion queue while the rank sleeps or computes. Most providers move nothing unless somebody does: not
 * the rest of a send, and not a peer's read.
 */
final class Watcher extends Thread {
    /** How often it looks whether the rank still polls. */
    private static final long LOOK_NANOS = 2_000_000;

    /** A provider's descriptor can miss a wake-up, and a refused send has none. */
    private static final int LONGEST_WAIT_MILLIS = 5;

    private static final long SHORTEST_NAP_NANOS = 20_000;

    /** Some descriptors are always readable. After so many wake-ups with no news, each is followed by a nap. */
    private static final int MOST_FRUITLESS = 64;

    private final Nic nic;
    private final Completions completions;
    private final BtlContext context;
    private final Runnable retry;
    private volatile boolean rankSleeps;
    private volatile boolean wantsRetry;
    private volatile boolean retryPosted;
    private volatile boolean stopped;

    /** @param progress makes the rank try again what the library has refused */
    Watcher(Nic nic, Completions completions, BtlContext context, Runnable progress) {
        super("braid-ofi");
        this.nic = nic;
        this.completions = completions;
        this.context = context;
        retry = () -> {
            retryPosted = false;
            progress.run();
        };
        setDaemon(true);
    }

    void setRankSleeps(boolean sleeps) {
        rankSleeps = sleeps;
        if (sleeps) {
            LockSupport.unpark(this);
        }
    }

    /** The library has refused work, and will not say when it has room. */
    void retrySoon() {
        wantsRetry = true;
    }

    @Override
    public void run() {
        int seenLooks = 0;
        int fruitless = 0;
        while (!stopped) {
            // The program may interrupt all threads of its group, and a park would then never wait.
            Thread.interrupted();
            int looks = completions.looks();
            if (looks != seenLooks && !rankSleeps) {
                seenLooks = looks;
                fruitless = 0;
                LockSupport.parkNanos(LOOK_NANOS);
                continue;
            }
            boolean gathered = completions.gather();
            fruitless = gathered ? 0 : Math.min(fruitless + 1, 1 << 16);
            if (rankSleeps && completions.hasNews()) {
                // First, since the rank may be asleep again by the time that this thread goes on.
                rankSleeps = false;
                context.wakeUp();
                seenLooks = looks - 1;
            } else if (!gathered) {
                pause(fruitless);
            }
        }
    }

    private void pause(int fruitless) {
        long nap = Math.min(LOOK_NANOS / 2, SHORTEST_NAP_NANOS * fruitless);
        if (wantsRetry) {
            LockSupport.parkNanos(nap);
            wantsRetry = false;
            if (!retryPosted) {
                retryPosted = true;
                context.post(retry);
            }
        } else if (!nic.awaitNews(LONGEST_WAIT_MILLIS)) {
            LockSupport.parkNanos(nap);
        } else if (fruitless > MOST_FRUITLESS) {
            LockSupport.parkNanos(SHORTEST_NAP_NANOS);
        }
    }

    /** Returns once it has left the library for good. */
    void finish() {
        stopped = true;
        LockSupport.unpark(this);
        Threads.join(this);
    }
}
