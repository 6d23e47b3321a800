package org.braidmpi.btl.sm;

import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;

/** The sending end of a ring. It reads the receiver's position only when it seems to be out of room. */
public final class RingWriter {
    /** A long message starts in pieces this small, so that the receiver copies out while the sender copies in. */
    private static final int SMALLEST_PIECE = 16 << 10;

    private static final int SLOTS_OWNED_AHEAD = 8;
    private static final int MOST_DATA_OWNED_AHEAD = 4 << 10;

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

    /** The slot that holds the latest chunk, and how much of that is filled. */
    private long chunkSlot = -1;

    private int chunkFilled;

    public RingWriter(Region segment, RingLayout geometry, int ring, ChunkPool pool) {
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
        int slot = slotsOffset + ((int) sent & (slots - 1)) * RingLayout.LINE;
        int taken = length;
        if (length <= RingLayout.INLINE_BYTES) {
            data.read(segment, slot + RingLayout.PAYLOAD, length);
        } else {
            taken = writeOutside(slot, data, length);
            if (taken == Endpoint.REFUSED) {
                return taken;
            }
        }
        segment.putLong(slot + RingLayout.H0, h0);
        segment.putLong(slot + RingLayout.H1, h1);
        segment.putLong(slot + RingLayout.H2, h2);
        segment.putLongRelease(
                slot, RingLayout.control(kind, taken, (int) ((sent >>> slotShift) + 1) & RingLayout.LAP_MASK));
        if (length > RingLayout.INLINE_BYTES && length <= MOST_DATA_OWNED_AHEAD) {
            ownDataAhead(RingLayout.roundToLine(length));
        }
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
                segment.putLong(slotsOffset + ((int) (sent + i) & (slots - 1)) * RingLayout.LINE + RingLayout.H0, 0);
            }
        }
    }

    /** As {@link #ownSlotsAhead}, for the room that another such message would take, while this one travels. */
    private void ownDataAhead(int bytes) {
        if (Math.max(dataHead, dataInUse) + bytes <= dataBytes) {
            for (int at = 0; at < bytes; at += RingLayout.LINE) {
                segment.putLong(dataOffset + dataHead + at, 0);
            }
        }
    }

    private int writeOutside(int slot, Cursor data, int length) {
        // Scattered data is slow enough to pack that a larger piece would save nothing, and leave the receiver idle.
        long grown = data.isContiguous() ? Math.min(data.position() / 2, chunkBytes) : 0;
        int piece = Math.min(length, Math.max(SMALLEST_PIECE, (int) grown & -RingLayout.LINE));
        int offset = ChunkPool.NONE;
        boolean needsChunk = piece > largestInRing || length > dataBytes / 2;
        // A chunk comes round so rarely that it has left the receiver's own cache, which makes writing it much cheaper.
        if (mostChunks > 0 && (needsChunk || length > MOST_DATA_OWNED_AHEAD)) {
            int room = chunkSlot < consumed ? 0 : chunkBytes - chunkFilled;
            boolean shares = room >= Math.min(piece, SMALLEST_PIECE);
            piece = Math.min(piece, shares ? room : chunkBytes);
            offset = claimInChunk(RingLayout.roundToLine(piece), shares);
            if (offset == ChunkPool.NONE && chunksInUse > 0 && needsChunk) {
                return Endpoint.REFUSED;
            }
        }
        if (offset == ChunkPool.NONE) {
            // Even when other receivers hold every chunk, this pair goes on.
            piece = Math.min(piece, largestInRing);
            offset = claimData(RingLayout.roundToLine(piece));
            if (offset == ChunkPool.NONE) {
                return Endpoint.REFUSED;
            }
        }
        data.read(segment, offset, piece);
        segment.putLong(slot + RingLayout.PAYLOAD, offset);
        return piece;
    }

    /** Pieces that share a chunk lie close, so none of the pool goes unused. The last of them holds the chunk. */
    private int claimInChunk(int bytes, boolean shares) {
        int chunk;
        if (shares) {
            int holder = (int) chunkSlot & (slots - 1);
            chunk = -held[holder];
            held[holder] = 0;
        } else {
            boolean mayTake = chunksInUse < mostChunks || (catchUp() && chunksInUse < mostChunks);
            chunk = mayTake ? pool.take() : ChunkPool.NONE;
            if (chunk == ChunkPool.NONE) {
                return chunk;
            }
            chunksInUse++;
            chunkFilled = 0;
        }
        held[(int) sent & (slots - 1)] = -chunk;
        chunkSlot = sent;
        chunkFilled += bytes;
        return chunk + chunkFilled - bytes;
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

    /** The receiver is dead, so this end reports in its place that all is consumed. */
    public void dropUnread() {
        segment.putLongRelease(consumedOffset, sent);
        catchUp();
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
