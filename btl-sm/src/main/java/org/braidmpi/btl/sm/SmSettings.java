package org.braidmpi.btl.sm;

import java.util.List;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.SettingGroup;

/** The sizes of the shared-memory transport. */
public final class SmSettings implements SettingGroup {
    public static final Setting<Long> SEGMENT_BYTES = Setting.bytes(
            "btl_sm_segment_size",
            "2m",
            1,
            1 << 30,
            "The shared memory of each rank's rings and chunks. A rank takes less when space is short.");
    public static final Setting<Long> CHUNK_BYTES = Setting.bytes(
            "btl_sm_chunk_size",
            "64k",
            1 << 10,
            1 << 20,
            "The largest piece in which a long message crosses shared memory.");

    @Override
    public List<Setting<?>> settings() {
        return List.of(SEGMENT_BYTES, CHUNK_BYTES);
    }
}
