package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.btl.openib.fake.FakeHost;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.Device;
import org.braidmpi.btl.openib.verbs.Layout.AhAttr;
import org.braidmpi.btl.openib.verbs.Layout.QpAttr;
import org.braidmpi.btl.tcp.TcpProvider;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What real cards and fabrics do beyond a plain one, as the fake device has learnt it. */
class RealFabricsTest {
    private static final List<String> OPENIB = List.of("0-1 openib");

    private Fabric fabric;

    @AfterEach
    void nothingIsLeft() {
        fabric.assertReleased();
    }

    private void cards(Consumer<Card> changes) {
        fabric = new Fabric(Card.with(changes));
    }

    private List<String> exchange(Settings settings) {
        return RankJob.exchange(2, settings, List.of(fabric.provider(), new TcpProvider()), 0, 5000, 300_000);
    }

    private void whileConnected(int ranks, Settings settings, Consumer<SteppedJob> check) throws Unavailable {
        try (SteppedJob job = new SteppedJob(ranks, settings, fabric.provider(), Seed.VALUE)) {
            IntStream.range(1, ranks).forEach(peer -> job.connect(0, peer));
            check.accept(job);
            job.finish();
        }
    }

    private static Card roce(String name, String... gids) {
        return Card.with(card -> {
            card.name = name;
            card.ethernet = true;
            card.gids = List.of(gids);
        });
    }

    @Test
    void broadcomsQueueIsSizedForTheJobAndNeverResized() throws Unavailable {
        cards(card -> {
            card.vendor = Device.BROADCOM;
            card.grantedCqe = 3000;
        });
        whileConnected(
                12, Settings.DEFAULTS, job -> assertEquals(2047, fabric.host(0).cqCapacity()));
        assertEquals(0, fabric.host(0).calls("resizeCq"));
    }

    @Test
    void anotherCardsQueueGrowsAndAsksForLessWhenRefused() throws Unavailable {
        cards(card -> card.grantedCqe = 3000);
        whileConnected(
                12, Settings.DEFAULTS, job -> assertEquals(2047, fabric.host(0).cqCapacity()));
        assertTrue(fabric.host(0).calls("resizeCq") > 1);
    }

    @Test
    void aPartitionWithFullMembershipIsPreferredAndShown() throws Unavailable {
        cards(card -> card.pkeys = new int[] {0x7fff, 0x0012, 0, 0x8012});
        assertEquals(OPENIB, exchange(Settings.DEFAULTS));
        assertEquals(OPENIB, exchange(Settings.DEFAULTS.with("btl_openib_pkey", 0x12)));
        assertTrue(fabric.provider().describe(Settings.DEFAULTS).get(0).contains("0x8012"));
    }

    @Test
    void aHeadNodeAndAComputeNodeSettleOnOnePartition() {
        fabric = new Fabric(rank ->
                List.of(Card.with(card -> card.pkeys = new int[] {rank == 0 ? 0xffff : 0x7fff, 0x8001})));
        assertEquals(OPENIB, exchange(Settings.DEFAULTS));
    }

    @Test
    void aPortWithNoAddressDoesNotDisplaceRoutedOnes() throws Unavailable {
        fabric = new Fabric(rank -> List.of(roce("a", "v2 link"), roce("b", "v2 link", "v2 ipv4")));
        whileConnected(
                2,
                Settings.DEFAULTS,
                job -> assertEquals(1, job.rank(0).endpoints(1).size()));
    }

    @Test
    void everyDeadRailIsTriedAndThenTcp() {
        fabric = new Fabric(rank ->
                four(0).apply(rank).stream().peek(card -> card.cable = rank).toList());
        Settings settings = Settings.DEFAULTS.with("btl_openib_max_btls", 4).with("btl_tcp_connect_timeout", 1);
        assertEquals(List.of("0-1 tcp"), exchange(settings));
    }

    @Test
    void rocePortsArePairedBySubnetWhateverTheirOrder() {
        fabric = new Fabric(rank -> List.of(
                roce("a", "v2 ipv4" + (1 + 2 * rank)),
                roce("b", "v2 ipv4" + (4 + rank)),
                roce("c", "v2 ipv4" + (3 - 2 * rank))));
        assertEquals(OPENIB, exchange(Settings.DEFAULTS));
        assertEquals(List.of(), fabric.errors());
    }

    @Test
    void aPortsSecondAddressIsUsedIfThatIsThePeersSubnetOrTheSettingSaysSo() throws Unavailable {
        fabric = new Fabric(rank -> List.of(roce("a", "v2 ipv4" + (1 + rank), "v2 ipv47", "v2 ipv48")));
        Consumer<Integer> usesGid =
                index -> assertEquals(index, fabric.host(0).route().get(QpAttr.AH_ATTR + AhAttr.SGID_INDEX));
        whileConnected(2, Settings.DEFAULTS, job -> usesGid.accept(1));
        whileConnected(
                2, Settings.DEFAULTS.with("btl_openib_ipaddr_include", "192.8.0.0/16"), job -> usesGid.accept(2));
    }

    @Test
    void theSecondPairOfPortsServesIfTheFirstIsNotCabled() {
        fabric = new Fabric(
                rank -> List.of(Card.with(card -> card.cable = 1 + rank), Card.with(card -> card.name = "fake1")));
        assertEquals(OPENIB, exchange(Settings.DEFAULTS));
    }

