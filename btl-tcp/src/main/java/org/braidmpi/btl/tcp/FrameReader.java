package org.braidmpi.btl.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.util.Objects;
import org.braidmpi.btl.tcp.SocketBuffers.Chunk;
import org.braidmpi.datatype.memory.Region;
import org.jspecify.annotations.Nullable;

/** Cuts the bytes of one socket into frames. */
final class FrameReader {
    private static final int LOOK_AHEAD = 4 << 10;

    private final ReadableByteChannel socket;
    private final SocketBuffers chunks;
    private final int usualSize;
    private @Nullable Chunk chunk;
    private int start;
    private int end;

    /** The size of the frame at {@link #start}, or of a header while that is not whole. */
    private int needed = FrameLayout.HEADER;

    FrameReader(ReadableByteChannel socket, SocketBuffers chunks, int usualPayload) {
        this.socket = socket;
        this.chunks = chunks;
        this.usualSize = FrameLayout.size(usualPayload) + FrameLayout.HEADER;
    }

    boolean hasFrame() {
        return end - start >= needed;
    }

    /** The offset of a frame of which the header is there, but not yet all; or -1. */
    int partialFrame() {
        return needed > FrameLayout.HEADER && !hasFrame() ? start : -1;
    }

    /** How much of that frame's payload is there. */
    int partialPayload() {
        return end - start - FrameLayout.HEADER;
    }

    /** Somebody else reads the rest of that frame. */
    void dropPartialFrame() {
        start = end;
        needed = FrameLayout.HEADER;
    }

    /**
     * One read, when there is no whole frame. Returns whether anything came. With {@code sparingly} it takes little
     * beyond what it knows to need, since the next frame may be one that need not pass through here.
     */
    boolean fill(boolean sparingly) throws IOException {
        Chunk into = chunk;
        int limit;
        if (into == null) {
            into = chunks.take(usualSize);
            chunk = into;
            limit = into.size;
        } else if (needed > usualSize / 8) {
            // Stop at the next header, so that a run of large frames is never moved within the buffer.
            into = withRoom(into, needed + FrameLayout.HEADER);
            limit = start + needed + FrameLayout.HEADER;
        } else {
            into = withRoom(into, usualSize / 2);
            limit = into.size;
        }
        if (sparingly) {
            limit = Math.min(limit, start + needed + LOOK_AHEAD);
        }
        int read = socket.read(into.window.limit(limit).position(end));
        if (read < 0) {
            throw new EOFException("it closed the connection");
        }
        end += read;
        measure(into);
        return read > 0;
    }

    /** Where the frames lie. */
    Region region() {
        return Objects.requireNonNull(chunk).region;
    }

    /** Steps over the whole frame and returns its offset. Its bytes stay until {@link #fill} or {@link #settle}. */
    int next() throws IOException {
        int frame = start;
        start += needed;
        measure(Objects.requireNonNull(chunk));
        return frame;
    }

    /** Gives back the memory that is not needed until more arrives. */
    void settle() {
        Chunk held = chunk;
        if (held == null) {
            return;
        }
        if (start == end) {
            chunks.give(held);
            chunk = null;
            start = 0;
            end = 0;
        } else if (chunks.isWasteful(held, Math.max(end - start, needed + FrameLayout.HEADER))) {
            moveTo(held, chunks.take(Math.max(end - start, needed + FrameLayout.HEADER)));
        }
    }

    /** The socket is closed, so a part of a frame is of no use. */
    void discard() {
        start = end;
        needed = FrameLayout.HEADER;
        settle();
    }

    private void measure(Chunk held) throws IOException {
        needed = FrameLayout.HEADER;
        if (end - start >= FrameLayout.HEADER) {
            int word = held.region.getInt(start);
            if ((word & FrameLayout.LENGTH_MASK) > FrameLayout.MAX_PAYLOAD
                    || word >>> 24 > FrameLayout.GOODBYE >>> 24) {
                throw new IOException("it sent a malformed frame, which starts with 0x" + Integer.toHexString(word));
            }
            needed = FrameLayout.size(word & FrameLayout.LENGTH_MASK);
        }
    }

    private Chunk withRoom(Chunk held, int bytes) {
        int room = Math.max(bytes, needed);
        if (start + room <= held.size) {
            return held;
        }
        return moveTo(held, room <= held.size ? held : chunks.take(room));
    }

    private Chunk moveTo(Chunk held, Chunk target) {
        held.region.copyTo(start, target.region, 0, end - start);
        if (target != held) {
            chunks.give(held);
        }
        chunk = target;
        end -= start;
        start = 0;
        return target;
    }
}
