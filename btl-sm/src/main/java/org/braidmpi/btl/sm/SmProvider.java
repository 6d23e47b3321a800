package org.braidmpi.btl.sm;

import java.util.List;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.datatype.shm.SegmentPool;

/** Opens the shared-memory transport with as much memory as can be reserved. */
public final class SmProvider implements BtlProvider {
    @Override
    public String name() {
        return "sm";
    }

    @Override
    public Btl open(BtlContext context) throws Unavailable {
        int localRanks = context.peers().layout().localRanks().length;
        int chunkBytes = context.settings().get(SmSettings.CHUNK_BYTES).intValue();
        // A rank with no neighbour needs no room, but still counts as having the transport.
        long wanted = localRanks == 1 ? 0 : context.settings().get(SmSettings.SEGMENT_BYTES);
        // Half of the space stays free for windows, collectives and other programs.
        long budget = Math.min(wanted, context.segments().folder().usableBytes() / 2 / localRanks);
        Doorbell doorbell = Doorbell.open(context);
        while (true) {
            RingLayout geometry = RingLayout.within(budget, Math.max(1, localRanks - 1), chunkBytes);
            try {
                return new SmBtl(context, context.segments().create(geometry.totalBytes()), geometry, doorbell);
            } catch (Unavailable e) {
                if (budget <= RingLayout.SMALLEST_RING) {
                    doorbell.close();
                    warnOnceForHost(context, e);
                    throw e;
                }
                budget /= 2;
            }
        }
    }

    private static void warnOnceForHost(BtlContext context, Unavailable cause) {
        int[] localRanks = context.peers().layout().localRanks();
        if (localRanks.length > 1 && localRanks[0] == context.peers().self()) {
            context.warn("shared memory is not used, which slows the job: " + cause.reason());
        }
    }

    @Override
    public List<String> describe(Settings settings) throws Unavailable {
        try (SegmentPool segments = new SegmentPool(settings, 0)) {
            segments.create(RingLayout.SMALLEST_RING);
            return List.of(
                    segments.folder().directory() + " has " + (segments.folder().usableBytes() >> 20) + " MiB free");
        }
    }
}
