package org.braidmpi.core.bootstrap;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.locks.LockSupport;

/**
 * Frames on the socket between a rank and its agent. One thread reads; any may write. The channel does not block,
 * because an interrupt of the user's thread would close one that does.
 */
public final class FrameSocket implements AutoCloseable {
    private static final long FULL_PAUSE_NS = 200_000;

    private final SocketChannel channel;
    private final Selector readable;
    private final ByteBuffer header = ByteBuffer.allocate(Frame.HEADER_LENGTH);

    public FrameSocket(SocketChannel channel) throws IOException {
        this.channel = channel;
        channel.configureBlocking(false);
        readable = Selector.open();
        channel.register(readable, SelectionKey.OP_READ);
    }

    public Frame read() throws IOException {
        fill(header.clear());
        Frame frame = Frame.ofHeader(header);
        fill(ByteBuffer.wrap(frame.body()));
        return frame;
    }

    public synchronized void write(Frame frame) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(frame.encode());
        while (bytes.hasRemaining()) {
            if (channel.write(bytes) == 0) {
                LockSupport.parkNanos(FULL_PAUSE_NS);
            }
        }
    }

    /** Also ends a {@link #read} that waits. */
    @Override
    public void close() {
        try {
            readable.close();
            channel.close();
        } catch (IOException e) {
            // Nothing was buffered, so nothing is lost.
        }
    }

    private void fill(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            int count = channel.read(bytes);
            if (count < 0) {
                throw new EOFException("the connection was closed");
            }
            if (count == 0) {
                try {
                    readable.select();
                    readable.selectedKeys().clear();
                } catch (java.nio.channels.ClosedSelectorException e) {
                    throw new EOFException("the connection was closed");
                }
            }
        }
    }
}
