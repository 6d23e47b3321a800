package org.braidmpi.btl.sm;

import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.testkit.BtlContract;

class SmContractTest extends BtlContract {
    @Override
    protected BtlProvider provider() {
        return new SmProvider();
    }

    @Override
    protected boolean offersRdma() {
        return true;
    }
}
