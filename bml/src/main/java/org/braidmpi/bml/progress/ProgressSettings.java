package org.braidmpi.bml.progress;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** How a rank waits. */
public final class ProgressSettings implements SettingGroup {
    public static final Setting<Integer> SPIN_MICROS = Setting.integer(
            "mpi_spin_micros",
            2000,
            0,
            Integer.MAX_VALUE,
            "How many microseconds a waiting rank keeps polling before it sleeps.");
    public static final Setting<Boolean> YIELD = Setting.flag(
            "mpi_yield_when_idle",
            false,
            "Hand the core over between polls. Unless set, a rank does so when its host has more ranks than cores.");
    public static final Setting<Integer> SLEEP_MILLIS = Setting.integer(
            "mpi_sleep_millis",
            500,
            1,
            Integer.MAX_VALUE,
            "The longest sleep of a waiting rank. Messages wake it at once; this is only a safety net.");
    public static final Setting<Boolean> ASYNC_PROGRESS = Setting.flag(
            "mpi_async_progress",
            true,
            "Keep requests moving while the program computes. Unless it is set, only long ones do, and calls stay"
                    + " cheap.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(SPIN_MICROS, YIELD, SLEEP_MILLIS, ASYNC_PROGRESS);
    }
}
