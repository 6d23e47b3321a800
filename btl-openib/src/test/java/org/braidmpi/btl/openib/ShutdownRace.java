package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.instance.Instance;

/**
 * One life of the job in which Open MPI's Finalize failed now and then: four ranks send to rank 0, gather to it, run
 * allGathers of up to 1000 bytes and finalize at once. Each form returns what went wrong.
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

    /** Each rank is a thread with the whole library. */
    public static List<String> cycleOfWholeRanks(BtlProvider provider, long seed) {
        WatchedProvider watched = new WatchedProvider(provider);
        InProcessJob.onOneHost(RANKS).run(bootstrap -> {
            try (Rank rank = Instance.open(bootstrap, SMALL, List.of(watched), Rank.THREAD_SINGLE)) {
                rank.enter("test");
                communicate(rank, new Random(seed));
                rank.finish();
            }
        });
        return watched.complaints();
    }

    private static void communicate(Rank rank, Random random) {
        Communicator world = rank.world();
        int self = rank.layout().rank();
        for (int round = 0; round < 10; round++) {
            int length = random.nextInt(MOST_BYTES + 1);
            byte[] all = SteppedRank.payload(random.nextInt(), RANKS * length);
            byte[] got = new byte[all.length];
            long own = (long) self * length;
            if (round == 0) {
                rank.pointToPoint().send(world, all, own, length, Type.BYTE, 0, 0);
                for (int from = 0; from < RANKS && self == 0; from++) {
                    rank.pointToPoint().receive(world, got, (long) from * length, length, Type.BYTE, from, 0);
                }
            } else if (round == 1) {
                rank.collectives()
                        .sending(all, own, length, Type.BYTE)
                        .receiving(got, 0, length, Type.BYTE)
                        .run(CollectiveKind.GATHER, CallForm.BLOCKING, world, 0);
            } else {
                rank.collectives()
                        .sending(all, own, length, Type.BYTE)
                        .receiving(got, 0, length, Type.BYTE)
                        .run(CollectiveKind.ALL_GATHER, CallForm.BLOCKING, world, 0);
            }
            assertTrue(Arrays.equals(all, got) || (round < 2 && self != 0), "round " + round + " at rank " + self);
        }
    }

    /** Only the transport, in seeded turns. To force the race, a write to rank 3 is still on its way. */
    public static List<String> cycle(BtlProvider provider, long seed, boolean draining) throws Unavailable {
        Random random = new Random(seed);
        List<String> outcomes = new ArrayList<>();
        ByteBuffer window = ByteBuffer.allocateDirect(MOST_BYTES);
        try (SteppedJob job = new SteppedJob(RANKS, SMALL, provider, seed)) {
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
