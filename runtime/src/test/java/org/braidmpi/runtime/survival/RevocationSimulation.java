package org.braidmpi.runtime.survival;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.braidmpi.testing.Seed;

/**
 * One of five ranks revokes, while one or two die before or after each of their sends. In a larger group some have also
 * freed the communicator. If any living rank that has it hears of the revocation, all must.
 */
final class RevocationSimulation implements Runnable {
    private static final int LAST_POINT = 10;

    private final Random random = Seed.random();

    @Override
    public void run() {
        for (int revoker = 0; revoker < 5; revoker++) {
            int first = revoker;
            SimulatedRanks.forEveryKilling(5, LAST_POINT, killing -> revoke(5, first, 0, killing));
        }
        SimulatedRanks.forEveryKilling(
                12, LAST_POINT, killing -> revoke(12, 0, random.nextInt() | random.nextInt(), killing));
    }

    /** {@code absent} has a bit for each rank that lacks the communicator. */
    private void revoke(int size, int revoker, int absent, Consumer<SimulatedRanks> killing) {
        SimulatedRanks ranks = new SimulatedRanks(size, random);
        killing.accept(ranks);
        Revocation[] heard = new Revocation[size];
        int others = absent & ~(1 << revoker);
        ranks.later(revoker, () -> hear(ranks, heard, others, revoker));
        ranks.run((rank, ofRank) -> {
            if (heard[rank] != null) {
                heard[rank].onOut(ofRank);
            }
        });
        long outcomes = IntStream.range(0, size)
                .filter(rank -> !ranks.dead.get(rank) && (others >> rank & 1) == 0)
                .mapToObj(rank -> heard[rank] != null)
                .distinct()
                .count();
        assertTrue(outcomes <= 1, "some have heard and some have not");
    }

    private static void hear(SimulatedRanks ranks, Revocation[] heard, int absent, int rank) {
        if (heard[rank] == null) {
            heard[rank] = new Revocation(
                    ranks.size,
                    rank,
                    ranks.known[rank],
                    member -> ranks.send(rank, member, () -> {
                        if ((absent >> member & 1) == 0) {
                            hear(ranks, heard, absent, member);
                        } else {
                            ranks.send(member, rank, () -> heard[rank].onOut(member));
                        }
                    }));
            heard[rank].spread();
        }
    }
}
