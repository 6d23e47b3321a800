package org.braidmpi.system.ofi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.ofi.RealLibrary;
import org.braidmpi.btl.ofi.fake.FakeFabric;
import org.braidmpi.btl.ofi.fake.Profile;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.onesided.OverDevice;
import org.braidmpi.system.onesided.ReadStorm;
import org.braidmpi.testing.Lab;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The failures that were first seen on libfabric, on the real library and on the strict fake. */
@Tag(Lab.SLOW)
class FieldFailuresTest {
    @ParameterizedTest
    @ValueSource(strings = {"tcp;ofi_rxm", "sockets"})
    @Tag(Lab.TAG)
    void registrationRacesWithRmaAndLosesNothing(String provider) {
        new OverDevice(RealLibrary.provider(provider), false).registrationRace(20_000, 3);
    }

    @Test
    @Tag(Lab.TAG)
    void aStormOf256ReadsOfAMebibyteFromEveryPeerCompletes() {
        new OverDevice(RealLibrary.provider("tcp;ofi_rxm"), false).readStorm(1024, 1 << 20);
    }

    @Test
    @Tag(Lab.TAG)
    void everyOneSidedMethodWorks() {
        new OverDevice(RealLibrary.provider("tcp;ofi_rxm"), false).everyMethod(1);
    }

    @ParameterizedTest
    @EnumSource
    void bothHoldWithTheDemandsOfHardware(Profile profile) throws Unavailable {
        FakeFabric fabric = new FakeFabric(profile, Seed.VALUE);
        new OverDevice(fabric.provider(), false).registrationRace(5_000, 2);
        new OverDevice(fabric.provider(), false).readStorm(256, 64 << 10);
        assertTrue(fabric.calls("fi_readmsg") > 256 && fabric.calls("fi_writemsg") > 0);
        fabric.assertReleased();
    }

    @ParameterizedTest
    @ValueSource(strings = {"not offered", "no table", "ENOSYS"})
    void aMissingOperationIsEmulated(String how) throws Unavailable {
        FakeFabric fabric = new FakeFabric(Profile.EFA, Seed.VALUE);
        fabric.offersRma = !how.equals("not offered");
        fabric.hasRmaTable = !how.equals("no table");
        fabric.fail("fi_readmsg", 0, NativeFailure.ENOSYS);
        fabric.fail("fi_writemsg", 0, NativeFailure.ENOSYS);
        new OverDevice(fabric.provider(), false).everyMethodEmulated();
        assertEquals(how.equals("ENOSYS"), fabric.calls("fi_readmsg") > 0);
        fabric.assertReleased();
    }

    @Test
    @Tag(Lab.TAG)
    void theRealLibraryWorksWithMessagesAlone() {
        RealLibrary.require();
        Launch.mpirun("-n", "2", "--mca", "btl", "ofi,self", "--mca", "btl_ofi_use_rdma", "false")
                .env("FI_PROVIDER", "tcp;ofi_rxm")
                .java(ReadStorm.class, "256", "65536", "DIRECT_BUFFER")
                .run()
                .assertSucceeded();
    }
}
