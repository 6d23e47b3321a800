package org.braidmpi.btl.sm;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.util.concurrent.locks.LockSupport;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.rte.control.Sockets;
import org.jspecify.annotations.Nullable;

/**
 * Wakes a sleeping neighbour, since Java has no futex: one datagram to its loopback port, which is in the selector on
 * which it sleeps. That needs one descriptor a rank and no file. A ring carries no meaning, so a stranger's does no
 * harm, and one is dropped only when others are already waiting.
 */
final class Doorbell implements AutoCloseable {
    private static final int MOST_RINGS_CLEARED = 64;
    private static final long SELF_TEST_NANOS = 2_000_000_000L;

    private final DatagramChannel channel;
    private final ByteBuffer signal = ByteBuffer.allocateDirect(1);
    private final int port;

    private Doorbell(DatagramChannel channel) throws IOException {
        this.channel = channel;
        channel.bind(addressOf(0)).configureBlocking(false);
        port = ((InetSocketAddress) channel.getLocalAddress()).getPort();
    }

    static Doorbell open(BtlContext context) throws Unavailable {
        DatagramChannel channel = null;
        try {
            channel = DatagramChannel.open();
            Doorbell bell = new Doorbell(channel);
            bell.selfTest();
            context.wakeOn(channel, SelectionKey.OP_READ);
            return bell;
        } catch (IOException e) {
            close(channel);
            throw new Unavailable(
                    "it wakes ranks by UDP over the loopback interface, which does not work here (" + e + ")", e);
        }
    }

    static InetSocketAddress addressOf(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    /** A firewall that dropped the rings would otherwise show only as a very slow job. */
    private void selfTest() throws IOException {
        channel.send(signal.clear(), addressOf(port));
        long start = System.nanoTime();
        while (channel.receive(signal.clear()) == null) {
            if (System.nanoTime() - start > SELF_TEST_NANOS) {
                throw new IOException("a datagram did not arrive");
            }
            LockSupport.parkNanos(100_000);
        }
    }

    int port() {
        return port;
    }

    void ring(InetSocketAddress neighbour) {
        try {
            channel.send(signal.clear(), neighbour);
        } catch (IOException e) {
            throw new JobFailed("cannot wake a neighbour at " + neighbour + ": " + e, true);
        }
    }

    void clear() {
        try {
            int cleared = 0;
            while (cleared < MOST_RINGS_CLEARED && channel.receive(signal.clear()) != null) {
                cleared++;
            }
        } catch (IOException e) {
            throw new JobFailed("cannot read the shared-memory doorbell: " + e);
        }
    }

    @Override
    public void close() {
        close(channel);
    }

    private static void close(@Nullable DatagramChannel channel) {
        Sockets.discard(channel);
    }
}
