package org.braidmpi.system.rdma;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.braidmpi.btl.openib.OpenibProvider;
import org.braidmpi.system.harness.Launch;
import org.braidmpi.system.harness.Outcome;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NoDeviceTest {
    @BeforeEach
    void requireNoDevice() {
        Assumptions.assumeFalse(new OpenibProvider().hostHasCard(), "needs a host with no RDMA device");
    }

    @Test
    void aDemandForOpenibFailsAtOnceWithTheReason() {
        Launch.mpirun("-n", "2", "--mca", "btl", "openib,self")
                .java(Traffic.class, "1")
                .run()
                .assertFailed(1, "openib", "this host has");
    }

    @Test
    void otherwiseItStepsAsideWithoutASoundAndLoadsNothingNative() {
        Outcome job = Launch.mpirun("-n", "2", "--mca", "btl", "^sm", "--mca", "btl_tcp_pin_arrays", "false")
                .javaOptions("-Xlog:class+load")
                .java(Traffic.class, "100000")
                .run()
                .assertSucceeded();
        assertEquals("", job.err());
        assertTrue(job.out().contains(OpenibProvider.class.getName()));
        assertFalse(job.out().contains(" jnr.")
                || job.out().contains("com.kenai")
                || job.out().contains("openib.verbs"));
    }
}
