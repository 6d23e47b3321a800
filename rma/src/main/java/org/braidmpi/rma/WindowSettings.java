package org.braidmpi.rma;

import java.util.List;
import org.braidmpi.core.settings.Setting;
import org.braidmpi.core.settings.SettingGroup;

/** Where windows lie. */
public final class WindowSettings implements SettingGroup {
    public static final Setting<Boolean> DIRECT = Setting.flag(
            "osc_direct",
            true,
            "Let ranks of one host map each other's windows. If false, only shared windows are mapped.");

    public static final Setting<Long> POOL = Setting.bytes(
            "osc_pool_size",
            "16m",
            0,
            Long.MAX_VALUE,
            "The shared memory of freed windows that a rank keeps for its next ones.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(DIRECT, POOL);
    }
}
