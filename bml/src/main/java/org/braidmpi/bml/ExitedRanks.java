package org.braidmpi.bml;

import java.util.BitSet;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.braidmpi.rte.bootstrap.Bootstrap;

/**
 * The ranks of this job whose processes have ended without Finalize. The launcher tells of each, and ends the job if
 * its status was not 0. Otherwise the job goes on for as long as no rank needs it. In a job that outlives its ranks,
 * each is one of the {@link Deaths}.
 */
public final class ExitedRanks implements IntConsumer {
    /** How long a broken link waits for the news that its peer has exited. */
    private static final long NEWS_MILLIS = 3000;

    private final Bml bml;
    private final BitSet told = new BitSet();

    /** Those of {@link #told} that progress has acted on. */
    private final BitSet known = new BitSet();

    private boolean expectsNews;

    ExitedRanks(Bml bml) {
        this.bml = bml;
    }

    void listenTo(Bootstrap bootstrap) {
        expectsNews = bootstrap.onExit(this);
    }

    boolean expectsNews() {
        return expectsNews;
    }

    /** From the bootstrap's thread. */
    @Override
    public synchronized void accept(int rank) {
        told.set(rank);
        notifyAll();
        bml.control().abandon(rank);
        if (bml.deaths().areTolerated()) {
            bml.progress().postUrgently(() -> {
                bml.deaths().declare(rank);
                known.set(rank);
            });
            return;
        }
        bml.progress().post(() -> {
            known.set(rank);
            bml.router().abandon(rank);
            bml.progress().watchNeeds();
        });
    }

    /** From any thread: a copy of the set of exited ranks. */
    public synchronized BitSet all() {
        return (BitSet) told.clone();
    }

    /** From any thread: whether the launcher has told of the peer's exit, even if progress has not yet acted on it. */
    public synchronized boolean isListed(int peer) {
        return told.get(peer);
    }

    /** Inside the rank's lock. */
    public int count() {
        return known.cardinality();
    }

    /** Inside the rank's lock. */
    public boolean contains(int peer) {
        return known.get(peer);
    }

    /** Whether the peer has exited, and all that it sent has arrived. Ask after a pass that found nothing to do. */
    public boolean isGone(int peer) {
        return known.get(peer) && !bml.mayDeliver(peer);
    }

    /** A link to the peer has failed. Returns whether that is because the peer has exited. */
    synchronized boolean explainsFailure(int peer) {
        boolean interrupted = false;
        long deadline =
                System.nanoTime() + (expectsNews && !bml.peers().isOfOtherJob(peer) ? NEWS_MILLIS * 1_000_000 : 0);
        for (long left; !told.get(peer) && (left = deadline - System.nanoTime()) > 0; ) {
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return told.get(peer);
    }
}
