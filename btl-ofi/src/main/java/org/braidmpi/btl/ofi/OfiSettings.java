package org.braidmpi.btl.ofi;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** The settings of the transport. */
public final class OfiSettings implements SettingGroup {
    public static final Setting<String> PROVIDERS = Setting.text(
            "btl_ofi_provider_include",
            "",
            "The providers to choose from, as in efa or tcp;ofi_rxm. Naming one also turns the transport on.");
    public static final Setting<String> DOMAINS = Setting.text(
            "btl_ofi_if_include", "", "The cards or interfaces to choose from, as `fi_info` names their domains.");
    public static final Setting<String> LIBRARY =
            Setting.text("btl_ofi_library", "", "The file of libfabric, if it is not on the loader's path.");
    public static final Setting<Boolean> USE_RDMA =
            Setting.flag("btl_ofi_use_rdma", true, "Whether to use RMA reads and writes, and not only messages.");
    public static final Setting<Integer> RECEIVE_BUFFERS =
            Setting.integer("btl_ofi_receive_buffers", 128, 4, 8192, "Receive buffers of 16 KiB, shared by all peers.");
    public static final Setting<Integer> SEND_BUFFERS = Setting.integer(
            "btl_ofi_send_buffers", 512, 8, 8192, "The most send buffers of 16 KiB, shared by all peers.");
    public static final Setting<Integer> WINDOW = Setting.integer(
            "btl_ofi_window", 64, 2, 8192, "Fragments that a peer may send before this rank has taken any.");
    public static final Setting<Long> RDMA_THRESHOLD = Setting.bytes(
            "btl_ofi_rdma_threshold",
            "64k",
            1,
            Long.MAX_VALUE,
            "From this size on, a direct buffer is registered and moved with no copy.");
    public static final Setting<Long> CACHE_BYTES = Setting.bytes(
            "btl_ofi_registration_cache",
            "1g",
            0,
            Long.MAX_VALUE,
            "How much of the user's memory may stay registered between messages.");
    public static final Setting<Integer> SILENCE_TIMEOUT = Setting.integer(
            "btl_ofi_silence_timeout",
            8,
            1,
            86_400,
            "Seconds after which a fabric that carries nothing to a living peer counts as cut.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(
                PROVIDERS,
                DOMAINS,
                LIBRARY,
                USE_RDMA,
                RECEIVE_BUFFERS,
                SEND_BUFFERS,
                WINDOW,
                RDMA_THRESHOLD,
                CACHE_BYTES,
                SILENCE_TIMEOUT);
    }
}
