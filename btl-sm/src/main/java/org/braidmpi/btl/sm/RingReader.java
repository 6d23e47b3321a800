package org.braidmpi.btl.sm;

import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.datatype.memory.Region;

/** The receiving end of a ring. It reports its position only now and then, to keep that line out of the way. */
public final class RingReader {
    private final Region segment;
    private final int consumedOffset;
    private final int slotsOffset;
    private final int slots;
    private final int slotShift;
    private final int firstChunk;
    private final int largestInRing;
    private long consumed;
    private long reported;
    private int unreportedBytes;
    private int slot;
    private int lap = 1;

    public RingReader(Region segment, RingLayout geometry, int ring) {
        this.segment = segment;
        consumedOffset = geometry.ringOffset(ring);
        slotsOffset = geometry.slotsOffset(ring);
        slots = geometry.slots();
        slotShift = Integer.numberOfTrailingZeros(slots);
        firstChunk = geometry.chunkOffset(0);
        largestInRing = geometry.largestInRing();
        slot = slotsOffset;
    }

    public boolean hasFragment() {
        return (segment.getLongAcquire(slot) & RingLayout.LAP_MASK) == lap;
    }

    /** Hands up the fragment that {@link #hasFragment} saw. Returns true if the sender has just been given room. */
    public boolean consume(int peer, FragmentSink sink) {
        int at = slot;
        long control = segment.getLong(at);
        int length = (int) control >>> 2;
        int offset = at + RingLayout.PAYLOAD;
        if (length > RingLayout.INLINE_BYTES) {
            offset = (int) segment.getLong(offset);
            unreportedBytes += offset >= firstChunk ? largestInRing : RingLayout.roundToLine(length);
        }
        long next = ++consumed;
        slot = slotsOffset + ((int) next & (slots - 1)) * RingLayout.LINE;
        lap = (int) ((next >>> slotShift) + 1) & RingLayout.LAP_MASK;
        sink.deliver(
                peer,
                (int) (control >>> 32),
                segment.getLong(at + RingLayout.H0),
                segment.getLong(at + RingLayout.H1),
                segment.getLong(at + RingLayout.H2),
                segment,
                offset,
                length);
        if (unreportedBytes < largestInRing && next - reported < slots >> 2) {
            return false;
        }
        reported = next;
        unreportedBytes = 0;
        segment.putLongRelease(consumedOffset, next);
        return true;
    }
}
