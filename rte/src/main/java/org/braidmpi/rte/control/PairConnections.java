package org.braidmpi.rte.control;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.bootstrap.Secret;
import org.braidmpi.rte.control.ControlPlane.Service;
import org.braidmpi.rte.control.SocketHandshake.Decision;
import org.braidmpi.rte.control.SocketHandshake.Hello;
import org.jspecify.annotations.Nullable;

/** All the connections of a rank, and who may make one. It belongs to the control plane's thread. */
final class PairConnections implements Acceptor.Door, ControlEventLoop.Closing {
    /** What the rank that owns the connections has set up. */
    interface Owner {
        RailPlan plan(int peer) throws Unavailable;

        ControlPlane.@Nullable Handler handler(Service service);

        TransportSockets.@Nullable Handler linkHandler();
    }

    private final ControlEventLoop loop;
    private final Sockets sockets;
    private final Peers peers;
    private final Owner owner;
    private final Map<Integer, Control> controls = new HashMap<>();
    private final Map<Long, Rail> rails = new HashMap<>();
    private final Map<InetAddress, Watch> watches = new HashMap<>();

    PairConnections(ControlEventLoop loop, Sockets sockets, Peers peers, Owner owner) {
        this.loop = loop;
        this.sockets = sockets;
        this.peers = peers;
        this.owner = owner;
    }

    void send(int peer, Service service, byte[] message) {
        Control control = control(peer);
        if (peer == peers.self()) {
            control.onMessage(service.ordinal(), message);
        } else if (control.failure != null) {
            control.tell(service, control.failure);
        } else {
            control.messages.send(service.ordinal(), message);
            call(peer, PairConnection.CONTROL, control);
        }
    }

    void forget(int peer) {
        controls.remove(peer);
        for (int number = 0; number < TransportSockets.MAX_RAILS; number++) {
            rails.remove((long) peer * TransportSockets.MAX_RAILS + number);
        }
    }

    void connect(int peer, int rail) {
        call(peer, rail, connection(peer, rail));
    }

    private void call(int peer, int number, PairConnection connection) {
        if (connection.idle()) {
            try {
                connection.call(dial(peer, number, connection), owner.plan(peer).of(number));
            } catch (Unavailable e) {
                connection.onFailed(e.reason());
            } catch (MpiError e) {
                connection.onFailed(e.getMessage());
            }
        }
    }

    private OutgoingCall dial(int peer, int connection, OutgoingCall.Owner caller) {
        Hello hello = new Hello(connection, peers.layout().jobId(), peers.self(), peers.job(peer), peers.rank(peer));
        return new OutgoingCall(loop, sockets, hello, peers.secretToCall(peer), caller);
    }

    @Override
    public byte[] nonce() {
        return peers.secretToCall(peers.self()).nonce(peers.self());
    }

    @Override
    public boolean isForThisProcess(Hello hello) {
        return hello.toJob() == peers.layout().jobId() && hello.toRank() == peers.self();
    }

    @Override
    public @Nullable Secret secretFor(Hello hello) {
        int peer = caller(hello);
        return peer < 0 ? null : peers.secretToAnswer(peer);
    }

    @Override
    public Decision decide(Hello hello) {
        int number = hello.connection();
        if (number == PairConnection.WATCH) {
            return Decision.GO_ON;
        }
        if (number != PairConnection.CONTROL
                && (number < 0 || number >= TransportSockets.MAX_RAILS || owner.linkHandler() == null)) {
            return Decision.NOT_OFFERED;
        }
        int peer = caller(hello);
        return connection(peer, number).decide(peers.precedes(peer));
    }

    @Override
    public void admit(Hello hello, SocketChannel socket) {
        int peer = caller(hello);
        (hello.connection() == PairConnection.WATCH
                        ? new Watch(peer, remoteOf(socket))
                        : connection(peer, hello.connection()))
                .admit(socket);
    }

    @Override
    public boolean sayGoodbye() {
        boolean done = true;
        for (Control control : controls.values()) {
            done &= control.messages.sayGoodbye();
        }
        return done;
    }

    private int caller(Hello hello) {
        return peers.find(hello.fromJob(), hello.fromRank());
    }

