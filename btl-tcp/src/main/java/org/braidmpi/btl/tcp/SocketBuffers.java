package org.braidmpi.btl.tcp;

import java.nio.ByteBuffer;
import org.braidmpi.datatype.memory.Region;
import org.jspecify.annotations.Nullable;

/**
 * The buffers of all a rank's sockets. A socket holds one only while it is in the middle of a frame, so an idle
 * connection has none; and the last one given back is the next one taken, so it is still in the cache.
 */
final class SocketBuffers {
    /** Beyond a power of two, so that such a payload fits with its own header and the next. */
    private static final int SLACK = 2 * FrameLayout.HEADER;

    private static final int SMALLEST_SHIFT = 10;
    private static final long MOST_IDLE_BYTES = 8 << 20;
    private static final int FEW = 16;

    private final @Nullable Chunk[] idle = new Chunk[Integer.SIZE];
    private long idleBytes;
    private int lent;

    /** Memory, with a view whose position and limit a socket may move. */
    static final class Chunk {
        final Region region;
        final ByteBuffer window;
        final int size;
        private final int shift;
        private @Nullable Chunk next;

        private Chunk(int shift) {
            this.shift = shift;
            size = (1 << shift) + SLACK;
            region = Region.allocate(size);
            window = region.bytes().duplicate();
        }
    }

    Chunk take(int bytes) {
        int shift = Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(bytes - SLACK, 1 << SMALLEST_SHIFT) - 1);
        lent++;
        Chunk chunk = idle[shift];
        if (chunk == null) {
            return new Chunk(shift);
        }
        idle[shift] = chunk.next;
        idleBytes -= chunk.size;
        return chunk;
    }

    void give(Chunk chunk) {
        lent--;
        // One of each size always stays, or idle large ones would make every short send allocate.
        if (idleBytes < MOST_IDLE_BYTES || idle[chunk.shift] == null) {
            chunk.next = idle[chunk.shift];
            idle[chunk.shift] = chunk;
            idleBytes += chunk.size;
        }
    }

    /** Whether so many are out that a socket should trade this one for another that just holds these bytes. */
    boolean isWasteful(Chunk chunk, int bytes) {
        return lent > FEW && chunk.shift > SMALLEST_SHIFT && bytes < chunk.size / 4;
    }
}
