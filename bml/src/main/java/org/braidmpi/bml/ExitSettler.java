package org.braidmpi.bml;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.braidmpi.bml.link.Links;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Poller;
import org.braidmpi.bml.progress.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a process that exits without Finalize alive until its peers have all that it sent them. The kernel would drop
 * the unsent bytes of a socket that is closed with anything unread, such as an acknowledgement.
 */
final class ExitSettler extends Thread implements Poller {
    /** Peers that are in a call answer at once. Only the others are worth a control connection. */
    private static final long BEFORE_NUDGING_MILLIS = 50;

    /** A peer that does not even answer a nudge is stopped, or dying too. */
    private static final long LONGEST_MILLIS = 3000;

    private final Progress progress;
    private final Links links;
    private final CountDownLatch settled = new CountDownLatch(1);
    private @Nullable Condition condition;

    ExitSettler(Progress progress, Links links) {
        super("braid-exit");
        this.progress = progress;
        this.links = links;
        try {
            Runtime.getRuntime().addShutdownHook(this);
        } catch (IllegalStateException exiting) {
            // The program uses MPI from a shutdown hook, where it can only be on its way to Finalize.
        }
    }

    /** The rank has closed. */
    void dismiss() {
        settled.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(this);
        } catch (IllegalStateException exiting) {
            // It has just been told not to wait.
        }
    }

    @Override
    public void run() {
        try {
            progress.postUrgently(() -> ask(false));
            if (!settled.await(BEFORE_NUDGING_MILLIS, TimeUnit.MILLISECONDS) && !progress.hasFailed()) {
                progress.postUrgently(() -> ask(true));
                settled.await(LONGEST_MILLIS, TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            interrupt();
        }
    }

    private void ask(boolean nudging) {
        if (condition == null) {
            progress.add(this);
        }
        condition = links.settle(peer -> true, nudging);
    }

    @Override
    public int progress() {
        if (condition != null && condition.isDone()) {
            progress.remove(this);
            settled.countDown();
        }
        return 0;
    }
}
