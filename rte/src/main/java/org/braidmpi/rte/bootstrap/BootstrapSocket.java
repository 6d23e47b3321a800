package org.braidmpi.rte.bootstrap;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Frames on the socket between a rank and its agent. One thread reads; any may write. */
public final class BootstrapSocket implements AutoCloseable {
    private static final long FULL_PAUSE_NS = 200_000;

    private final SocketChannel channel;
    private final @Nullable Selector readable;
    private final ByteBuffer header = ByteBuffer.allocate(BootstrapFrame.HEADER_LENGTH);

    private BootstrapSocket(SocketChannel channel, @Nullable Selector readable) {
        this.channel = channel;
        this.readable = readable;
    }

    /** For an agent, which saves the descriptors of a selector for each of its ranks. */
    public static BootstrapSocket blocking(SocketChannel channel) {
        return new BootstrapSocket(channel, null);
    }

    /** For a rank: an interrupt of the user's thread would close a channel that blocks. */
    static BootstrapSocket interruptProof(SocketChannel channel) throws IOException {
        Selector readable = Selector.open();
        channel.configureBlocking(false).register(readable, SelectionKey.OP_READ);
        return new BootstrapSocket(channel, readable);
    }

    public BootstrapFrame read() throws IOException {
        return read(BootstrapFrame.MAX_BODY);
    }

    /** Refuses a longer body before it takes any memory. */
    public BootstrapFrame read(int longestBody) throws IOException {
        fill(header.clear());
        if (header.getInt(0) > longestBody) {
            throw new IOException("a frame of " + header.getInt(0) + " bytes arrived, but the limit is " + longestBody);
        }
        BootstrapFrame frame = BootstrapFrame.ofHeader(header);
        fill(ByteBuffer.wrap(frame.body()));
        return frame;
    }

    public synchronized void write(BootstrapFrame frame) throws IOException {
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
            if (readable != null) {
                readable.close();
            }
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
            if (count == 0 && readable != null) {
                try {
                    readable.select();
                    readable.selectedKeys().clear();
                } catch (ClosedSelectorException e) {
                    throw new EOFException("the connection was closed");
                }
            }
        }
    }
}
