package org.braidmpi.btl.openib;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.btl.openib.port.PortChoice;
import org.braidmpi.btl.openib.queue.Tuning;

/** The settings of the transport. Those that Open MPI had keep its names. */
public final class OpenibSettings implements SettingGroup {
    private static final int MOST_PORTS = 16;
    private static final int LONGEST_INLINE = 256;

    public static final Setting<String> IF_INCLUDE =
            Setting.text("btl_openib_if_include", "", "Devices or ports to use, as in mlx5_0,mlx5_1:2; empty for all.");
    public static final Setting<String> IF_EXCLUDE =
            Setting.text("btl_openib_if_exclude", "", "Devices or ports not to use.");
    public static final Setting<Integer> MAX_PORTS = Setting.integer(
            "btl_openib_max_btls",
            2,
            -1,
            Integer.MAX_VALUE,
            "How many ports a rank opens, the fastest first, up to 16; -1 for all.");
    public static final Setting<Integer> GID_INDEX = Setting.integer(
            "btl_openib_gid_index", -1, -1, 255, "The entry of the GID table to use; -1 to choose one.");
    public static final Setting<Integer> PKEY =
            Setting.integer("btl_openib_pkey", 0, 0, 0xffff, "The partition key; 0 for the port's first.");
    public static final Setting<Integer> SERVICE_LEVEL =
            Setting.integer("btl_openib_ib_service_level", 0, 0, 15, "The service level of every packet.");
    public static final Setting<Integer> TRAFFIC_CLASS = Setting.integer(
            "btl_openib_traffic_class", 0, 0, 255, "The traffic class of routed packets: on RoCE, DSCP times 4.");
    public static final Setting<Integer> TIMEOUT = Setting.integer(
            "btl_openib_ib_timeout",
            18,
            1,
            31,
            "A packet is sent again after 4.096 microseconds times 2 to this power.");

    /** Not the usual 7, which Soft-RoCE takes for "for ever": a peer out of reach would hang the job. */
    public static final Setting<Integer> RETRY_COUNT = Setting.integer(
            "btl_openib_ib_retry_count", 6, 0, 7, "How often a packet is sent again before the peer counts as lost.");

    public static final Setting<Integer> CQ_SIZE = Setting.integer(
            "btl_openib_cq_size",
            0,
            0,
            Integer.MAX_VALUE,
            "Entries to ask for in the completion queue, 64 or more; 0 lets it grow as peers connect.");
    public static final Setting<Boolean> USE_SRQ =
            Setting.flag("btl_openib_use_srq", true, "Whether all peers share one receive queue, if the device can.");
    public static final Setting<Integer> RECEIVE_BUFFERS =
            Setting.integer("btl_openib_receive_buffers", 256, 8, 8192, "Buffers in the shared receive queue.");
    public static final Setting<Integer> SEND_BUFFERS =
            Setting.integer("btl_openib_send_buffers", 128, 4, 8192, "Send buffers, shared by all peers.");
    public static final Setting<Integer> SEND_DEPTH =
            Setting.integer("btl_openib_send_depth", 128, 4, 8192, "Work requests that may be under way to one peer.");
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
            "RDMA reads at once on a connection; 0 turns put and get off.");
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

    static int mostPorts(Settings settings) {
        return atMost(settings.get(MAX_PORTS), MOST_PORTS);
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
                MAX_PORTS,
                GID_INDEX,
                PKEY,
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
        return new PortChoice(
                names(settings.get(IF_INCLUDE)),
                names(settings.get(IF_EXCLUDE)),
                settings.get(GID_INDEX),
                settings.get(PKEY),
                settings.get(READS));
    }

    static Tuning tuning(Settings settings) {
        return new Tuning(
                settings.get(CQ_SIZE),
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
                settings.get(TIMEOUT),
                settings.get(RETRY_COUNT));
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
