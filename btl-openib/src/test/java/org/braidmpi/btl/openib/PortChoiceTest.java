package org.braidmpi.btl.openib;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.Layout.AhAttr;
import org.braidmpi.btl.openib.verbs.Layout.QpAttr;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PortChoiceTest {
    private static Card card(String name, Consumer<Card> changes) {
        return Card.with(changes.andThen(card -> card.name = name));
    }

    private static List<String> describe(Settings settings, Card... cards) throws Unavailable {
        Fabric fabric = new Fabric(rank -> List.of(cards));
        try {
            return fabric.provider().describe(settings);
        } finally {
            fabric.assertClean();
        }
    }

    private static String refusal(String setting, Object value, Card card) {
        return assertThrows(Unavailable.class, () -> describe(Settings.DEFAULTS.with(setting, value), card))
                .reason();
    }

    /** Rank 0's route to rank 1, after messages have crossed it. */
    private static ByteBuffer route(Settings settings, Card first, Card second) throws Unavailable {
        Fabric fabric = new Fabric(rank -> List.of(rank == 0 ? first : second));
        ByteBuffer route;
        try (SteppedJob job = new SteppedJob(2, settings, fabric.provider(), Seed.VALUE)) {
            job.connect(0, 1);
            route = fabric.host(0).route();
            job.finish();
        }
        fabric.assertClean();
        return route;
    }

    private static Card roce(String... gids) {
        return Card.with(card -> {
            card.ethernet = true;
            card.gids = List.of(gids);
        });
    }

    @Test
    void infoShowsWhatIsChosenAndWhyTheRestIsNot() throws Unavailable {
        List<String> lines = describe(
                Settings.DEFAULTS.with("btl_openib_max_btls", 1),
                card("efa0", card -> card.transport = 4),
                card("cxgb0", card -> card.transport = Codes.TRANSPORT_IWARP),
                card("down0", card -> card.active = false),
                card("slow0", card -> {
                    card.ethernet = true;
                    card.maxSrqDepth = 0;
                    card.maxInline = 101;
                }),
                card("fast0", card -> card.speed = 64));
        assertEquals(
                List.of(
                        "chosen: fast0:1 with LID 18, GID 0 fe80:0:0:0:0:0:0:12 (InfiniBand), 200 Gb/s, MTU 4096,"
                                + " partition 0xffff",
                        "  limits: 1000 queue pairs of depth 512, 32767 CQ entries, SRQ depth 4096, 16 reads at once",
                        "  set-up: a CQ of 1023 entries, an SRQ of 256 buffers, send depth 127, 64 bytes inline",
                        "spare: slow0:1 with GID 4 192.0.2.14 (RoCE v2, IPv4), 100 Gb/s, MTU 4096",
                        "  limits: 1000 queue pairs of depth 512, 32767 CQ entries, no SRQ, 16 reads at once",
                        "  set-up: a CQ of 1023 entries, a receive queue for each peer, send depth 127, 96 bytes"
                                + " inline",
                        "efa0 is skipped: it has no reliable connections (EFA and usNIC have none)",
                        "cxgb0 is skipped: it is an iWARP device, which connects only through rdma_cm",
                        "down0:1 is skipped: it is not active: its link is down, or no subnet manager runs"),
                lines.subList(0, lines.size() - 1));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "btl_openib_if_include | b | b:1 b:2",
                "btl_openib_if_include | a:2, b:1 | a:2 b:1",
                "btl_openib_if_exclude | a | b:1 b:2",
                "btl_openib_if_exclude | a:1,b:1 | a:2 b:2"
            })
    void theListsNameDevicesOrPorts(String setting, String list, String chosen) throws Unavailable {
        List<String> lines = describe(
                ShutdownRace.SMALL.with(setting, list), card("a", c -> c.ports = 2), card("b", c -> c.ports = 2));
        assertEquals(
                List.of(chosen.split(" ")),
                lines.stream()
                        .filter(line -> line.startsWith("chosen") || line.startsWith("spare"))
                        .map(line -> line.split(" ")[1])
                        .toList());
    }

    @Test
    void anOverrideThatFitsNothingIsNamed() {
        assertEquals(
                "fake0 is skipped: btl_openib_if_include names only fake",
                refusal("btl_openib_if_include", "fake", Card.infiniBand()));
        assertEquals(
                "fake0:1 is skipped: btl_openib_gid_index is 2, but that entry is empty",
                refusal("btl_openib_gid_index", 2, Card.modestRoce()));
        assertEquals(
                "fake0:1 is skipped: btl_openib_gid_index is 200, but it has 128 GIDs",
                refusal("btl_openib_gid_index", 200, Card.modestRoce()));
        assertEquals(
                "fake0:1 is skipped: btl_openib_pkey is 0x8005, but it is not in that partition",
                refusal("btl_openib_pkey", "0x8005", Card.infiniBand()));
        assertEquals(
                "fake0:1 is skipped: it has no GID; give its network interface an address",
                refusal("btl_openib_gid_index", -1, roce()));
    }

    @Test
    void roceUsesTheBestKindOfGidThatBothEndsHave() throws Unavailable {
        Card rich = roce("v1 link", "v2 link", "v1 ipv4", "", "v2 ipv6", "v2 ipv4");
        Map<Card, Integer> indexAtRich = Map.of(
                roce("v2 ipv4", "v2 link"),
                5,
                roce("v2 link", "v2 ipv6"),
                4,
                roce("v1 link", "v2 link"),
                1,
                roce("v1 link"),
                0);
        for (Map.Entry<Card, Integer> other : indexAtRich.entrySet()) {
            ByteBuffer route = route(ShutdownRace.SMALL, rich, other.getKey());
            assertEquals(other.getValue(), route.get(QpAttr.AH_ATTR + AhAttr.SGID_INDEX));
        }
    }

    @Test
    void theOverridesReachTheQueuePair() throws Unavailable {
        Settings settings = ShutdownRace.SMALL
                .with("btl_openib_gid_index", 1)
                .with("btl_openib_pkey", 5)
                .with("btl_openib_ib_service_level", 3)
                .with("btl_openib_traffic_class", 104);
        Card first = Card.modestRoce();
        first.pkeys = new int[] {0xffff, 0x8005};
        Card second = roce("v1 link", "v2 link", "v2 ipv4");
        second.pkeys = new int[] {0x8005, 0xffff};
        ByteBuffer route = route(settings, first, second);
        assertEquals(1, route.get(QpAttr.AH_ATTR + AhAttr.SGID_INDEX));
        assertEquals(3, route.get(QpAttr.AH_ATTR + AhAttr.SL));
        assertEquals(104, route.get(QpAttr.AH_ATTR + AhAttr.TRAFFIC_CLASS));
        assertEquals(3, route.getInt(QpAttr.PATH_MTU), "the smaller MTU");
    }

    @Test
    void infiniBandAddsAGlobalRouteOnlyWhereAPortNeedsIt() throws Unavailable {
        Card virtual = Card.with(card -> card.needsGlobalRoute = true);
        int global = QpAttr.AH_ATTR + AhAttr.IS_GLOBAL;
        assertEquals(
                0,
                route(ShutdownRace.SMALL, Card.infiniBand(), Card.infiniBand()).get(global));
        assertEquals(1, route(ShutdownRace.SMALL, Card.infiniBand(), virtual).get(global));
    }

    @Test
    void twoPortsShareALargeMessage() {
        Fabric fabric =
                new Fabric(rank -> List.of(card("a", c -> c.subnet += rank), card("b", c -> c.subnet += 1 - rank)));
        assertEquals(
                List.of("0-1 openib"), RankJob.exchange(2, ShutdownRace.SMALL, List.of(fabric.provider()), 500_000));
        assertEquals(4, fabric.host(0).calls("createQp") - 2 * 3, "a probe of four tries, and a connection, on each");
        fabric.assertClean();
    }

    @Test
    void aSecondPortThatCarriesNoPacketsIsLeftOut() {
        Fabric fabric = new Fabric(rank -> List.of(card("a", card -> {}), card("b", card -> card.cable = rank)));
        assertEquals(
                List.of("0-1 openib"), RankJob.exchange(2, ShutdownRace.SMALL, List.of(fabric.provider()), 500_000));
        assertFalse(fabric.errors().isEmpty(), "the second port was tried");
        fabric.assertReleased();
    }
}
