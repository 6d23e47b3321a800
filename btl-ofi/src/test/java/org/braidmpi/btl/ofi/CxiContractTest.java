package org.braidmpi.btl.ofi;

import org.braidmpi.btl.ofi.fake.Profile;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;

@Tag(Lab.SLOW)
class CxiContractTest extends EfaContractTest {
    @Override
    Profile profile() {
        return Profile.CXI;
    }
}
