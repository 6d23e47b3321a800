package org.braidmpi.btl.openib;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.btl.openib.port.PortChoice;
import org.braidmpi.btl.openib.queue.Tuning;
import org.braidmpi.rte.control.HostAddress;

/** The settings of the transport. Those that Open MPI had keep its names. */
public final class OpenibSettings implements SettingGroup {
    private static final int MOST_PORTS = 16;
    private static final int LONGEST_INLINE = 256;

    public static final Setting<String> IF_INCLUDE =
            Setting.text("btl_openib_if_include", "", "Devices or ports to use, as in mlx5_0,mlx5_1:2; empty for all.");
    public static final Setting<String> IF_EXCLUDE =
            Setting.text("btl_openib_if_exclude", "", "Devices or ports not to use.");
    public static final Setting<String> SUBNETS = Setting.text(
            "btl_openib_ipaddr_include",
            "",
            "Subnets that a RoCE address must be in, as in 10.1.0.0/16; empty for all.");
    public static final Setting<Integer> MAX_PORTS = Setting.integer(
            "btl_openib_max_btls",
            0,
            -1,
            Integer.MAX_VALUE,
            "How many ports a rank opens in Init and uses to one peer, up to 16; -1 for all; 0 for its share of the"
                    + " host's, but at least 2.");
    public static final Setting<Integer> GID_INDEX = Setting.integer(
            "btl_openib_gid_index", -1, -1, 255, "The entry of the GID table to use; -1 to choose one.");
    public static final Setting<Integer> PKEY = Setting.integer(
            "btl_openib_pkey", 0, 0, 0xffff, "The partition key; 0 for the first with full membership.");
    public static final Setting<String> MTU = Setting.choice(
            "btl_openib_mtu",
            "4096",
            List.of("256", "512", "1024", "2048", "4096", "1", "2", "3", "4", "5"),
            "The largest packet to send, in bytes or as Open MPI's number for it.");
    public static final Setting<Integer> SERVICE_LEVEL =
            Setting.integer("btl_openib_ib_service_level", 0, 0, 15, "The service level of every packet.");
    public static final Setting<Integer> TRAFFIC_CLASS = Setting.integer(
            "btl_openib_traffic_class",
            -1,
            -1,
            255,
            "The traffic class of routed packets: on RoCE, DSCP times 4. With -1, RoCE takes the port's, or else 106.");
    public static final Setting<Integer> TIMEOUT = Setting.integer(
            "btl_openib_ib_timeout",
            20,
            1,
            31,
            "A packet is sent again after 4.096 microseconds times 2 to this power. Soft-RoCE's default is 18.");
    public static final Setting<Integer> RETRY_COUNT = Setting.integer(
            "btl_openib_ib_retry_count",
            7,
            0,
            7,
            "How often a packet is sent again before the peer counts as lost. Soft-RoCE's default is 6.");
    public static final Setting<Boolean> RELAXED_ORDERING = Setting.flag(
            "btl_openib_relaxed_ordering",
            true,
            "Whether the card may reorder its writes to memory other than windows.");
    public static final Setting<Integer> CQ_SIZE = Setting.integer(
            "btl_openib_cq_size", 0, 0, Integer.MAX_VALUE, "Entries that the completion queue starts with, at least.");
    public static final Setting<Integer> MAX_CQ_SIZE = Setting.integer(
            "btl_openib_max_cq_size",
            0,
            0,
            Integer.MAX_VALUE,
            "Entries that the completion queue may have, 64 or more; 0 lets it grow as peers connect.");
    public static final Setting<Boolean> USE_RDMA =
            Setting.flag("btl_openib_use_rdma", true, "Whether to use RDMA reads and writes, and not only messages.");
    public static final Setting<Boolean> USE_SRQ =
            Setting.flag("btl_openib_use_srq", true, "Whether all peers share one receive queue, if the device can.");
    public static final Setting<Integer> RECEIVE_BUFFERS =
            Setting.integer("btl_openib_receive_buffers", 256, 8, 8192, "Buffers in the shared receive queue.");
    public static final Setting<Integer> SEND_BUFFERS =
            Setting.integer("btl_openib_send_buffers", 128, 4, 8192, "Send buffers, shared by all peers.");
    public static final Setting<Integer> SEND_DEPTH =
            Setting.integer("btl_openib_send_depth", 127, 4, 8192, "Work requests that may be under way to one peer.");
    public static final Setting<Long> FRAGMENT_BYTES = Setting.bytes(
            "btl_openib_max_send_size", "16k", 256, 128 << 10, "The payload of one send or receive buffer.");
    public static final Setting<Integer> MAX_INLINE = Setting.integer(
            "btl_openib_max_inline_data",
            LONGEST_INLINE,
            -1,
            Integer.MAX_VALUE,
            "The most bytes, header included, to put inside a work request, up to 256; -1 for that.");
    public static final Setting<Integer> READS = Setting.integer(
            "btl_openib_ib_max_rdma_dst_ops",
            16,
            0,
            255,
            "RDMA reads at once on a connection; 0 for as many as the device allows.");
    public static final Setting<Long> RDMA_THRESHOLD = Setting.bytes(
            "btl_openib_rdma_threshold",
            "64k",
            1,
            Long.MAX_VALUE,
            "From this size on, a direct buffer is registered and moved with no copy.");
    public static final Setting<Long> CACHE_BYTES = Setting.bytes(
            "btl_openib_registration_cache",
            "1g",
            0,
            Long.MAX_VALUE,
            "How much of the user's memory may stay registered between messages.");

