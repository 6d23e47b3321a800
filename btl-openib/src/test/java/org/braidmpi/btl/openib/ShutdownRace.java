package org.braidmpi.btl.openib;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.braidmpi.bml.BtlProvider;
import org.braidmpi.bml.Rdma;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.settings.Settings;

/**
 * One life of the job in which Open MPI's Finalize failed now and then: four ranks send to rank 0, gather to it, run
 * allGathers of up to 1000 bytes and finalize at once. To force the race, a write to rank 3 is still on its way.
 */
public final class ShutdownRace {
    /** Small buffers, since most of a short life goes into clearing and pinning them. */
    public static final Settings SMALL = Settings.DEFAULTS
            .with("btl_openib_max_send_size", "1k")
            .with("btl_openib_receive_buffers", 16)
            .with("btl_openib_send_buffers", 8);

    private static final int RANKS = 4;
    private static final int MOST_BYTES = 1000;

    private ShutdownRace() {}

    /** Returns what went wrong. */
    public static List<String> cycle(BtlProvider provider, Settings settings, long seed, boolean draining)
            throws Unavailable {
        Random random = new Random(seed);
        List<String> outcomes = new ArrayList<>();
        ByteBuffer window = ByteBuffer.allocateDirect(MOST_BYTES);
        try (SteppedJob job = new SteppedJob(RANKS, settings, provider, seed)) {
            for (int round = 0; round < 2; round++) {
                for (int rank = 1; rank < RANKS; rank++) {
                    transfer(job, rank, 0, random.nextInt(), random.nextInt(MOST_BYTES + 1));
                }
            }
            for (int round = 4 + random.nextInt(8); round > 0; round--) {
                allGather(job, random.nextInt(), random.nextInt(MOST_BYTES + 1));
            }
            Rdma.Exposure target = job.rank(3).rdma(0).expose(new Cursor().bindBytes(window, 0, MOST_BYTES), true);
            Cursor last = new Cursor().bindBytes(SteppedRank.payload(seed, MOST_BYTES), 0, MOST_BYTES);
            Rdma.Listener listener = failure -> outcomes.add(failure == null ? "written" : failure.getMessage());
            job.rank(0).then(() -> job.rank(0).rdma(3).put(target.address(), target.key(), last, MOST_BYTES, listener));
            job.finish(draining);
            if (!outcomes.remove("written") || !window.equals(ByteBuffer.wrap(SteppedRank.payload(seed, MOST_BYTES)))) {
                outcomes.add("the last write is lost");
            }
            outcomes.addAll(job.complaints());
            return outcomes;
        }
    }

    private static void allGather(SteppedJob job, int number, int length) {
        for (SteppedRank rank : job.ranks()) {
            int self = rank.peers().self();
            for (int step = 1; step < RANKS; step++) {
                rank.send((self + step) % RANKS, number + self, length);
            }
            for (int step = 1; step < RANKS; step++) {
                int peer = (self + RANKS - step) % RANKS;
                rank.expect(peer, number + peer, length);
            }
        }
    }

    private static void transfer(SteppedJob job, int from, int to, int number, int length) {
        job.rank(from).send(to, number, length);
        job.rank(to).expect(from, number, length);
    }
}
