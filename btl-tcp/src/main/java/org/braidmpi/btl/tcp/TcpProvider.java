package org.braidmpi.btl.tcp;

import java.util.List;
import java.util.StringJoiner;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.rte.control.HostAddress;
import org.braidmpi.rte.control.Interfaces;

/** The transport named {@code tcp}. The settings of its sockets are {@link NetSettings}. */
public final class TcpProvider implements BtlProvider, SettingGroup {
    static final Setting<Boolean> JOIN_BURSTS =
            Setting.flag("btl_tcp_join_bursts", true, "Lets messages that are sent back to back share packets.");

    static final Setting<Long> MAX_FRAGMENT = Setting.bytes(
            "btl_tcp_max_send_size",
            "1m",
            Endpoint.WHOLE_BYTES,
            FrameLayout.MAX_PAYLOAD,
            "The most payload that one write to a socket carries.");

    static final Setting<Boolean> PIN_ARRAYS = Setting.flag(
            "btl_tcp_pin_arrays", true, "Lets long arrays go to and from a socket with no copy, through native code.");

    static final Setting<Long> PIN_AFTER = Setting.bytes(
            "btl_tcp_pin_after", "32m", 0, 1L << 60, "How much of them a rank copies before it loads that code.");

    @Override
    public String name() {
        return "tcp";
    }

    @Override
    public Btl open(BtlContext context) throws Unavailable {
        return new TcpBtl(context);
    }

    @Override
    public List<String> describe(Settings settings) throws Unavailable {
        StringJoiner addresses = new StringJoiner(", ").setEmptyValue("no address");
        for (HostAddress address : new Interfaces(settings).scan()) {
            addresses.add(address.toString());
        }
        return List.of("within this host: loopback", "from other hosts: " + addresses);
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(MAX_FRAGMENT, JOIN_BURSTS, PIN_ARRAYS, PIN_AFTER);
    }
}
