package org.braidmpi.btl.openib;

import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;

/** LID addressing and a shared receive queue. */
class InfiniBandContractTest extends FakeContract {
    InfiniBandContractTest() {
        super(new Fabric(Card.infiniBand()));
    }
}
