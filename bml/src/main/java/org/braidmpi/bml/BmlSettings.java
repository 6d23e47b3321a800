package org.braidmpi.bml;

import java.util.List;
import org.braidmpi.core.settings.Setting;
import org.braidmpi.core.settings.SettingGroup;

/** Which transports are used, and how a rank waits. */
public final class BmlSettings implements SettingGroup {
    public static final Setting<String> BTL = Setting.text(
            "btl",
            "",
            "The transports to use (sm,tcp) or to leave out (^openib). Empty means all. Sends to self always work.");
    public static final Setting<Boolean> REPORT = Setting.flag(
            "btl_base_report",
            false,
            "At Finalize, print which transport each pair of ranks used, and why a better one was not.");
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
    public static final Setting<Integer> DRAIN_SECONDS = Setting.integer(
            "mpi_finalize_timeout",
            30,
            1,
            Integer.MAX_VALUE,
            "Once all ranks are in Finalize, the seconds that each step of closing the transports may take.");

    public static final Setting<Boolean> ASYNC_PROGRESS = Setting.flag(
            "mpi_async_progress",
            false,
            "Keep large nonblocking sends and collectives moving, with a helper thread, while the program computes.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(BTL, REPORT, SPIN_MICROS, YIELD, SLEEP_MILLIS, DRAIN_SECONDS, ASYNC_PROGRESS);
    }
}
