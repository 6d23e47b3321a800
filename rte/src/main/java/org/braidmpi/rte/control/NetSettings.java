package org.braidmpi.rte.control;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** The settings of every socket between ranks. */
public final class NetSettings implements SettingGroup {
    public static final Setting<String> INCLUDE = Setting.text(
            "btl_tcp_if_include",
            "",
            "The only interfaces to use between hosts, as names or CIDR blocks with commas between them.");
    public static final Setting<String> EXCLUDE =
            Setting.text("btl_tcp_if_exclude", "", "Interfaces not to use between hosts, as names or CIDR blocks.");
    public static final Setting<String> FAMILY = Setting.choice(
            "btl_tcp_disable_family", "0", List.of("0", "4", "6"), "4 or 6 leaves that version of IP unused.");
    public static final Setting<Integer> PORT_MIN = Setting.integer(
            "btl_tcp_port_min_v4", 0, 0, 65_535, "The first port that a rank may listen on; 0 lets the system pick.");
    public static final Setting<Integer> PORT_RANGE = Setting.integer(
            "btl_tcp_port_range_v4", 65_535, 1, 65_535, "How many ports from the first. A rank needs one.");
    public static final Setting<Integer> RAILS = Setting.integer(
            "btl_tcp_max_rails",
            4,
            1,
            TransportSockets.MAX_RAILS,
            "The most networks over which two hosts stripe messages.");
    public static final Setting<Long> SEND_BUFFER =
            Setting.bytes("btl_tcp_sndbuf", "0", 0, 1 << 30, "A socket's send buffer; 0 lets the system tune it.");
    public static final Setting<Long> RECEIVE_BUFFER =
            Setting.bytes("btl_tcp_rcvbuf", "0", 0, 1 << 30, "A socket's receive buffer; 0 lets the system tune it.");
    public static final Setting<Integer> CONNECT_TIMEOUT = Setting.integer(
            "btl_tcp_connect_timeout", 60, 1, 86_400, "Seconds for which a pair's first connection is tried again.");

    public static final Setting<Integer> REPAIR_TIMEOUT = Setting.integer(
            "btl_repair_timeout",
            60,
            0,
            86_400,
            "Seconds for which a pair whose link broke looks for a new one. With 0, a break ends the job.");
    public static final Setting<Integer> SILENCE_TIMEOUT = Setting.integer(
            "btl_tcp_silence_timeout",
            8,
            4,
            86_400,
            "Seconds after which a network that carries nothing, not even the kernel's probes, counts as cut.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(
                INCLUDE,
                EXCLUDE,
                FAMILY,
                PORT_MIN,
                PORT_RANGE,
                RAILS,
                SEND_BUFFER,
                RECEIVE_BUFFER,
                CONNECT_TIMEOUT,
                REPAIR_TIMEOUT,
                SILENCE_TIMEOUT);
    }
}
