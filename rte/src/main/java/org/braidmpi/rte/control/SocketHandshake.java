package org.braidmpi.rte.control;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.braidmpi.rte.bootstrap.Secret;

/**
 * The four messages that open every connection. Each has a fixed size, so a stranger cannot make a rank allocate.
 *
 * <pre>
 * hello      caller   magic 8, version 4, connection 4, generation 4, from job 8, from rank 4, to job 8, to rank 4,
 *                     nonce 16
 * challenge  callee   magic 8, version 4, decision 4, nonce 16
 * proof      caller   signature 16 of hello and challenge
 * welcome    callee   decision 4, signature 16 of hello, challenge and decision
 * </pre>
 *
 * Every later version must keep the first twelve bytes of hello and challenge, so that it can be refused by name.
 */
final class SocketHandshake {
    /** Covers all that ranks say to each other, in every layer. */
    static final int VERSION = 2;

    static final long MAGIC = 0x4272_6169_644d_5049L;
    static final int PREAMBLE_BYTES = 12;
    static final int HELLO_BYTES = 60;
    static final int CHALLENGE_BYTES = 32;
    static final int PROOF_BYTES = Secret.SIGNATURE_BYTES;
    static final int WELCOME_BYTES = 4 + Secret.SIGNATURE_BYTES;

    static final char CALLER = 'C';
    static final char CALLEE = 'W';

    private SocketHandshake() {}

    /** The ordinal goes on the wire. */
    enum Decision {
        GO_ON("accepted"),
        CROSSED("it is calling this rank"),
        WRONG_PROCESS("another process listens there"),
        WRONG_SECRET("it has another secret"),
        NOT_OFFERED("it does not take such a connection");

        final String reason;

        Decision(String reason) {
            this.reason = reason;
        }

        static Decision of(int ordinal) {
            return ordinal >= 0 && ordinal < values().length ? values()[ordinal] : NOT_OFFERED;
        }
    }

    /** Who calls whom, and for what. The generation tells a connection from the earlier ones that it replaces. */
    record Hello(int connection, int generation, long fromJob, int fromRank, long toJob, int toRank) {
        byte[] encode(byte[] nonce) {
            ByteBuffer out = ByteBuffer.allocate(HELLO_BYTES);
            out.putLong(MAGIC).putInt(VERSION).putInt(connection).putInt(generation);
            out.putLong(fromJob).putInt(fromRank).putLong(toJob).putInt(toRank);
            return out.put(nonce).array();
        }

        static Hello decode(byte[] bytes) {
            ByteBuffer in = ByteBuffer.wrap(bytes).position(PREAMBLE_BYTES);
            return new Hello(in.getInt(), in.getInt(), in.getLong(), in.getInt(), in.getLong(), in.getInt());
        }
    }

    static byte[] challenge(Decision decision, byte[] nonce) {
        ByteBuffer out = ByteBuffer.allocate(CHALLENGE_BYTES);
        return out.putLong(MAGIC)
                .putInt(VERSION)
                .putInt(decision.ordinal())
                .put(nonce)
                .array();
    }

    /** What both ends sign. */
    static byte[] transcript(byte[] hello, byte[] challenge, Decision decision) {
        ByteBuffer all = ByteBuffer.allocate(HELLO_BYTES + CHALLENGE_BYTES + 4);
        return all.put(hello).put(challenge).putInt(decision.ordinal()).array();
    }

    /** A new connection's buffer always has room for a message of the handshake. */
    static void write(SocketChannel socket, byte[] message) throws IOException {
        if (socket.write(ByteBuffer.wrap(message)) < message.length) {
            throw new IOException("the socket did not take the handshake");
        }
    }

    /** Reads no further than the message, because what follows is for the socket's next owner. */
    static void read(SocketChannel socket, ByteBuffer message) throws IOException {
        if (socket.read(message) < 0) {
            throw new IOException("it closed the connection");
        }
    }
}
