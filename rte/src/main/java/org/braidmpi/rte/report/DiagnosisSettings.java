package org.braidmpi.rte.report;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;
import org.braidmpi.base.settings.Settings;

/** When ranks look for a deadlock, and what they record. */
public final class DiagnosisSettings implements SettingGroup {
    public static final Setting<Integer> DEADLOCK_MILLIS = Setting.integer(
            "mpi_deadlock_millis",
            2000,
            0,
            Integer.MAX_VALUE,
            "How long a rank waits with nothing happening before the job looks for a deadlock. 0 means never.");

    public static final Setting<Boolean> STATS = Setting.flag(
            "mpi_stats", false, "Print statistics of the calls when the job ends. It is what mpirun --stats sets.");
    public static final Setting<String> TRACE =
            Setting.text("mpi_trace", "", "Write a timeline to this file. It is what mpirun --trace sets.");
    public static final Setting<Integer> TRACE_BUFFER = Setting.integer(
            "mpi_trace_buffer",
            1 << 17,
            16,
            1 << 24,
            "The events of a trace that may wait in a rank, at 64 bytes each. More are dropped and counted.");
    public static final Setting<Integer> TRACE_LIMIT = Setting.integer(
            "mpi_trace_limit",
            2_000_000,
            1,
            Integer.MAX_VALUE,
            "The most events in a trace, divided evenly among the ranks. Later ones are dropped and counted.");

    public static final Setting<Boolean> CHECK = Setting.flag(
            "mpi_check",
            false,
            "Look for what works only by luck, at a cost in speed. It is what mpirun --check sets.");

    public static boolean asksForRecords(Settings settings) {
        return settings.get(STATS) || !settings.get(TRACE).isEmpty();
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(CHECK, DEADLOCK_MILLIS, STATS, TRACE, TRACE_BUFFER, TRACE_LIMIT);
    }
}
