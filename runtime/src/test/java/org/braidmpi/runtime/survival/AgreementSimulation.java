package org.braidmpi.runtime.survival;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.braidmpi.testing.Seed;

/** Five ranks agree, while one or two die before or after each of their sends. */
final class AgreementSimulation implements Runnable {
    private static final int SIZE = 5;

    /** A rank that ends up as coordinator has sent at most two reports, and sends two messages to each other rank. */
    private static final int LAST_POINT = 2 * (2 + 2 * (SIZE - 1));

    private final Random random = Seed.random();

    @Override
    public void run() {
        run(12);
    }

    void run(int ordersOfEach) {
        for (int order = 0; order < ordersOfEach; order++) {
            SimulatedRanks.forEveryKilling(SIZE, LAST_POINT, this::agree);
        }
    }

    private void agree(Consumer<SimulatedRanks> killing) {
        SimulatedRanks ranks = new SimulatedRanks(SIZE, random);
        killing.accept(ranks);
        Member[] members = new Member[SIZE];
        Arrays.setAll(members, rank -> new Member(ranks, members, rank));
        for (Member member : members) {
            ranks.later(member.rank, member::enter);
        }
        ranks.run((rank, ofRank) -> members[rank].step(members[rank].agreement::onDeath));
        Agreement.Value agreed = null;
        for (Member member : members) {
            assertTrue(member.result != null || ranks.dead.get(member.rank), "a living rank never returns");
            agreed = agreed == null ? member.result : agreed;
            // Even one that has returned and then died.
            assertTrue(member.result == null || member.result.equals(agreed), "two ranks differ");
        }
        for (Member member : members) {
            boolean listed = agreed.dead().get(member.rank);
            assertTrue(!listed || ranks.dead.get(member.rank), "a living rank is taken for dead");
            assertEquals(
                    listed, (agreed.firstFlags() >> member.rank & 1) == 1, "a flag counts unless its rank is listed");
            assertTrue(
                    listed || member.knownAtEntry.stream().allMatch(agreed.dead()::get), "a known death is left out");
        }
        BitSet lost = agreed.dead();
        boolean unacknowledged =
                Stream.of(members).anyMatch(member -> !lost.get(member.rank) && !member.knownAtEntry.equals(lost));
        assertEquals(unacknowledged, agreed.failed());
    }

    /** It acknowledges all that it knows before it enters, and its flag lacks only its own bit. */
    private static final class Member implements Agreement.Outbox {
        final int rank;
        final Agreement agreement;
        final BitSet knownAtEntry = new BitSet();
        Agreement.Value result;

        private final SimulatedRanks ranks;
        private final Member[] all;
        private final Map<Integer, Agreement.Report> early = new HashMap<>();
        private boolean entered;

        Member(SimulatedRanks ranks, Member[] all, int rank) {
            this.ranks = ranks;
            this.all = all;
            this.rank = rank;
            agreement = new Agreement(
                    new Agreement.Members(SIZE, SIZE, rank, ranks.known[rank]),
                    new Agreement.Report(~(1 << rank), knownAtEntry, ranks.known[rank], 0),
                    100 + rank,
                    this);
        }

        void enter() {
            entered = true;
            knownAtEntry.or(ranks.known[rank]);
            step(agreement::onDeath);
            early.forEach((member, report) -> step(() -> agreement.onReport(member, report)));
        }

        void step(Runnable step) {
            if (entered) {
                step.run();
                result = agreement.result();
                assertTrue(
                        result == null || result.dead().stream().allMatch(ranks.known[rank]::get),
                        "it returns too early");
            }
        }

        private void send(int member, Consumer<Agreement> delivery) {
            ranks.send(rank, member, () -> all[member].step(() -> delivery.accept(all[member].agreement)));
        }

        @Override
        public void report(int member, Agreement.Report report) {
            ranks.send(rank, member, () -> {
                all[member].early.put(rank, report);
                all[member].step(() -> all[member].agreement.onReport(rank, report));
            });
        }

        @Override
        public void propose(int member, Agreement.Value value) {
            send(member, theirs -> theirs.onProposal(rank, value));
        }

        @Override
        public void held(int member) {
            send(member, theirs -> theirs.onHeld(rank));
        }

        @Override
        public void commit(int member, Agreement.Value value) {
            send(member, theirs -> theirs.onCommit(value));
        }
    }
}
