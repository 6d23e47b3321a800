package org.braidmpi.btl.sm;

import java.lang.invoke.VarHandle;
import org.braidmpi.datatype.memory.Region;

/**
 * The word by which a rank says that it may be asleep. The sleeper raises it and then looks for news; a neighbour
 * publishes news and then looks at the flag.
 *
 * <p>A fence between the neighbour's two steps would make every send wait for the receiver's cache. Without one, the
 * neighbour may miss the flag while its news is still in its processor's store buffer. So the sleeper pays instead: it
 * takes its last look only when the flag has been up for far longer than a store stays there. If a store ever took
 * longer still, the news would be found at the end of {@code mpi_sleep_millis}.
 */
public final class SleepFlag {
    private static final long AWAKE = 0;
    private static final long ASLEEP = 1;
    private static final long SETTLE_NANOS = 50_000;

    private final Region segment;
    private long raisedAt;

    public SleepFlag(Region segment) {
        this.segment = segment;
    }

    /**
     * By the owner, before a look for news. Returns whether that look may be its last. The flag stays up until a
     * neighbour has news.
     */
    public boolean raise() {
        if (segment.getLongAcquire(RingLayout.SLEEP_FLAG) != ASLEEP) {
            segment.putLongRelease(RingLayout.SLEEP_FLAG, ASLEEP);
            VarHandle.fullFence();
            raisedAt = System.nanoTime();
        }
        boolean settled = System.nanoTime() - raisedAt >= SETTLE_NANOS;
        VarHandle.fullFence();
        return settled;
    }

    /** By a neighbour, after publishing. If so, it must {@link #lower} the flag and then ring the bell. */
    public boolean isRaised() {
        return segment.getLongAcquire(RingLayout.SLEEP_FLAG) == ASLEEP;
    }

    public void lower() {
        segment.putLongRelease(RingLayout.SLEEP_FLAG, AWAKE);
        VarHandle.fullFence();
    }
}
