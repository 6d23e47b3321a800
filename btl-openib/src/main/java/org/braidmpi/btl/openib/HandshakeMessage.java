package org.braidmpi.btl.openib;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A message of the {@link Handshake}.
 *
 * @param rail the place of the connection among those of the pair, which is the same at both ends
 * @param trial whether the connection only finds out if the rail works
 * @param window how many messages the addressee may have on their way to the sender
 * @param fragmentBytes the largest payload that the sender can receive
 */
record HandshakeMessage(
        Step step,
        int rail,
        boolean trial,
        int queuePair,
        int firstPacket,
        int window,
        int fragmentBytes,
        String reason) {
    private static final int FIXED_BYTES = 3 + 4 * Integer.BYTES;

    /** The ordinal goes on the wire. */
    enum Step {
        OFFER,
        READY,
        REFUSAL
    }

    byte[] encode() {
        byte[] text = reason.getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocate(FIXED_BYTES + text.length)
                .put((byte) step.ordinal())
                .put((byte) rail)
                .put((byte) (trial ? 1 : 0))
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
                in.get() & 0xff,
                in.get() != 0,
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                new String(bytes, FIXED_BYTES, bytes.length - FIXED_BYTES, StandardCharsets.UTF_8));
    }
}
