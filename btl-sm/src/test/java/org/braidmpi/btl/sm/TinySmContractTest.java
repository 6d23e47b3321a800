package org.braidmpi.btl.sm;

import org.braidmpi.base.settings.Settings;

/** The smallest rings and no chunks, as in a nearly full /dev/shm. */
class TinySmContractTest extends SmContractTest {
    @Override
    protected Settings settings() {
        return Settings.DEFAULTS.with(SmSettings.SEGMENT_BYTES.name(), 1);
    }
}
