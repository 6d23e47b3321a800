package org.braidmpi.btl.sm;

import java.lang.invoke.VarHandle;
import org.braidmpi.datatype.memory.Region;

/**
 * The word by which a rank says that it sleeps. The sleeper raises it and then looks for news; a neighbour publishes
 * news and then looks at the flag. With a full fence between the two steps on each side, at least one of them sees the
 * other.
 */
public final class SleepFlag {
    private static final long AWAKE = 0;
    private static final long ASLEEP = 1;

    private final Region segment;

    public SleepFlag(Region segment) {
        this.segment = segment;
    }

    /** By the owner, before its last look for news. */
    public void raise() {
        segment.putLongVolatile(RingLayout.SLEEP_FLAG, ASLEEP);
        VarHandle.fullFence();
    }

    public void lower() {
        segment.putLongRelease(RingLayout.SLEEP_FLAG, AWAKE);
    }

    /** By a neighbour, after publishing. Returns true to the one neighbour that must ring the bell. */
    public boolean claimWakeUp() {
        VarHandle.fullFence();
        return segment.getLongAcquire(RingLayout.SLEEP_FLAG) == ASLEEP
                && segment.compareAndSetLong(RingLayout.SLEEP_FLAG, ASLEEP, AWAKE);
    }
}
