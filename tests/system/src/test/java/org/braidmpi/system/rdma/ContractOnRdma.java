package org.braidmpi.system.rdma;

import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.openib.OpenibContract;
import org.braidmpi.btl.openib.OpenibProvider;

class ContractOnRdma extends OpenibContract {
    @Override
    protected BtlProvider provider() {
        return new OpenibProvider();
    }
}