    private Control control(int peer) {
        Control control = controls.get(peer);
        if (control == null) {
            control = new Control(peer);
            controls.put(peer, control);
        }
        return control;
    }

    private PairConnection connection(int peer, int number) {
        if (number == PairConnection.CONTROL) {
            return control(peer);
        }
        long key = (long) peer * TransportSockets.MAX_RAILS + number;
        Rail rail = rails.get(key);
        if (rail == null) {
            rail = new Rail(peer, number);
            rails.put(key, rail);
        }
        return rail;
    }

    private static InetSocketAddress remoteOf(SocketChannel socket) {
        return (InetSocketAddress) socket.socket().getRemoteSocketAddress();
    }

    private TransportSockets.Handler linkHandler() {
        return Objects.requireNonNull(owner.linkHandler());
    }

    /** Carries the control plane's own messages. */
    private final class Control extends PairConnection implements MessageSocket.Reader {
        private final int peer;
        private final MessageSocket messages = new MessageSocket(this, ControlPlane.MAX_MESSAGE);
        private @Nullable String failure;

        Control(int peer) {
            this.peer = peer;
        }

        @Override
        void use(SocketChannel socket, boolean called) {
            messages.attach(loop, socket);
        }

        @Override
        void report(String reason) {
            messages.end(reason);
        }

        @Override
        public void onMessage(int kind, byte[] message) {
            Service[] services = Service.values();
            ControlPlane.Handler handler = kind >= 0 && kind < services.length ? owner.handler(services[kind]) : null;
            if (handler != null) {
                handler.onMessage(peer, message);
            }
        }

        @Override
        public void onEnd(@Nullable String reason) {
            if (reason != null) {
                failure = reason;
                for (Service service : Service.values()) {
                    tell(service, reason);
                }
            }
        }

        void tell(Service service, String reason) {
            ControlPlane.Handler handler = owner.handler(service);
            if (handler != null) {
                handler.onUnreachable(peer, reason);
            }
        }
    }

    /** Goes to the transport once it is connected. */
    private final class Rail extends PairConnection {
        private final int peer;
        private final int number;

        Rail(int peer, int number) {
            this.peer = peer;
            this.number = number;
        }

        @Override
        void use(SocketChannel socket, boolean called) {
            InetSocketAddress remote = remoteOf(socket);
            loop.release(socket);
            linkHandler().onLinked(peer, number, socket);
            if (called && !remote.getAddress().isLoopbackAddress() && !watches.containsKey(remote.getAddress())) {
                Watch watch = new Watch(peer, remote);
                watches.put(remote.getAddress(), watch);
                watch.call(dial(peer, WATCH, watch), List.of(remote));
            }
        }

        @Override
        void report(String reason) {
            linkHandler().onLinkFailed(peer, number, reason);
        }
    }

    /**
     * A connection that carries nothing, beside the rails to one address. The kernel probes only idle connections, and
     * takes a quarter of an hour to give up on one with data in flight; so this is what notices a cut network.
     */
    private final class Watch extends PairConnection implements ControlEventLoop.Party {
        private final int peer;
        private final InetAddress remote;
        private @Nullable SocketChannel socket;

        Watch(int peer, InetSocketAddress remote) {
            this.peer = peer;
            this.remote = remote.getAddress();
        }

        @Override
        void use(SocketChannel connected, boolean called) {
            socket = connected;
            try {
                loop.register(connected, SelectionKey.OP_READ, this);
            } catch (ClosedChannelException e) {
                report(Sockets.reason(e));
            }
        }

        @Override
        void report(String reason) {
            watches.remove(remote, this);
        }

        @Override
        public void onReady() {
            try {
                Objects.requireNonNull(socket).read(ByteBuffer.allocate(1));
            } catch (IOException e) {
                // A reset, like the end of the stream, comes from a host that is there; its rails will tell the rest.
                TransportSockets.Handler handler = owner.linkHandler();
                if (handler != null && !Sockets.reason(e).contains("reset")) {
                    handler.onCut(
                            peer,
                            "nothing has come from " + remote.getHostAddress() + " for " + sockets.silenceSeconds()
                                    + " s (" + Sockets.reason(e) + ")");
                }
            }
            Sockets.discard(socket);
            watches.remove(remote, this);
        }
    }
}
