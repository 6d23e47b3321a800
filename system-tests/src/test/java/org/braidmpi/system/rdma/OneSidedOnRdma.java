package org.braidmpi.system.rdma;

import org.braidmpi.btl.openib.OpenibProvider;
import org.braidmpi.system.onesided.OverVerbs;
import org.junit.jupiter.api.Test;

class OneSidedOnRdma {
    @Test
    void everyMethodWorks() {
        new OverVerbs(new OpenibProvider(), false).everyMethod(1);
    }

    @Test
    void aReadStormCompletesOnShallowQueues() {
        new OverVerbs(new OpenibProvider(), true).readStorm(128, 16 << 10);
    }

    @Test
    void aRegistrationRaceLosesNothing() {
        new OverVerbs(new OpenibProvider(), false).registrationRace(1_000_000, 20);
    }
}
