package org.braidmpi.btl.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.braidmpi.btl.tcp.SocketBuffers.Chunk;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** Writes frames to one socket, and keeps the rest of one that the socket did not take. */
final class FrameWriter {
    /** From this size, a direct buffer goes to the kernel as it lies. */
    private static final int GATHER_BYTES = 16 << 10;

    private final SocketChannel socket;
    private final SocketBuffers chunks;
    private final DirectView view;
    private final PinnedSocket pinned;
    private @Nullable Chunk unsent;

    /** Where the last payload was packed, if it was. It stays there until any socket next takes a buffer. */
    private @Nullable Chunk packed;

    FrameWriter(SocketChannel socket, SocketBuffers chunks, DirectView view, PinnedSocket pinned) {
        this.pinned = pinned;
        this.socket = socket;
        this.chunks = chunks;
        this.view = view;
    }

    boolean isEmpty() {
        return unsent == null;
    }

    /** The writer must be empty. */
    void write(int flags, int kind, long h0, long h1, long h2, Cursor data, int length) throws IOException {
        int size = FrameLayout.size(length);
        Chunk chunk = chunks.take(size);
        if (size > FrameLayout.HEADER + length) {
            // The padding must not carry what the buffer last held for another peer.
            chunk.region.putLong(size - 8, 0);
        }
        FrameLayout.putHeader(chunk.region, 0, flags | length, kind, h0, h1, h2);
        unsent = chunk;
        packed = null;
        if (length >= GATHER_BYTES && DirectView.covers(data) && length % 8 == 0) {
            ByteBuffer header = chunk.window.limit(FrameLayout.HEADER).position(0);
            copyRest(chunk, data, length, (int) socket.write(view.after(header, data, length)));
        } else if (length >= Pinning.SHORTEST_FRAME && PinnedSocket.covers(data, length) && pinned.takes(length)) {
            copyRest(chunk, data, length, pinned.write(chunk.region, data, length));
        } else {
            data.read(chunk.region, FrameLayout.HEADER, length);
            packed = data.isContiguous() ? null : chunk;
            socket.write(chunk.window.limit(size).position(0));
        }
        unsent = null;
        keepRest(chunk);
    }

    boolean copyLastPayload(int from, Region to, int offset, int length) {
        if (packed != null) {
            packed.region.copyTo(FrameLayout.HEADER + from, to, offset, length);
        }
        return packed != null;
    }

    void discard() {
        if (unsent != null) {
            chunks.give(unsent);
            unsent = null;
        }
    }

    /** Only what the socket leaves is copied. */
    private static void copyRest(Chunk chunk, Cursor data, int length, int written) {
        int skipped = Math.max(0, written - FrameLayout.HEADER) & -Long.BYTES;
        data.seek(data.position() + skipped);
        data.read(chunk.region, FrameLayout.HEADER + skipped, length - skipped);
        chunk.window.limit(FrameLayout.HEADER + length).position(written);
    }

    /** Returns whether the socket took anything. */
    boolean flush() throws IOException {
        Chunk chunk = unsent;
        if (chunk == null || socket.write(chunk.window) == 0) {
            return false;
        }
        unsent = null;
        keepRest(chunk);
        return true;
    }

    private void keepRest(Chunk chunk) {
        if (chunk.window.hasRemaining()) {
            unsent = chunk;
        } else {
            chunks.give(chunk);
        }
    }
}
