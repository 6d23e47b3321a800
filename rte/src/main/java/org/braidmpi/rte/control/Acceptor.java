package org.braidmpi.rte.control;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.rte.bootstrap.Secret;
import org.braidmpi.rte.control.SocketHandshake.Decision;
import org.braidmpi.rte.control.SocketHandshake.Hello;
import org.jspecify.annotations.Nullable;

/** A listening socket. Callers that have not proved a secret get a bounded time and a bounded number of places. */
final class Acceptor implements Runnable, ControlEventLoop.Party, ControlEventLoop.Timed {
    static final int MAX_STRANGERS = 128;

    private static final int BACKLOG = 4096;
    private static final int ACCEPTS_PER_TURN = 16;

    /** Decides who may come in. */
    interface Door {
        byte[] nonce();

        boolean isForThisProcess(Hello hello);

        /** The secret that this caller must prove, or null if it has no business here. */
        @Nullable
        Secret secretFor(Hello hello);

        /** The caller has proved the secret. */
        Decision decide(Hello hello);

        /** Follows at once when the decision was to go on and the caller has been told. */
        void admit(Hello hello, SocketChannel socket);
    }

    private final ServerSocketChannel server;
    private final ListenAddresses listenAddresses;
    private final ControlEventLoop loop;
    private final Sockets sockets;
    private final Door door;
    private final Set<Caller> strangers = new LinkedHashSet<>();
    private @Nullable SelectionKey key;
    private long pausedUntil;

    /** Listens on loopback alone, unless there are addresses for other machines. Any thread may call it. */
    Acceptor(List<HostAddress> addresses, Settings settings, ControlEventLoop loop, Sockets sockets, Door door)
            throws IOException {
        this.loop = loop;
        this.sockets = sockets;
        this.door = door;
        InetAddress loopback = InetAddress.getLoopbackAddress();
        boolean wide = false;
        for (HostAddress address : addresses) {
            wide |= !address.address().isLoopbackAddress();
        }
        server = !wide && loopback instanceof Inet4Address
                ? ServerSocketChannel.open(StandardProtocolFamily.INET)
                : ServerSocketChannel.open();
        try {
            sockets.sizeReceiveBuffer(server);
            server.configureBlocking(false);
            bind(wide ? null : loopback, settings);
            listenAddresses =
                    new ListenAddresses(((InetSocketAddress) server.getLocalAddress()).getPort(), loopback, addresses);
        } catch (IOException | RuntimeException e) {
            Sockets.discard(server);
            throw e;
        }
        loop.post(this);
    }

    ListenAddresses listenAddresses() {
        return listenAddresses;
    }

    void close() {
        loop.stopTicking(this);
        Sockets.discard(server);
        while (!strangers.isEmpty()) {
            strangers.iterator().next().drop();
        }
    }

    private void bind(@Nullable InetAddress address, Settings settings) throws IOException {
        int first = settings.get(NetSettings.PORT_MIN);
        if (first == 0 && settings.isGiven(NetSettings.PORT_RANGE)) {
            first = 1024;
        }
        int last = first == 0 ? 0 : Math.min(65_535, first + settings.get(NetSettings.PORT_RANGE) - 1);
        for (int port = first; ; port++) {
            try {
                server.bind(new InetSocketAddress(address, port), BACKLOG);
                return;
            } catch (BindException e) {
                if (port == last) {
                    throw first == 0 ? e : noPort(first, last, e);
                }
            }
        }
    }

    private static IOException noPort(int first, int last, BindException cause) {
        return new IOException(
                "no port from " + first + " to " + last + " is free (" + Sockets.reason(cause) + "); raise "
                        + NetSettings.PORT_RANGE.name(),
                cause);
    }

