package org.braidmpi.btl.tcp;

import org.braidmpi.bml.btl.Endpoint;

/**
 * Limits the bulk data in flight on one of several rails. Left alone, the kernel would buffer megabytes on a slow rail,
 * and a message would end only when that rail had emptied. With a few milliseconds' worth in flight, each rail accepts
 * data at the rate at which it delivers it.
 */
final class Pacer {
    private static final int SMALLEST_WINDOW = 64 << 10;

    private static final long LARGEST_WINDOW = 16 << 20;
    private static final long QUEUE_NANOS = 4_000_000;

    /** A rate is forgotten after this long, so that one bad measurement does not idle a rail for good. */
    private static final long RATE_LIFE_NANOS = 1_000_000_000;

    private static final long RATE_MEMORY_NANOS = 50_000_000;

    private long window = SMALLEST_WINDOW;
    private long sent;
    private long confirmed;
    private boolean windowWasFull;

    // One fragment at a time is timed, from its send to its receipt.
    private long timedEnd = -1;

    private long timedSince;

    private long shortestTrip = Long.MAX_VALUE;
    // The rate is what was confirmed over the time that anything was in flight, with old figures fading.
    private double busyBytes;
    private double busyNanos;
    private long busySince;
    private long measuredAt;

    /** How much payload one fragment may carry now; 0 if it must wait for a receipt. */
    int allowance() {
        if (sent - confirmed >= window) {
            windowWasFull = true;
            return 0;
        }
        return (int) (window / 2) & -Endpoint.SPLIT_ALIGNMENT;
    }

    /** Whether the other rail would deliver all that remains before this one had delivered the fragment. */
    boolean isOutrunBy(Pacer other, int fragment, int remaining, long now) {
        return knowsRate(now) && other.knowsRate(now) && other.nanosFor(remaining) < nanosFor(fragment);
    }

    private boolean knowsRate(long now) {
        return busyBytes > 0 && now - measuredAt < RATE_LIFE_NANOS;
    }

    private double nanosFor(int more) {
        return (sent - confirmed + more) * busyNanos / busyBytes;
    }

    void onSent(int bytes, long now) {
        if (sent == confirmed) {
            busySince = now;
        }
        sent += bytes;
        if (timedEnd < 0) {
            timedEnd = sent;

            timedSince = now;
        }
    }

    void onReceipt(long total, long now) {
        long news = Math.min(total, sent) - confirmed;
        if (news <= 0) {
            return;
        }
        confirmed += news;
        double kept = !knowsRate(now) ? 0 : busyNanos > RATE_MEMORY_NANOS ? 0.5 : 1;
        busyBytes = kept * busyBytes + news;
        busyNanos = kept * busyNanos + (now - busySince);
        busySince = now;
        measuredAt = now;
        if (timedEnd >= 0 && confirmed >= timedEnd) {
            resize(Math.max(1, now - timedSince));
        }
    }

    /** Aims at a round trip that is {@link #QUEUE_NANOS} longer than that of an empty rail. */
    private void resize(long trip) {
        shortestTrip = Math.min(shortestTrip, trip);
        double factor = (double) (shortestTrip + QUEUE_NANOS) / trip;
        factor = Math.max(0.75, Math.min(factor, windowWasFull ? 2 : 1));
        window = Math.max(SMALLEST_WINDOW, Math.min(LARGEST_WINDOW, (long) (window * factor)));
        windowWasFull = false;
        timedEnd = -1;
    }
}
