package org.braidmpi.bml.link;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** What the repair of links may cost. For how long it is tried is among the {@link NetSettings}. */
public final class LinkSettings implements SettingGroup {
    static final Setting<Long> LOG_LIMIT = Setting.bytes(
            "btl_repair_log_limit",
            "64m",
            0,
            1L << 40,
            "The copies that a rank keeps of what it has sent over networks, in case a link breaks. Beyond it,"
                    + " sends wait for their peers to acknowledge.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(LOG_LIMIT);
    }
}
