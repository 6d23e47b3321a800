package org.braidmpi.btl.tcp;

import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.testkit.BtlContract;

class TcpContractTest extends BtlContract {
    @Override
    protected BtlProvider provider() {
        return new TcpProvider();
    }
}
