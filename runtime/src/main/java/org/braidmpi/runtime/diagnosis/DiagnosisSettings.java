package org.braidmpi.runtime.diagnosis;

import java.util.List;
import org.braidmpi.core.settings.Setting;
import org.braidmpi.core.settings.SettingGroup;

/** When ranks look for a deadlock. */
public final class DiagnosisSettings implements SettingGroup {
    public static final Setting<Integer> DEADLOCK_MILLIS = Setting.integer(
            "mpi_deadlock_millis",
            2000,
            0,
            Integer.MAX_VALUE,
            "How long a rank waits with nothing happening before the job looks for a deadlock. 0 means never.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(DEADLOCK_MILLIS);
    }
}
