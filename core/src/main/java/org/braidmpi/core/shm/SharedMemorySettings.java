package org.braidmpi.core.shm;

import java.util.List;
import org.braidmpi.core.settings.Setting;
import org.braidmpi.core.settings.SettingGroup;

/** Where shared segments live. */
public final class SharedMemorySettings implements SettingGroup {
    public static final Setting<String> DIRECTORY = Setting.text(
            "btl_sm_backing_directory",
            "",
            "The folder for shared-memory files. Empty means /dev/shm, or the temporary folder if that is unusable.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(DIRECTORY);
    }
}