    @Test
    void aSlowAddressResolutionIsTriedAgain() {
        cards(card -> {
            card.ethernet = true;
            card.slowResolutions = 3;
        });
        assertEquals(OPENIB, exchange(Settings.DEFAULTS));
    }

    @Test
    void aPeerPins64KibibytesAndIdleRegistrationsMakeRoomForIt() throws Unavailable {
        cards(card -> card.pinsQueues = true);
        try (SteppedJob job = new SteppedJob(3, Settings.DEFAULTS, fabric.provider(), Seed.VALUE)) {
            long before = fabric.host(0).lockedBytes();
            job.connect(0, 1);
            assertEquals(64 << 10, fabric.host(0).lockedBytes() - before);
            ByteBuffer idle = ByteBuffer.allocateDirect(1 << 20);
            job.rank(0)
                    .rdma(1)
                    .expose(new Cursor().bindBytes(idle, 0, 1 << 20), false)
                    .close();
            fabric.host(0).lockedMemoryLimit = fabric.host(0).lockedBytes();
            job.connect(0, 2);
            assertEquals(128 << 10, fabric.host(0).lockedBytes() - before);
            job.finish();
            Reference.reachabilityFence(idle);
        }
    }

    private static IntFunction<List<Card>> four(int far) {
        return rank -> IntStream.range(0, 4)
                .mapToObj(number -> Card.with(card -> {
                    card.name = "mlx" + number;
                    card.near = number >= far;
                }))
                .toList();
    }

    private Set<String> cardsWithRdma(int ranks) {
        RankJob.exchange(ranks, Settings.DEFAULTS, List.of(fabric.provider()), 300_000);
        return IntStream.range(0, ranks)
                .boxed()
                .flatMap(rank -> fabric.host(rank).cardsWithRdma.stream())
                .collect(Collectors.toSet());
    }

    @Test
    void theRanksOfAHostMakeTheirReadsOnAllItsCards() {
        fabric = new Fabric(four(0));
        assertEquals(Set.of("mlx0", "mlx1", "mlx2", "mlx3"), cardsWithRdma(4));
    }

    @Test
    void nearCardsComeFirst() {
        fabric = new Fabric(four(2));
        assertEquals(Set.of("mlx2", "mlx3"), cardsWithRdma(4));
    }

    @Test
    void aSwitchWithASmallerMtuIsFoundAtTheStartAndASettingMendsIt() {
        cards(card -> card.pathMtu = 3);
        assertEquals(OPENIB, exchange(Settings.DEFAULTS.with("btl_openib_mtu", 1024)));
        assertEquals(List.of(), fabric.errors());
        assertEquals(
                List.of("0-1 tcp"),
                RankJob.exchange(2, Settings.DEFAULTS, List.of(fabric.provider(), new TcpProvider()), 0));
    }

    @ParameterizedTest
    @CsvSource({"-1, 106, true", "40, 40, false"})
    void theDefaultsAreThoseOfOtherStacks(int ofPort, int trafficClass, boolean relaxed) throws Unavailable {
        cards(card -> {
            card.ethernet = true;
            card.trafficClass = ofPort;
            card.knowsRelaxedOrdering = relaxed;
        });
        whileConnected(2, Settings.DEFAULTS, job -> {
            FakeHost host = fabric.host(0);
            assertEquals(trafficClass, host.route().get(QpAttr.AH_ATTR + AhAttr.TRAFFIC_CLASS));
            assertEquals(20, host.sending().get(QpAttr.TIMEOUT));
            assertEquals(7, host.sending().get(QpAttr.RETRY_CNT));
            assertEquals(relaxed, (host.accessFlags().get(0) & Codes.ACCESS_RELAXED_ORDERING) != 0);
        });
    }

    @Test
    void openMpisDefaultsMeanWhatTheyDoThere() throws Unavailable {
        cards(card -> {});
        Settings settings = Settings.of(Map.of(
                "btl_openib_max_btls",
                "-1",
                "btl_openib_max_inline_data",
                "-1",
                "btl_openib_cq_size",
                "1000",
                "btl_openib_ib_max_rdma_dst_ops",
                "0"));
        whileConnected(8, settings, job -> {
            assertNotNull(job.rank(0).rdma(1));
            assertTrue(fabric.host(0).cqCapacity() > 1023);
        });
    }

    @Test
    void aChangeOfSpeedIsNoComplaint() throws Unavailable {
        cards(card -> {});
        whileConnected(2, Settings.DEFAULTS, job -> {
            fabric.host(0).raise(20, 1);
            job.runUntil(() -> fabric.host(0).calls("ackAsyncEvent") > 0);
        });
    }

    @Test
    void aPutToARankWithSeveralCardsIsReadBackBeforeItCountsAsArrived() throws Unavailable {
        fabric = new Fabric(four(0));
        whileConnected(2, Settings.DEFAULTS, job -> {
            ByteBuffer window = ByteBuffer.allocateDirect(8);
            Rdma.Exposure far = job.rank(1).rdma(0).expose(new Cursor().bindBytes(window, 0, 8), true);
            Cursor data = new Cursor().bindBytes(new long[] {-1}, 0, 8);
            List<Object> outcomes = new ArrayList<>();
            job.runUntil(() -> job.rank(0).rdma(1).put(far.address(), far.key(), data, 8, outcomes::add));
            job.runUntil(() -> !outcomes.isEmpty());
            assertEquals(
                    List.of(-1L, 1),
                    List.of(window.getLong(0), fabric.host(0).reads.get()));
            far.close();
        });
    }
}
