package org.braidmpi.bml.remote;

import java.util.List;
import org.braidmpi.core.settings.Setting;
import org.braidmpi.core.settings.SettingGroup;

/** How one-sided operations are paced. */
public final class RemoteMemorySettings implements SettingGroup {
    public static final Setting<Integer> DEPTH = Setting.integer(
            "osc_queue_depth",
            256,
            2,
            Wire.MOST_SLOTS,
            "The one-sided operations in flight to one peer. A further call waits until an earlier one is done.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(DEPTH);
    }
}
