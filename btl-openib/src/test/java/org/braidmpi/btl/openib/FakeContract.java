package org.braidmpi.btl.openib;

import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.openib.fake.Fabric;
import org.junit.jupiter.api.AfterEach;

/** The contract on a pretend fabric, which must be left with no violation and nothing open. */
abstract class FakeContract extends OpenibContract {
    private final Fabric fabric;
    private boolean errorsExpected;

    FakeContract(Fabric fabric) {
        this.fabric = fabric;
    }

    @Override
    protected BtlProvider provider() {
        return fabric.provider();
    }

    @Override
    protected int scaled(int rounds) {
        return rounds / 2;
    }

    @Override
    protected void expectErrors() {
        errorsExpected = true;
    }

    @AfterEach
    void checkTheFabric() {
        if (errorsExpected) {
            fabric.assertReleased();
        } else {
            fabric.assertClean();
        }
    }
}
