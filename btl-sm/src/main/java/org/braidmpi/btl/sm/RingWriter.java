package org.braidmpi.btl.sm;

import org.braidmpi.bml.Endpoint;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.memory.Region;

/** The sending end of a ring. It reads the receiver's position only when it seems to be out of room. */
public final class RingWriter {
    /** A long message starts in pieces this small, so that the receiver copies out while the sender copies in. */
    private static final int SMALLEST_PIECE = 8 << 10;

    private static final int SLOTS_OWNED_AHEAD = 8;

    private final Region segment;
    private final ChunkPool pool;
    private final int consumedOffset;
    private final int slotsOffset;
    private final int dataOffset;
    private final int slots;
    private final int slotShift;
    private final int dataBytes;
    private final int largestInRing;
    private final int chunkBytes;
    private final int mostChunks;

    /** For each slot in use: how many data bytes it took, or minus the offset of its chunk. */
    private final int[] held;

    private long sent;
    private long consumed;
    private int dataHead;
    private int dataInUse;
    private int chunksInUse;

    public RingWriter(Region segment, Geometry geometry, int ring, ChunkPool pool) {
        this.segment = segment;
        this.pool = pool;
        consumedOffset = geometry.ringOffset(ring);
        slotsOffset = geometry.slotsOffset(ring);
        dataOffset = geometry.dataOffset(ring);
        slots = geometry.slots();
        slotShift = Integer.numberOfTrailingZeros(slots);
        dataBytes = geometry.dataBytes();
        largestInRing = geometry.largestInRing();
        chunkBytes = geometry.chunkBytes();
        // A receiver that stalls must leave some for the others.
        mostChunks = chunkBytes <= 0 ? 0 : geometry.rings() == 1 ? geometry.chunks() : geometry.chunks() / 2;
        held = new int[slots];
        pool.addBorrower(this);
    }

    /** As {@link Endpoint#send}. */
    public int write(int kind, long h0, long h1, long h2, Cursor data, int length) {
        if (sent - consumed == slots && !catchUp()) {
            return Endpoint.REFUSED;
        }
        int slot = slotsOffset + ((int) sent & (slots - 1)) * Geometry.LINE;
        int taken = length;
        if (length <= Geometry.INLINE_BYTES) {
            data.read(segment, slot + Geometry.PAYLOAD, length);
        } else {
            taken = writeOutside(slot, data, length);
            if (taken == Endpoint.REFUSED) {
                return taken;
            }
        }
        segment.putLong(slot + Geometry.H0, h0);
        segment.putLong(slot + Geometry.H1, h1);
        segment.putLong(slot + Geometry.H2, h2);
        segment.putLongRelease(
                slot, Geometry.control(kind, taken, (int) ((sent >>> slotShift) + 1) & Geometry.LAP_MASK));
        if ((++sent & (SLOTS_OWNED_AHEAD - 1)) == 0) {
            ownSlotsAhead();
        }
        return taken;
    }

    /**
     * The receiver's cache still holds each slot from the last lap, and the fence after a send waits until that copy is
     * gone. Writing to a group of free slots at once makes those waits overlap. The receiver reads none of it.
     */
    private void ownSlotsAhead() {
        if (sent + 2 * SLOTS_OWNED_AHEAD - consumed <= slots) {
            for (int i = SLOTS_OWNED_AHEAD; i < 2 * SLOTS_OWNED_AHEAD; i++) {
                segment.putLong(slotsOffset + ((int) (sent + i) & (slots - 1)) * Geometry.LINE + Geometry.H0, 0);
            }
        }
    }

    private int writeOutside(int slot, Cursor data, int length) {
        int piece = Math.min(
                length, Math.max(SMALLEST_PIECE, (int) Math.min(data.position() / 2, chunkBytes) & -Geometry.LINE));
        int offset = ChunkPool.NONE;
        if (mostChunks > 0 && (piece > largestInRing || length > dataBytes / 2)) {
            offset = chunksInUse < mostChunks || (catchUp() && chunksInUse < mostChunks) ? pool.take() : offset;
            if (offset == ChunkPool.NONE && chunksInUse > 0) {
                return Endpoint.REFUSED;
            }
        }
        if (offset != ChunkPool.NONE) {
            piece = Math.min(piece, chunkBytes);
            held[(int) sent & (slots - 1)] = -offset;
            chunksInUse++;
        } else {
            // Even when other receivers hold every chunk, this pair goes on.
            piece = Math.min(piece, largestInRing);
            offset = claimData(Geometry.roundToLine(piece));
            if (offset == ChunkPool.NONE) {
                return Endpoint.REFUSED;
            }
        }
        data.read(segment, offset, piece);
        segment.putInt(slot + Geometry.PAYLOAD, offset);
        return piece;
    }

    private int claimData(int bytes) {
        int gap = dataHead + bytes > dataBytes ? dataBytes - dataHead : 0;
        int needed = gap + bytes;
        if (dataInUse + needed > dataBytes && (!catchUp() || dataInUse + needed > dataBytes)) {
            return ChunkPool.NONE;
        }
        int start = dataHead + bytes > dataBytes ? 0 : dataHead;
        dataHead = start + bytes;
        dataInUse += needed;
        held[(int) sent & (slots - 1)] = needed;
        return dataOffset + start;
    }

    void returnChunks() {
        if (chunksInUse > 0) {
            catchUp();
        }
    }

    /** Frees what the receiver has reported as consumed, and returns whether that was anything. */
    private boolean catchUp() {
        long reported = segment.getLongAcquire(consumedOffset);
        if (reported == consumed) {
            return false;
        }
        for (long at = consumed; at < reported && (dataInUse | chunksInUse) != 0; at++) {
            int index = (int) at & (slots - 1);
            if (held[index] < 0) {
                pool.give(-held[index]);
                chunksInUse--;
            } else {
                dataInUse -= held[index];
            }
            held[index] = 0;
        }
        consumed = reported;
        return true;
    }
}
