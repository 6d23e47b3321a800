package org.braidmpi.system.rdma;

import org.braidmpi.btl.openib.OpenibProvider;
import org.braidmpi.system.onesided.OverDevice;
import org.braidmpi.system.onesided.ReadStorm;
import org.junit.jupiter.api.Test;

class OneSidedOnRdma {
    private static final boolean FULL_LOAD = Boolean.getBoolean(RdmaSuite.FULL_LOAD);

    @Test
    void everyMethodWorks() {
        new OverDevice(new OpenibProvider(), false).everyMethod(1);
    }

    @Test
    void aReadStormCompletesOnShallowQueues() {
        if (!FULL_LOAD) {
            new OverDevice(new OpenibProvider(), true).readStorm(128, 16 << 10);
            return;
        }
        RdmaSuite.mpirun("-n", "4", "--mca", "btl", "openib,self")
                .with("--mca", "btl_openib_send_depth", "16", "--mca", "btl_openib_ib_max_rdma_dst_ops", "1")
                .javaOptions("-Xmx128m")
                .java(ReadStorm.class, "1024", Integer.toString(1 << 20), "DIRECT_BUFFER")
                .run()
                .assertSucceeded();
    }

    @Test
    void aRegistrationRaceLosesNothing() {
        new OverDevice(new OpenibProvider(), false).registrationRace(1_000_000, FULL_LOAD ? 60 : 5);
    }
}
