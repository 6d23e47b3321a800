package org.braidmpi.osc.remote;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** How one-sided operations are paced. */
public final class RemoteMemorySettings implements SettingGroup {
    public static final Setting<Integer> DEPTH = Setting.integer(
            "osc_queue_depth",
            256,
            2,
            RmaHeaders.MOST_SLOTS,
            "The one-sided operations in flight to one peer. A further call waits until an earlier one is done.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(DEPTH);
    }
}
