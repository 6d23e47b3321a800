package org.braidmpi.btl.ofi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.ofi.fake.FakeFabric;
import org.braidmpi.btl.ofi.fake.Profile;
import org.braidmpi.btl.testkit.TestRank;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OfiProviderTest {
    private static void openAlone(BtlProvider provider) throws Exception {
        new TestRank(InProcessJob.onOneHost(1).bootstrap(0), Settings.DEFAULTS, provider).close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        cxi/cxi0/type                     | 1           | cxi
        infiniband/hfi1_0/node_type       | 1: CA       | opx psm2
        infiniband/rdmap0s6/device/uevent | DRIVER=efa  | efa
        infiniband/cxgb4_0/node_type      | 4: RNIC     | verbs;ofi_rxm
        infiniband/mlx5_0/node_type       | 1: CA       | ''
        """)
    void cardsAreKnownByWhatTheKernelLists(String file, String text, String providers, @TempDir Path classes)
            throws IOException {
        Files.createDirectories(classes.resolve(file).getParent());
        Files.writeString(classes.resolve(file), text + "\n");
        assertEquals(providers, String.join(" ", OfiProvider.providersForCards(classes.toFile())));
    }

    @ParameterizedTest
    @CsvSource({
        "fi_getinfo, 0",
        "fi_fabric, 0",
        "fi_domain, 0",
        "fi_cq_open, 0",
        "fi_av_open, 0",
        "fi_endpoint, 0",
        "fi_bind, 0",
        "fi_bind, 1",
        "fi_control, 0",
        "fi_getname, 0",
        "fi_mr_regattr, 0",
        "fi_mr_regattr, 1",
        "fi_recv, 5"
    })
    void aStartThatFailsAnywhereNamesTheCallAndLeavesNothing(String function, int successes) throws Unavailable {
        FakeFabric fabric = new FakeFabric(Profile.EFA, Seed.VALUE);
        fabric.fail(function, successes, NativeFailure.EINVAL);
        String reason = assertThrows(Unavailable.class, () -> openAlone(fabric.provider()))
                .reason();
        assertTrue(reason.startsWith(function + "(") && reason.contains("error 22"), reason);
        fabric.assertReleased();
    }

    @Test
    void aProviderThatIsMissingIsNamedWithThoseThatThereAre() throws Unavailable {
        BtlProvider provider = new FakeFabric(Profile.OPX, Seed.VALUE).provider();
        assertEquals(
                "chosen: opx on opx0, with libfabric 2.3",
                provider.describe(Settings.DEFAULTS).get(0));
        assertEquals(
                "libfabric 2.3 has no usable provider efa; it offers [udp;ofi_rxd, opx]",
                assertThrows(
                                Unavailable.class,
                                () -> provider.describe(Settings.DEFAULTS.with("btl_ofi_provider_include", "efa")))
                        .reason());
    }

    @Test
    void whatAStrangerSendsIsDropped() throws Unavailable {
        FakeFabric fabric = new FakeFabric(Profile.CXI, Seed.VALUE);
        InProcessJob.onOneHost(2).run(bootstrap -> {
            try (TestRank rank = new TestRank(bootstrap, Settings.DEFAULTS, fabric.provider())) {
                Random random = Seed.random(rank.rank());
                for (int round = 0; round < 200; round++) {
                    byte[] noise = new byte[random.nextInt(1 << random.nextInt(16))];
                    random.nextBytes(noise);
                    fabric.sendAsStranger(noise);
                    // All but the token is right.
                    fabric.sendAsStranger(ByteBuffer.allocate(64)
                            .order(ByteOrder.nativeOrder())
                            .putInt(Header.SEQUENCE, round)
                            .array());
                    rank.send(1 - rank.rank(), 1, round, new byte[] {7});
                    assertArrayEquals(new byte[] {7}, rank.receive().payload());
                }
                rank.finish();
            }
        });
        fabric.assertReleased();
    }
}
