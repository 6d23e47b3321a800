package org.braidmpi.bench.floor;

import java.io.EOFException;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.channels.SocketChannel;

/** A polled socket on loopback. Java's sockets take no arrays, so each piece passes through a direct buffer. */
final class BareSocket implements BareLink {
    /** It fills four of loopback's largest packets, and starts no fifth. */
    private static final int PIECE_DOUBLES = (254 << 10) / Double.BYTES;

    private final SocketChannel socket;
    private final ByteBuffer stage = ByteBuffer.allocateDirect(PIECE_DOUBLES * Double.BYTES);
    private final DoubleBuffer doubles = stage.order(ByteOrder.nativeOrder()).asDoubleBuffer();

    BareSocket(SocketChannel socket) throws IOException {
        this.socket = socket;
        socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
    }

    @Override
    public void send(double[] data) throws IOException {
        for (int at = 0; at < data.length; at += PIECE_DOUBLES) {
            int count = Math.min(data.length - at, PIECE_DOUBLES);
            doubles.put(0, data, at, count);
            for (stage.clear().limit(count * Double.BYTES); stage.hasRemaining(); ) {
                socket.write(stage);
            }
        }
    }

    @Override
    public void receive(double[] data) throws IOException {
        for (int at = 0; at < data.length; at += PIECE_DOUBLES) {
            int count = Math.min(data.length - at, PIECE_DOUBLES);
            for (stage.clear().limit(count * Double.BYTES); stage.hasRemaining(); ) {
                if (socket.read(stage) < 0) {
                    throw new EOFException("the other rank closed the socket");
                }
            }
            doubles.get(0, data, at, count);
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
