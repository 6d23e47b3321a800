package org.braidmpi.btl.ofi;

import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.testing.Lab;
import org.junit.jupiter.api.Tag;

@Tag(Lab.TAG)
class SocketsContractTest extends RxmContractTest {
    @Override
    protected BtlProvider provider() {
        return RealLibrary.provider("sockets");
    }
}