    @Override
    public void run() {
        try {
            key = loop.register(server, SelectionKey.OP_ACCEPT, this);
        } catch (ClosedChannelException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void onReady() {
        loop.startTicking(this);
        try {
            for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
                SocketChannel socket = server.accept();
                if (socket == null) {
                    return;
                }
                if (strangers.size() == MAX_STRANGERS) {
                    strangers.iterator().next().drop();
                }
                new Caller(socket).start();
            }
        } catch (IOException e) {
            // Out of descriptors. The caller stays in the backlog, and would be reported again without pause.
            Objects.requireNonNull(key).interestOps(0);
            pausedUntil = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(50);
            if (!strangers.isEmpty()) {
                strangers.iterator().next().drop();
            }
        }
    }

    @Override
    public void onTick(long now) {
        SelectionKey accepting = Objects.requireNonNull(key);
        if (accepting.interestOps() == 0 && now - pausedUntil > 0) {
            accepting.interestOps(SelectionKey.OP_ACCEPT);
        }
        while (!strangers.isEmpty() && now - strangers.iterator().next().deadline > 0) {
            strangers.iterator().next().drop();
        }
        if (strangers.isEmpty() && accepting.interestOps() != 0) {
            loop.stopTicking(this);
        }
    }

    /** The called end of one handshake. */
    private final class Caller implements ControlEventLoop.Party {
        private final SocketChannel socket;
        private final long deadline = System.nanoTime() + 2 * sockets.attemptNanos();
        private final ByteBuffer hello = ByteBuffer.allocate(SocketHandshake.HELLO_BYTES);
        private final ByteBuffer proof = ByteBuffer.allocate(SocketHandshake.PROOF_BYTES);
        private byte @Nullable [] challenge;

        Caller(SocketChannel socket) {
            this.socket = socket;
        }

        void start() {
            try {
                InetAddress called = ((InetSocketAddress) socket.getLocalAddress()).getAddress();
                if (!called.isLoopbackAddress() && !listenAddresses.has(called)) {
                    drop();
                    return;
                }
                sockets.configure(socket, called);
                loop.register(socket, SelectionKey.OP_READ, this);
                strangers.add(this);
            } catch (IOException e) {
                drop();
            }
        }

        @Override
        public void onReady() {
            try {
                if (challenge == null) {
                    readHello();
                } else {
                    readProof(challenge);
                }
            } catch (IOException e) {
                drop();
            }
        }

        private void readHello() throws IOException {
            SocketHandshake.read(socket, hello);
            if (hello.position() < SocketHandshake.PREAMBLE_BYTES) {
                return;
            }
            if (hello.getLong(0) != SocketHandshake.MAGIC) {
                drop();
            } else if (hello.getInt(8) != SocketHandshake.VERSION) {
                answer(Decision.NOT_OFFERED);
            } else if (!hello.hasRemaining()) {
                answer(door.isForThisProcess(Hello.decode(hello.array())) ? Decision.GO_ON : Decision.WRONG_PROCESS);
            }
        }

        private void answer(Decision decision) throws IOException {
            challenge = SocketHandshake.challenge(decision, door.nonce());
            SocketHandshake.write(socket, challenge);
            if (decision != Decision.GO_ON) {
                drop();
            }
        }

        private void readProof(byte[] sent) throws IOException {
            SocketHandshake.read(socket, proof);
            if (proof.hasRemaining()) {
                return;
            }
            Hello call = Hello.decode(hello.array());
            Secret secret = door.secretFor(call);
            byte[] proved = SocketHandshake.transcript(hello.array(), sent, Decision.GO_ON);
            ByteBuffer welcome = ByteBuffer.allocate(SocketHandshake.WELCOME_BYTES);
            Decision decision = secret == null ? Decision.NOT_OFFERED : Decision.WRONG_SECRET;
            // Nothing is signed for a caller that has not proved itself.
            if (secret != null && secret.verifies(SocketHandshake.CALLER, proved, proof.array())) {
                decision = door.decide(call);
                welcome.put(
                        4,
                        secret.sign(SocketHandshake.CALLEE, SocketHandshake.transcript(hello.array(), sent, decision)));
            }
            SocketHandshake.write(socket, welcome.putInt(0, decision.ordinal()).array());
            if (decision == Decision.GO_ON) {
                strangers.remove(this);
                door.admit(call, socket);
            } else {
                drop();
            }
        }

        void drop() {
            strangers.remove(this);
            Sockets.discard(socket);
        }
    }
}
