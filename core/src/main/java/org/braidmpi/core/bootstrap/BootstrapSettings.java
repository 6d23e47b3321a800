package org.braidmpi.core.bootstrap;

import java.util.List;
import org.braidmpi.core.settings.Setting;
import org.braidmpi.core.settings.SettingGroup;

/** The settings of a rank that Braid's launcher did not start. */
public final class BootstrapSettings implements SettingGroup {
    static final Setting<Boolean> SINGLETON = Setting.flag(
            "bootstrap_singleton", false, "Makes the process a job of one rank, whichever launcher started it.");
    static final Setting<Integer> PMI_TIMEOUT = Setting.integer(
            "bootstrap_pmi_timeout",
            300,
            1,
            1_000_000,
            "Under srun or Hydra, the seconds that Init waits for the other ranks, one of which may have died.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(SINGLETON, PMI_TIMEOUT);
    }
}
