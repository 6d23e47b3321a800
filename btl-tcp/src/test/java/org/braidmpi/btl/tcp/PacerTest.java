package org.braidmpi.btl.tcp;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rails are simulated here, on a clock of the test's own. */
class PacerTest {
    private static final long STEP_NANOS = 5_000;
    private static final int FRAGMENT = 127 << 10;

    /** A link with an endless buffer, as a socket nearly is. */
    private static final class Link {
        final Pacer pacer = new Pacer();
        final Queue<long[]> receipts = new ArrayDeque<>();
        final double bytesPerNano;
        long busyUntil;
        long carried;

        Link(double gigabits) {
            bytesPerNano = gigabits / 8;
        }

        int offer(Link first, int remaining, long now) {
            int taken = Math.min(Math.min(remaining, FRAGMENT), pacer.allowance());
            if (taken == 0 || (first != this && pacer.isOutrunBy(first.pacer, taken, remaining, now))) {
                return 0;
            }
            pacer.onSent(taken, now);
            carried += taken;
            busyUntil = Math.max(busyUntil, now) + (long) (taken / bytesPerNano);
            receipts.add(new long[] {busyUntil + 50_000, carried});
            return taken;
        }

        boolean isEmptyAt(long now) {
            while (!receipts.isEmpty() && receipts.peek()[0] <= now) {
                pacer.onReceipt(receipts.remove()[1], now);
            }
            return receipts.isEmpty();
        }
    }

    /** Returns when the last byte has arrived. */
    private static long transfer(Link first, Link second, int bytes, long start) {
        int remaining = bytes;
        for (long now = start; ; now += STEP_NANOS) {
            if (first.isEmptyAt(now) & second.isEmptyAt(now) && remaining == 0) {
                return now;
            }
            remaining -= second.offer(first, remaining, now);
            remaining -= first.offer(first, remaining, now);
        }
    }

    @ParameterizedTest
    @CsvSource({"1,1", "10,1", "1,10", "0.2,0.2", "100,25"})
    void twoRailsGiveNearlyTheSumOfTheirRates(double one, double other) {
        int bytes = 64 << 20;
        long nanos = transfer(new Link(one), new Link(other), bytes, 0);
        double gigabits = 8.0 * bytes / nanos;
        assertTrue(gigabits > 0.9 * (one + other), gigabits + " Gbit/s");
    }

    @Test
    void aSlowRailIsLeftOutOfMessagesThatItWouldDelay() {
        Link fast = new Link(25);
        Link slow = new Link(0.1);
        long now = transfer(fast, slow, 1 << 20, 0);
        long learnedWith = slow.carried;
        for (int i = 0; i < 100; i++) {
            now = transfer(fast, slow, 1 << 20, now);
        }
        assertEquals(learnedWith, slow.carried);
    }
}
