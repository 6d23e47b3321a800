package org.braidmpi.rte.control;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.rte.bootstrap.Secret;
import org.braidmpi.rte.control.SocketHandshake.Decision;
import org.braidmpi.rte.control.SocketHandshake.Hello;
import org.jspecify.annotations.Nullable;

/** A listener for other jobs, with a secret of its own. Callers that prove it wait in line. Any thread may use it. */
public final class JobPort implements AutoCloseable {
    private final ControlEventLoop loop;
    private final Runnable onNews;
    private final Secret secret;
    private final long id;
    private final Acceptor acceptor;
    private final Queue<PortChannel> waiting = new ConcurrentLinkedQueue<>();
    private volatile boolean closed;

    JobPort(
            List<HostAddress> addresses,
            Secret secret,
            Settings settings,
            ControlEventLoop loop,
            Sockets sockets,
            Runnable onNews)
            throws IOException {
        this.loop = loop;
        this.onNews = onNews;
        this.secret = secret;
        id = ByteBuffer.wrap(secret.nonce(0)).getLong();
        acceptor = new Acceptor(addresses, settings, loop, sockets, new Door());
    }

    public String name() {
        return new PortName(id, secret, acceptor.listenAddresses()).encode();
    }

    public boolean hasCaller() {
        return !waiting.isEmpty();
    }

    /** The caller that has waited longest, or null. */
    public @Nullable PortChannel takeCaller() {
        return waiting.poll();
    }

    public boolean isClosed() {
        return closed;
    }

    /** Turns away the callers that have not been taken. */
    @Override
    public void close() {
        closed = true;
        loop.post(() -> {
            acceptor.close();
            for (PortChannel caller = takeCaller(); caller != null; caller = takeCaller()) {
                caller.close();
            }
            onNews.run();
        });
    }

    private final class Door implements Acceptor.Door {
        @Override
        public byte[] nonce() {
            return secret.nonce(0);
        }

        @Override
        public boolean isForThisProcess(Hello hello) {
            return hello.connection() == PairConnection.PORT && hello.toJob() == id;
        }

        @Override
        public Secret secretFor(Hello hello) {
            return secret;
        }

        @Override
        public Decision decide(Hello hello) {
            return Decision.GO_ON;
        }

        @Override
        public void admit(Hello hello, SocketChannel socket) {
            PortChannel caller = new PortChannel(loop, onNews);
            caller.attach(socket);
            waiting.removeIf(earlier -> earlier.ending() != null);
            waiting.add(caller);
            onNews.run();
        }
    }
}
