package org.braidmpi.system.ofi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.braidmpi.Braid;
import org.braidmpi.Communicator;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.Libc;
import org.braidmpi.base.ffi.NativeLibrary;
import org.braidmpi.base.ffi.SignalHandlers;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.btl.ofi.OfiProvider;
import org.braidmpi.btl.ofi.RealLibrary;
import org.braidmpi.btl.ofi.fake.FakeFabric;
import org.braidmpi.btl.ofi.fake.Profile;
import org.braidmpi.btl.tcp.TcpProvider;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.instance.RankSlot;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.braidmpi.system.harness.Cluster;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.braidmpi.system.harness.Running;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whole jobs over libfabric. */
@Tag(Lab.SLOW)
class OfiJobsTest {
    @Test
    @Tag(Lab.TAG)
    void nullPointersInHotCodeStayExceptionsAfterTheLibraryIsLoaded() {
        RealLibrary.require();
        Outcome job = Launch.mpirun("-n", "2", "--mca", "btl", "ofi,self", "--mca", "btl_base_report", "true")
                .env("FI_PROVIDER", "tcp;ofi_rxm")
                .env("HFI_BACKTRACE", "1")
                .java(NullPointers.class)
                .run();
        assertEquals(
                List.of("loaded 20", "loaded 20"),
                job.assertSucceeded().assertErrHas("uses ofi").sortedLines());
    }

    /** Without the variable that asks the library to keep its hands off, as with a provider that has none. */
    @Test
    @Tag(Lab.TAG)
    void handlersThatALibraryHasTakenAreGivenBack() {
        RealLibrary.require();
        Outcome job = Launch.mpirun("-n", "1").java(NullPointers.class, "plain").run();
        assertEquals(List.of("loaded 20"), job.assertSucceeded().sortedLines());
    }

    @Test
    void withNoCardAndNoNameTheLibraryIsNeverLoaded() {
        assumeFalse(new OfiProvider().hostHasCard(), "needs a host with no such card");
        Outcome job = Launch.mpirun("-n", "2")
                .env("FI_PROVIDER", "tcp")
                .java(NullPointers.class)
                .run();
        assertEquals(List.of("absent 20", "absent 20"), job.assertSucceeded().sortedLines());
    }

    @Test
    void aLibraryThatIsMissingLeavesThePairToTcp() {
        Launch.mpirun("-n", "2", "--mca", "btl", "ofi,tcp", "--mca", "btl_ofi_library", "/none/libfabric.so")
                .env("BRAID_MCA_btl_base_report", "true")
                .java(NullPointers.class)
                .run()
                .assertSucceeded()
                .assertErrHas("ofi is not used: /none/libfabric.so cannot be loaded", "uses tcp");
    }

    @Test
    @Tag(Lab.TAG)
    void aCutFabricHealsOverTcpAndThePairComesBack() throws IOException {
        RealLibrary.require();
        try (Cluster cluster = Cluster.start(2, 2);
                Running job = cluster.mpirun(
                                "--host", "h0,h1", "--mca", "btl", "ofi,tcp", "--mca", "btl_ofi_if_include", "eth1")
                        .with("--mca", "btl_tcp_if_include", "eth0", "--mca", "btl_ofi_silence_timeout", "1")
                        .env("FI_PROVIDER", "tcp;ofi_rxm")
                        .java(Relay.class)
                        .start()) {
            job.awaitLines("over ofi", 1);
            cluster.cut("h1", 1);
            job.awaitLines("over tcp", 1);
            cluster.reconnect("h1");
            job.finish()
                    .assertSucceeded()
                    .assertErrHas("has carried nothing for 1 s", "has moved back; ofi carries it now");
        }
    }

    /** Reads are under way that can never end, so each rank's endpoint is closed and opened again. */
    @ParameterizedTest
    @EnumSource(names = {"EFA", "CXI"})
    void theSameHoldsWithTheDemandsOfHardware(Profile profile) throws Unavailable {
        FakeFabric fabric = new FakeFabric(profile, Seed.VALUE);
        ThreadRanks.run(
                new InProcessJob(List.of("a", "b")),
                Settings.DEFAULTS.with("btl_ofi_silence_timeout", 1),
                List.of(fabric.provider(), new TcpProvider()),
                () -> Relay.run(transport -> {
                    fabric.cut = false;
                    fabric.cutsAtNextTransfer = transport.equals("ofi") && fabric.calls("fi_endpoint") == 2;
                }));
        assertTrue(fabric.calls("fi_endpoint") > 2);
        fabric.assertReleased();
    }

    /** Two ranks trade checked data until their link has left ofi and is back on it. */
    static final class Relay {
        public static void main(String[] arguments) {
            run(transport -> System.out.println("over " + transport));
        }

        static void run(Consumer<String> onTransport) {
            try (Braid job = Braid.start()) {
                Communicator world = job.world();
                int other = 1 - world.rank();
                LongBuffer out = ByteBuffer.allocateDirect(1 << 20)
                        .order(ByteOrder.nativeOrder())
                        .asLongBuffer();
                LongBuffer in = ByteBuffer.allocateDirect(1 << 20)
                        .order(ByteOrder.nativeOrder())
                        .asLongBuffer();
                List<String> seen = new ArrayList<>(List.of(""));
                for (long round = 0; world.broadcast(seen.size() < 4, 0); round++) {
                    for (int i = 0; i < out.capacity(); i++) {
                        out.put(i, round * i);
                    }
                    world.sendReceiveInto(out, other, in, other);
                    assertEquals(out, in);
                    String transport = Instance.of(RankSlot.current().rank())
                            .transports()
                            .transportTo(other)
                            .substring(0, 3);
                    if (world.rank() == 0 && !transport.equals(seen.get(seen.size() - 1))) {
                        seen.add(transport);
                        onTransport.accept(transport);
                    }
                }
            }
        }
    }

    static final class NullPointers {
        private static int[] maybe = new int[1];

        public static void main(String[] arguments) throws Exception {
            try (Braid job = Braid.start()) {
                job.world().barrier();
                if (arguments.length > 0) {
                    Libc.require();
                    SignalHandlers.keep(() -> NativeLibrary.load("libfabric.so.1", ""));
                }
                int caught = 0;
                for (int round = 1; round <= 20_000_000; round++) {
                    try {
                        read(round % 1_000_000 == 0 ? null : maybe);
                    } catch (NullPointerException e) {
                        caught++;
                    }
                }
                boolean loaded = Files.readString(Path.of("/proc/self/maps")).contains("libfabric");
                System.out.println((loaded ? "loaded " : "absent ") + caught);
            }
        }

        private static int read(int[] array) {
            return array[0];
        }
    }
}
