package org.braidmpi.collectives.shm;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** The settings of collectives in shared memory. All ranks of a job must have the same. */
public final class SharedCollectiveSettings implements SettingGroup {
    public static final Setting<Integer> MOST_RANKS = Setting.integer(
            "coll_shm_ranks",
            64,
            0,
            256,
            "The largest communicator on one host whose blocking collectives use shared memory. 0 means none.");
    public static final Setting<Integer> AFTER_CALLS = Setting.integer(
            "coll_shm_after",
            2,
            0,
            Integer.MAX_VALUE,
            "How many collectives a communicator runs with messages before it sets shared memory up.");
    public static final Setting<Long> RING_BYTES = Setting.bytes(
            "coll_shm_size",
            "2m",
            SegmentLayout.SMALLEST_RING,
            16 << 20,
            "The most shared memory for each rank of a communicator. The more ranks it has, the less each takes.");
    public static final Setting<Long> CHUNK_BYTES = Setting.bytes(
            "coll_shm_chunk_size",
            "128k",
            64,
            1 << 20,
            "The most that a rank with a core of its own writes to shared memory before its readers can start.");
    public static final Setting<Long> WHOLE_LIMIT = Setting.bytes(
            "coll_shm_reduce_limit",
            "4k",
            0,
            Long.MAX_VALUE,
            "The largest data that three or more ranks reduce in shared memory without dividing the work.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(MOST_RANKS, AFTER_CALLS, RING_BYTES, CHUNK_BYTES, WHOLE_LIMIT);
    }
}
