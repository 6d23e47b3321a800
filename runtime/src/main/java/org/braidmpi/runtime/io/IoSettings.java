package org.braidmpi.runtime.io;

import java.util.List;
import org.braidmpi.core.settings.Setting;
import org.braidmpi.core.settings.SettingGroup;

/** The settings of files. What differs from file to file is a hint instead. */
public final class IoSettings implements SettingGroup {
    public static final Setting<Boolean> CLOSE_WAITS = Setting.flag(
            "io_close_waits",
            false,
            "Whether closing a file waits for the other ranks, for programs that use it as a barrier. An exception in a"
                    + " try-with-resources statement can then hang.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(CLOSE_WAITS);
    }
}
