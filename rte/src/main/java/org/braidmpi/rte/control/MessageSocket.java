package org.braidmpi.rte.control;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Whole messages on an authenticated socket: a length of 4 bytes, a kind of 4, and the content. */
final class MessageSocket implements ControlEventLoop.Party {
    private static final int HEADER_BYTES = 8;
    private static final int GOODBYE = -1;
    private static final int MESSAGES_PER_TURN = 64;

    interface Reader {
        void onMessage(int kind, byte[] message);

        /** The socket is closed. The reason is null if the other end said goodbye. */
        void onEnd(@Nullable String reason);
    }

    private final Reader reader;
    private final int maxMessage;
    private final Queue<ByteBuffer> unsent = new ArrayDeque<>();
    private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    private @Nullable ByteBuffer body;
    private @Nullable SelectionKey key;
    private boolean leaving;
    private boolean ended;

    /** Messages wait until there is a socket. */
    MessageSocket(Reader reader, int maxMessage) {
        this.reader = reader;
        this.maxMessage = maxMessage;
    }

    void attach(ControlEventLoop loop, SocketChannel socket) {
        try {
            key = loop.register(socket, SelectionKey.OP_READ, this);
            flush();
        } catch (IOException e) {
            end(Sockets.reason(e));
        }
    }

    void send(int kind, byte[] message) {
        if (!ended && !leaving) {
            ByteBuffer frame = ByteBuffer.allocate(HEADER_BYTES + message.length);
            unsent.add(frame.putInt(message.length).putInt(kind).put(message).flip());
            flush();
        }
    }

    /** Returns whether everything has been written. */
    boolean sayGoodbye() {
        if (key != null) {
            send(GOODBYE, new byte[0]);
            leaving = true;
        }
        return unsent.isEmpty();
    }

    @Override
    public void onReady() {
        try {
            SocketChannel socket = (SocketChannel) Objects.requireNonNull(key).channel();
            int turns = 0;
            while (!ended && turns < MESSAGES_PER_TURN && readMessage(socket)) {
                turns++;
            }
            flush();
        } catch (IOException e) {
            end(Sockets.reason(e));
        }
    }

    private boolean readMessage(SocketChannel socket) throws IOException {
        if (body == null) {
            SocketHandshake.read(socket, header);
            if (header.hasRemaining()) {
                return false;
            }
            int length = header.getInt(0);
            if (length < 0 || length > maxMessage) {
                throw new IOException("it sent a message of " + length + " bytes");
            }
            body = ByteBuffer.allocate(length);
        }
        SocketHandshake.read(socket, body);
        if (body.hasRemaining()) {
            return false;
        }
        byte[] message = body.array();
        int kind = header.getInt(4);
        body = null;
        header.clear();
        if (kind == GOODBYE) {
            end(null);
        } else {
            reader.onMessage(kind, message);
        }
        return true;
    }

    private void flush() {
        if (key == null || ended) {
            return;
        }
        try {
            for (ByteBuffer frame = unsent.peek(); frame != null; frame = unsent.peek()) {
                ((SocketChannel) key.channel()).write(frame);
                if (frame.hasRemaining()) {
                    break;
                }
                unsent.remove();
            }
        } catch (IOException e) {
            // Reading will tell whether the peer said goodbye first.
            unsent.clear();
        }
        key.interestOps(SelectionKey.OP_READ | (unsent.isEmpty() ? 0 : SelectionKey.OP_WRITE));
    }

    void end(@Nullable String reason) {
        if (!ended) {
            discard();
            reader.onEnd(leaving ? null : reason);
        }
    }

    /** Closes the socket, and tells nobody. */
    void discard() {
        ended = true;
        unsent.clear();
        if (key != null) {
            Sockets.discard(key.channel());
        }
    }
}
