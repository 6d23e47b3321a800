package org.braidmpi.system.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.IntStream;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.ofi.fake.FakeFabric;
import org.braidmpi.btl.ofi.fake.Profile;
import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.testkit.FaultyProvider;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.ThreadRanks;

/** Runs {@link SoakProgram} on ranks that are threads, over a device that objects to whatever hardware would. */
public final class FakeDeviceJob {
    private FakeDeviceJob() {}

    public static void main(String[] arguments) throws Unavailable {
        Scenario scenario = Scenario.named(arguments[0]);
        Fabric fabric =
                new Fabric(scenario.seed % 2 == 0 ? Card.infiniBand() : Card.modestRoce()).delayed(scenario.seed);
        FakeFabric library =
                new FakeFabric(Profile.values()[Math.floorMod(scenario.seed, Profile.values().length)], scenario.seed);
        BtlProvider plain = scenario.network == Network.FAKE_OFI ? library.provider() : fabric.provider();
        BtlProvider device = scenario.faults.isEmpty() ? plain : new FaultyProvider(plain, scenario.faults);
        List<String> hosts = IntStream.range(0, scenario.ranks)
                .mapToObj(rank -> "host" + rank)
                .toList();
        Settings settings = Settings.of(scenario.settings).with("mpi_yield_when_idle", true);
        try {
            ThreadRanks.run(new InProcessJob(hosts), settings, List.of(device), () -> SoakProgram.main(arguments));
            fabric.assertReleased();
            library.assertReleased();
            // That is what a send meets whose far end a repair has closed.
            assertEquals(
                    List.of(),
                    fabric.errors().stream()
                            .filter(error -> !error.equals("completion status " + Codes.WC_RETRY_EXC_ERR))
                            .toList());
        } catch (RuntimeException | AssertionError e) {
            e.printStackTrace();
            Watchdog.reportRounds();
            System.exit(1);
        }
    }
}
