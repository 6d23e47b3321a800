package org.braidmpi.btl.tcp;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** One socket, as {@link SocketCalls} reach it. Only the rank closes the channel, so its descriptor stays its own. */
final class PinnedSocket {
    private final SocketChannel channel;
    private final Pinning pinning;
    private final byte[] header = new byte[FrameLayout.HEADER];
    private @Nullable SocketCalls calls;
    private int descriptor = SocketCalls.NONE;

    PinnedSocket(SocketChannel channel, Pinning pinning) {
        this.channel = channel;
        this.pinning = pinning;
    }

    /** Whether the cursor's next bytes are a run that the calls can reach. Nothing else checks the array's bounds. */
    static boolean covers(Cursor data, int length) {
        int kind = data.kind();
        if (!data.isContiguous() || !Storage.isArray(kind) || kind == Storage.BOOLEANS) {
            return false;
        }
        long start = data.origin() + data.position();
        long capacity = (long) Storage.capacity(kind, data.storage()) << Storage.shift(kind);
        return start >= 0 && start + length <= Math.min(capacity, Integer.MAX_VALUE);
    }

    /** Whether a frame with this much payload is worth moving in place, and can be. Ask once for each frame. */
    boolean takes(int length) throws IOException {
        if (length < Pinning.SHORTEST_FRAME || length % Long.BYTES != 0) {
            return false;
        }
        if (calls == null) {
            calls = pinning.onLongFrame(length);
            descriptor = calls == null ? SocketCalls.NONE : calls.descriptorOf(channel);
        }
        return isReady();
    }

    boolean isReady() {
        return descriptor != SocketCalls.NONE;
    }

    /** Writes the header that lies at the start of the region, and the cursor's next bytes. Returns how much left. */
    int write(Region start, Cursor data, int length) {
        SocketCalls ready = Objects.requireNonNull(calls);
        start.bytes().get(0, header);
        int written = ready.send(descriptor, header, 0, header.length, true);
        return written < header.length
                ? written
                : written + ready.send(descriptor, data.storage(), data.origin() + data.position(), length, false);
    }

    /** Reads to the cursor's position, and does not move it. */
    int read(Cursor place, int length) throws IOException {
        return Objects.requireNonNull(calls)
                .receive(descriptor, place.storage(), place.origin() + place.position(), length);
    }
}