    static int rails(Settings settings, int share) {
        int given = settings.get(MAX_PORTS);
        return atMost(given == 0 ? Math.max(2, share) : given, MOST_PORTS);
    }

    /** As in Open MPI, such a setting is a ceiling, and -1 sets none. */
    private static int atMost(int given, int most) {
        return given < 0 ? most : Math.min(given, most);
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(
                IF_INCLUDE,
                IF_EXCLUDE,
                SUBNETS,
                MAX_PORTS,
                GID_INDEX,
                PKEY,
                MTU,
                RELAXED_ORDERING,
                MAX_CQ_SIZE,
                USE_RDMA,
                SERVICE_LEVEL,
                TRAFFIC_CLASS,
                TIMEOUT,
                RETRY_COUNT,
                CQ_SIZE,
                USE_SRQ,
                RECEIVE_BUFFERS,
                SEND_BUFFERS,
                SEND_DEPTH,
                FRAGMENT_BYTES,
                MAX_INLINE,
                READS,
                RDMA_THRESHOLD,
                CACHE_BYTES);
    }

    static PortChoice portChoice(Settings settings) {
        int mtu = Integer.parseInt(settings.get(MTU));
        int reads = settings.get(READS) == 0 ? 255 : settings.get(READS);
        return new PortChoice(
                names(settings.get(IF_INCLUDE)),
                names(settings.get(IF_EXCLUDE)),
                HostAddress.subnets(SUBNETS.name(), names(settings.get(SUBNETS).replace(';', ','))),
                settings.get(GID_INDEX),
                settings.get(PKEY),
                mtu < 256 ? mtu : Integer.numberOfTrailingZeros(mtu / 128),
                settings.get(USE_RDMA) ? reads : 0);
    }

    static Tuning tuning(Settings settings, int peers) {
        return new Tuning(
                settings.get(CQ_SIZE),
                settings.get(MAX_CQ_SIZE),
                peers,
                settings.get(RELAXED_ORDERING),
                settings.get(USE_SRQ),
                settings.get(RECEIVE_BUFFERS),
                settings.get(SEND_BUFFERS),
                settings.get(SEND_DEPTH),
                settings.get(FRAGMENT_BYTES).intValue() & -Endpoint.SPLIT_ALIGNMENT,
                atMost(settings.get(MAX_INLINE), LONGEST_INLINE),
                settings.get(RDMA_THRESHOLD),
                settings.get(CACHE_BYTES),
                settings.get(SERVICE_LEVEL),
                settings.get(TRAFFIC_CLASS),
                settings.isGiven(TIMEOUT) ? settings.get(TIMEOUT) : -1,
                settings.isGiven(RETRY_COUNT) ? settings.get(RETRY_COUNT) : -1);
    }

    private static List<String> names(String list) {
        List<String> names = new ArrayList<>();
        for (String name : list.split(",")) {
            if (!name.isBlank()) {
                names.add(name.strip());
            }
        }
        return names;
    }
}
