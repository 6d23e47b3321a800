package org.braidmpi.runtime.dpm;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** The settings of dynamic processes. */
public final class DynamicSettings implements SettingGroup {
    public static final Setting<String> PARENT_PORT =
            Setting.text("dpm_parent_port", "", "Set by spawn for its children: where their parents wait.");
    static final Setting<String> MPIRUN = Setting.text(
            "dpm_mpirun", "", "The mpirun with which spawn starts children; by default, that of this installation.");
    static final Setting<String> NAME_DIRECTORY = Setting.text(
            "dpm_name_directory", "", "Where published names are kept; by default .braid/names in the home folder.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(PARENT_PORT, MPIRUN, NAME_DIRECTORY);
    }
}
