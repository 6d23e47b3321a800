package org.braidmpi.btl.tcp;

import java.util.Map;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.btl.testkit.BtlContract;

/** Nearly every read and write is partial here. */
class TinyBuffersContractTest extends BtlContract {
    @Override
    protected BtlProvider provider() {
        return new TcpProvider();
    }

    @Override
    protected Settings settings() {
        return Settings.of(Map.of("btl_tcp_sndbuf", "4k", "btl_tcp_rcvbuf", "4k"));
    }

    @Override
    protected int scaled(int rounds) {
        return rounds / 4;
    }
}
