package org.braidmpi.btl.openib;

import org.braidmpi.btl.openib.fake.Card;
import org.braidmpi.btl.openib.fake.Fabric;
import org.braidmpi.testing.Seed;

/** GID addressing, no shared receive queue, small limits, and completions that come late. */
class ModestRoceContractTest extends FakeContract {
    ModestRoceContractTest() {
        super(new Fabric(Card.modestRoce()).delayed(Seed.VALUE));
    }
}
