package org.braidmpi.btl.ofi;

import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

@Tag(Lab.TAG)
class RxmContractTest extends OfiContract {
    @Override
    protected BtlProvider provider() {
        return RealLibrary.provider("tcp;ofi_rxm");
    }

    @BeforeAll
    static void needsTheLibrary() {
        RealLibrary.require();
    }
}
