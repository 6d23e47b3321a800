package org.braidmpi.osc;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** Where windows lie. */
public final class WindowSettings implements SettingGroup {
    public static final Setting<Boolean> DIRECT = Setting.flag(
            "osc_direct",
            true,
            "Let ranks of one host map each other's windows. If false, only shared windows are mapped.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(DIRECT);
    }
}
