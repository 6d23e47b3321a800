package org.braidmpi.launcher.agent;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.braidmpi.rte.control.Sockets;
import org.jspecify.annotations.Nullable;

/**
 * The frames that one end has sent and the other has not yet counted, and the count of those that have come. On the
 * wire a frame is followed by its number and that count, 8 bytes each.
 */
final class NumberedFrames {
    private static final BootstrapFrame HEARTBEAT = BootstrapFrame.of(Kind.HEARTBEAT, 0, 0);
    private static final long NO_NUMBER = -1;

    private final Map<Long, BootstrapFrame> kept = new HashMap<>();
    private long first;
    private long end;
    private long received;

    long first() {
        return first;
    }

    long end() {
        return end;
    }

    /** Returns its number. */
    long add(BootstrapFrame frame) {
        kept.put(end, frame);
        return end++;
    }

    byte[] encode(long number) {
        return encode(Objects.requireNonNull(kept.get(number)), number);
    }

    byte[] heartbeat() {
        return encode(HEARTBEAT, NO_NUMBER);
    }

    private byte[] encode(BootstrapFrame frame, long number) {
        byte[] bytes = frame.encode();
        return ByteBuffer.allocate(bytes.length + 2 * Long.BYTES)
                .put(bytes)
                .putLong(number)
                .putLong(received)
                .array();
    }

    /** The frame, unless it is a heartbeat or has come before. */
    @Nullable
    BootstrapFrame take(byte[] message) throws IOException {
        try {
            ByteBuffer bytes = ByteBuffer.wrap(message);
            BootstrapFrame frame = BootstrapFrame.ofHeader(bytes);
            bytes.position(BootstrapFrame.HEADER_LENGTH).get(frame.body());
            if (frame.kind() == Kind.HELLO && frame.number() != BootstrapFrame.VERSION) {
                // To be refused by name, whatever follows it.
                return frame;
            }
            boolean isNext = bytes.getLong() == received;
            for (long counted = Math.min(bytes.getLong(), end); first < counted; first++) {
                kept.remove(first);
            }
            received += isNext ? 1 : 0;
            return isNext ? frame : null;
        } catch (IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException e) {
            throw damaged(e);
        }
    }

    static IOException damaged(RuntimeException cause) {
        return new IOException("it sent a damaged message (" + Sockets.reason(cause) + ")", cause);
    }
}
