package org.braidmpi.base.settings;

import java.util.List;

/** Where counters begin. Tests start them just below their limits, so that a short job meets what a long one would. */
public final class CounterStart implements SettingGroup {
    public static final Setting<Integer> HEADROOM = Setting.integer(
            "mpi_counter_headroom",
            0,
            0,
            1_000_000,
            "For testing Braid: starts each internal counter this many steps before it wraps. 0 starts them at 0.");

    /** The first value of a counter, or of a field that holds its low bits, that wraps round at {@code limit}. */
    public static long below(long limit, Settings settings) {
        int headroom = settings.get(HEADROOM);
        return headroom == 0 ? 0 : Math.max(0, limit - headroom);
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(HEADROOM);
    }
}
