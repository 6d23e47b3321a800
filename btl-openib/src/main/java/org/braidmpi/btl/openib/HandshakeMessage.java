package org.braidmpi.btl.openib;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A message of the {@link Handshake}.
 *
 * @param port the place of the addressee's port in its own list
 * @param window how many messages the addressee may have on their way to the sender
 * @param fragmentBytes the largest payload that the sender can receive
 */
record HandshakeMessage(
        Step step, int port, int queuePair, int firstPacket, int window, int fragmentBytes, String reason) {
    private static final int FIXED_BYTES = 2 + 4 * Integer.BYTES;

    /** The ordinal goes on the wire. */
    enum Step {
        OFFER,
        READY,
        REFUSAL
    }

    static HandshakeMessage ready(int port) {
        return new HandshakeMessage(Step.READY, port, 0, 0, 0, 0, "");
    }

    static HandshakeMessage refusal(int port, String reason) {
        return new HandshakeMessage(Step.REFUSAL, port, 0, 0, 0, 0, reason);
    }

    byte[] encode() {
        byte[] text = reason.getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocate(FIXED_BYTES + text.length)
                .put((byte) step.ordinal())
                .put((byte) port)
                .putInt(queuePair)
                .putInt(firstPacket)
                .putInt(window)
                .putInt(fragmentBytes)
                .put(text)
                .array();
    }

    /** Null if the bytes are no greeting. */
    static @Nullable HandshakeMessage decode(byte[] bytes) {
        if (bytes.length < FIXED_BYTES || bytes[0] < 0 || bytes[0] >= Step.values().length) {
            return null;
        }
        ByteBuffer in = ByteBuffer.wrap(bytes);
        return new HandshakeMessage(
                Step.values()[in.get()],
                in.get(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                new String(bytes, FIXED_BYTES, bytes.length - FIXED_BYTES, StandardCharsets.UTF_8));
    }
}
