package org.braidmpi.core.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.braidmpi.core.net.Handshake.Hello;
import org.braidmpi.core.net.Handshake.Verdict;
import org.braidmpi.core.settings.Settings;
import org.jspecify.annotations.Nullable;

/** A listener for other jobs, with a secret of its own. Callers that prove it wait in line. Any thread may use it. */
public final class Port implements AutoCloseable {
    private final Switchboard board;
    private final Runnable onNews;
    private final Secret secret;
    private final long id;
    private final Acceptor acceptor;
    private final Queue<PortChannel> waiting = new ConcurrentLinkedQueue<>();
    private volatile boolean closed;

    Port(
            List<HostAddress> addresses,
            Secret secret,
            Settings settings,
            Switchboard board,
            Sockets sockets,
            Runnable onNews)
            throws IOException {
        this.board = board;
        this.onNews = onNews;
        this.secret = secret;
        id = ByteBuffer.wrap(secret.nonce(0)).getLong();
        acceptor = new Acceptor(addresses, settings, board, sockets, new Door());
    }

    public String name() {
        return new PortName(id, secret, acceptor.card()).encode();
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
        board.post(() -> {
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
            return hello.lane() == Lane.PORT && hello.toJob() == id;
        }

        @Override
        public Secret secretFor(Hello hello) {
            return secret;
        }

        @Override
        public Verdict judge(Hello hello) {
            return Verdict.GO_ON;
        }

        @Override
        public void admit(Hello hello, SocketChannel socket) {
            PortChannel caller = new PortChannel(board, onNews);
            caller.attach(socket);
            waiting.removeIf(earlier -> earlier.ending() != null);
            waiting.add(caller);
            onNews.run();
        }
    }
}
