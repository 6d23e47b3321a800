package org.braidmpi.datatype.shm;

import java.util.List;
import org.braidmpi.base.host.SegmentFiles;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** Where shared segments live, and how many there may be. */
public final class SharedMemorySettings implements SettingGroup {

    public static final Setting<Long> BYTES = Setting.bytes(
            "shm_size_limit",
            "64g",
            0,
            Long.MAX_VALUE,
            "The most shared memory that a rank uses for buffers, windows and collectives, beyond which they are"
                    + " slower."
                    + " All ranks of a host together take at most half of the free space.");
    public static final Setting<Integer> MAPPINGS = Setting.integer(
            "shm_mapping_limit",
            0,
            0,
            Integer.MAX_VALUE,
            "The most shared segments that a process maps. 0 means half of what the system allows.");
    public static final Setting<Long> BUFFER_BYTES = Setting.bytes(
            "btl_sm_buffer_limit",
            "1g",
            0,
            1L << 40,
            "The part of shm_size_limit for large buffers from MPI.newXxxBuffer, which neighbours read with one copy.");
    public static final Setting<Long> COLLECTIVE_BYTES = Setting.bytes(
            "coll_shm_budget",
            "32m",
            0,
            Long.MAX_VALUE,
            "The part of shm_size_limit for the collectives of the communicators in which a rank is rank 0.");
    public static final Setting<Long> IDLE_BYTES = Setting.bytes(
            "osc_pool_size",
            "16m",
            0,
            Long.MAX_VALUE,
            "The shared memory for locks and collectives that a rank keeps for its next windows and communicators.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(SegmentFiles.DIRECTORY, BYTES, MAPPINGS, BUFFER_BYTES, COLLECTIVE_BYTES, IDLE_BYTES);
    }
}
