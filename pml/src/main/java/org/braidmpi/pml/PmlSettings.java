package org.braidmpi.pml;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** When a send waits for its receive. */
public final class PmlSettings implements SettingGroup {
    public static final Setting<Long> EAGER_LIMIT = Setting.bytes(
            "pml_eager_limit",
            "64k",
            0,
            8 << 20,
            "The longest standard send that completes without its receive. 0 makes every send wait.");
    public static final Setting<Long> UNEXPECTED_LIMIT = Setting.bytes(
            "pml_unexpected_limit",
            "32m",
            0,
            1L << 40,
            "The payload that a rank holds for messages with no receive yet, divided among its peers. Each peer may"
                    + " have at least four times pml_eager_limit; past its share, its sends wait for their receives.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(EAGER_LIMIT, UNEXPECTED_LIMIT);
    }
}
