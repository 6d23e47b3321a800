package org.braidmpi.rte.control;

import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.braidmpi.rte.bootstrap.Secret;
import org.jspecify.annotations.Nullable;

/** Messages between the two ranks that met at a {@link JobPort}. Any thread may use it, and no method blocks. */
public final class PortChannel implements AutoCloseable {
    /** Enough to introduce a few hundred thousand processes. */
    private static final int MAX_MESSAGE = 64 << 20;

    private final ControlEventLoop loop;
    private final Runnable onNews;
    private final Wire wire = new Wire();
    private final MessageSocket messages = new MessageSocket(wire, MAX_MESSAGE);
    private final Queue<byte[]> received = new ConcurrentLinkedQueue<>();
    private volatile @Nullable String ending;
    private @Nullable OutgoingCall dial;

    /** @param onNews runs on the control plane's thread after each message and at the end */
    PortChannel(ControlEventLoop loop, Runnable onNews) {
        this.loop = loop;
        this.onNews = onNews;
    }

    void call(Sockets sockets, SocketHandshake.Hello hello, Secret secret, List<InetSocketAddress> targets) {
        loop.post(() -> {
            dial = new OutgoingCall(loop, sockets, hello, secret, wire);
            dial.start(targets);
        });
    }

    void attach(SocketChannel socket) {
        dial = null;
        messages.attach(loop, socket);
    }

    public void send(byte[] message) {
        loop.post(() -> messages.send(0, message));
    }

    /** Whether {@link #take} has a message, or never will. */
    public boolean hasNews() {
        return ending != null || !received.isEmpty();
    }

    public byte @Nullable [] take() {
        return received.poll();
    }

    /** Why nothing more will come, or null. */
    public @Nullable String ending() {
        return ending;
    }

    @Override
    public void close() {
        loop.post(() -> {
            if (dial != null) {
                dial.cancel();
                messages.end(null);
            }
            messages.sayGoodbye();
        });
    }

    private final class Wire implements MessageSocket.Reader, OutgoingCall.Owner {
        @Override
        public void onConnected(SocketChannel socket) {
            attach(socket);
        }

        @Override
        public void onFailed(String reason, OutgoingCall.Verdict verdict) {
            messages.end(reason);
        }

        @Override
        public void onMessage(int kind, byte[] message) {
            received.add(message);
            onNews.run();
        }

        @Override
        public void onEnd(@Nullable String reason) {

            ending = reason == null ? "the other end has closed it" : reason;
            onNews.run();
        }
    }
}
