package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.rte.bootstrap.InProcessJob;

/**
 * Ranks that take turns on one thread, each with only the transport. A seed chooses whose turn it is and when a control
 * message arrives, so an order of events that is rare between processes comes often, and again on demand.
 */
public final class SteppedJob implements AutoCloseable {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(60);

    private final List<SteppedRank> ranks = new ArrayList<>();
    private final Random random;

    public SteppedJob(int size, Settings settings, BtlProvider provider, long seed) throws Unavailable {
        random = new Random(seed);
        InProcessJob job = InProcessJob.onOneHost(size);
        try {
            for (int rank = 0; rank < size; rank++) {
                ranks.add(new SteppedRank(ranks, job.bootstrap(rank), settings, provider));
            }
        } catch (Unavailable | RuntimeException e) {
            close();
            throw e;
        }
    }

    public SteppedRank rank(int rank) {
        return ranks.get(rank);
    }

    public List<SteppedRank> ranks() {
        return ranks;
    }

    /** Gives turns until the condition holds. Once it has, it is not asked again, so it may act. */
    public void runUntil(BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE_NANOS;
        while (!condition.getAsBoolean()) {
            assertTrue(System.nanoTime() - deadline < 0, () -> "the job hangs; complaints: " + complaints());
            ranks.get(random.nextInt(ranks.size())).takeTurn(random);
        }
    }

    /** Runs every rank's script to its end, or until a transport reports something. */
    public void run() {
        runUntil(() ->
                ranks.stream().allMatch(SteppedRank::isDone) || ranks.stream().anyMatch(SteppedRank::hasFailed));
    }

    /** Opens the connection between two ranks at both ends. */
    public void connect(int one, int other) {
        rank(one).send(other, 0, 8).expect(other, 0, 8);
        rank(other).expect(one, 0, 8).send(one, 0, 8);
        run();
        assertEquals(List.of(), complaints());
    }

    /** Adds the steps of Finalize to every script and runs them. */
    public void finish(boolean draining) {
        int[] entered = new int[2];
        for (SteppedRank rank : ranks) {
            rank.act(() -> entered[0]++).then(() -> entered[0] == ranks.size());
            rank.then(() -> !draining || rank.btl().drain());
            rank.act(() -> entered[1]++).then(() -> entered[1] == ranks.size());
            rank.act(rank::close);
        }
        run();
    }

    /** Finishes, and demands that nothing went wrong. */
    public void finish() {
        finish(true);
        assertEquals(List.of(), complaints());
    }

    /** Every failure and warning that a transport has reported. */
    public List<String> complaints() {
        return ranks.stream()
                .flatMap(rank -> Stream.concat(rank.failures().stream(), rank.warnings().stream()))
                .toList();
    }

    @Override
    public void close() {
        ranks.forEach(SteppedRank::close);
    }
}
