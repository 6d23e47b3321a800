package org.braidmpi.system.onesided;

import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.testing.Seed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The fake device checks every key, range and queue depth, and that all is released in order. */
class FakeVerbsTest {
    private final Fabric fabric = new Fabric(Card.infiniBand()).delayed(Seed.VALUE);

    @AfterEach
    void nothingWentWrongOnTheDevice() {
        fabric.assertClean();
    }

    @Test
    void everyMethodWorks() {
        new OverDevice(fabric.provider(), false).everyMethod(4);
    }

    @Test
    void aReadStormCompletesOnShallowQueues() {
        new OverDevice(fabric.provider(), true).readStorm(256, 64 << 10);
    }

    @Test
    void aRegistrationRaceLosesNothing() {
        new OverDevice(fabric.provider(), false).registrationRace(20_000, 60);
    }
}
