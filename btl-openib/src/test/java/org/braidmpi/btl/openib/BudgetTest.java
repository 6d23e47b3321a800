package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.btl.tcp.TcpProvider;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;

class BudgetTest {
    private static List<Integer> capacitiesAsPeersConnect(Card card) throws Unavailable {
        Fabric fabric = new Fabric(card);
        List<Integer> capacities = new ArrayList<>();
        Settings settings = ShutdownRace.SMALL.with("btl_openib_send_depth", 400);
        try (SteppedJob job = new SteppedJob(8, settings, fabric.provider(), Seed.VALUE)) {
            for (int peer = 1; peer < 8; peer++) {
                job.connect(0, peer);
                capacities.add(fabric.host(0).cqCapacity());
            }
            job.finish();
        }
        fabric.assertClean();
        return capacities;
    }

    @Test
    void theCqGrowsInFewStepsAsPeersConnect() throws Unavailable {
        assertEquals(List.of(1023, 4095, 4095, 4095, 4095, 16383, 16383), capacitiesAsPeersConnect(Card.infiniBand()));
    }

    @Test
    void itStopsAtWhatTheDeviceAllowsOrTheDriverGrants() throws Unavailable {
        assertEquals(
                List.of(1023, 4095, 4095, 4095, 4095, 5000, 5000),
                capacitiesAsPeersConnect(Card.with(card -> card.maxCqe = 5000)));
        assertEquals(
                List.of(1023, 2047, 2047, 2047, 2047, 2047, 2047),
                capacitiesAsPeersConnect(Card.with(card -> card.grantedCqe = 3000)));
    }

    @Test
    void withNoSrqAndAFullCqOnlyTheLatePeersGoOverTcp() {
        Fabric fabric = new Fabric(Card.modestRoce());
        Settings settings = ShutdownRace.SMALL.with("btl_openib_max_cq_size", 64);
        List<String> routes = RankJob.exchange(6, settings, List.of(fabric.provider(), new TcpProvider()), 3000);
        assertEquals(
                4, routes.stream().filter(route -> route.matches("0-. openib")).count(), routes::toString);
        fabric.assertReleased();
    }

    @Test
    void manyIdlePeersDoNotHoldTheBuffersOrEntriesThatOneNeeds() throws Unavailable {
        Fabric fabric = new Fabric(Card.infiniBand());
        try (SteppedJob job = new SteppedJob(
                12, ShutdownRace.SMALL.with("btl_openib_max_cq_size", 64), fabric.provider(), Seed.VALUE)) {
            for (int peer = 1; peer < 12; peer++) {
                for (int number = 0; number < 7; number++) {
                    job.rank(0).send(peer, number, 500);
                    job.rank(peer).expect(0, number, 500);
                }
            }
            job.finish();
        }
        fabric.assertClean();
    }

    @Test
    void readsAreCutAtThePortsLargestMessage() {
        Fabric fabric = new Fabric(Card.with(card -> card.maxMessage = 32 << 10));
        assertEquals(
                List.of("0-1 openib"), RankJob.exchange(2, Settings.DEFAULTS, List.of(fabric.provider()), 200_001));
        fabric.assertClean();
    }

    @Test
    void atTheLockedMemoryLimitLargeMessagesAreCopiedAndOneWarningSaysWhatToRaise() throws Unavailable {
        Fabric fabric = new Fabric(Card.infiniBand());
        int length = 1 << 20;
        try (SteppedJob job = new SteppedJob(2, ShutdownRace.SMALL, fabric.provider(), Seed.VALUE)) {
            fabric.host(0).lockedMemoryLimit = fabric.host(0).lockedBytes();
            ByteBuffer source = ByteBuffer.allocateDirect(length).put(0, SteppedRank.payload(0, length));
            Rdma.Exposure far = job.rank(1).rdma(0).expose(new Cursor().bindBytes(source, 0, length), false);
            for (int round = 0; round < 2; round++) {
                ByteBuffer target = ByteBuffer.allocateDirect(length);
                Cursor into = new Cursor().bindBytes(target, 0, length);
                List<MpiError> outcomes = new ArrayList<>();
                job.runUntil(() -> job.rank(0).rdma(1).get(far.address(), far.key(), into, length, outcomes::add));
                job.runUntil(() -> !outcomes.isEmpty());
                assertEquals(source, target);
            }
            job.finish(true);
            assertEquals(1, job.complaints().size());
            assertTrue(
                    job.complaints().get(0).matches("large direct buffers are copied.*length=1048576.*`ulimit -l.*"));
        }
        fabric.assertClean();
    }
}
