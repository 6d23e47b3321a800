package org.braidmpi.core.net;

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
import org.braidmpi.core.bootstrap.Peers;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.net.ControlPlane.Service;
import org.braidmpi.core.net.Handshake.Hello;
import org.braidmpi.core.net.Handshake.Verdict;
import org.jspecify.annotations.Nullable;

/** All the connections of a rank, and who may make one. It belongs to the control plane's thread. */
final class Lanes implements Acceptor.Door, Switchboard.Closing {
    /** What the rank that owns the lanes has set up. */
    interface Owner {
        RailPlan plan(int peer) throws Unavailable;

        ControlPlane.@Nullable Handler handler(Service service);

        Links.@Nullable Handler linkHandler();
    }

    private final Switchboard board;
    private final Sockets sockets;
    private final Peers peers;
    private final Owner owner;
    private final Map<Integer, Control> controls = new HashMap<>();
    private final Map<Long, Rail> rails = new HashMap<>();
    private final Map<InetAddress, Watch> watches = new HashMap<>();

    Lanes(Switchboard board, Sockets sockets, Peers peers, Owner owner) {
        this.board = board;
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
            call(peer, Lane.CONTROL, control);
        }
    }

    void forget(int peer) {
        controls.remove(peer);
        for (int number = 0; number < Links.MAX_RAILS; number++) {
            rails.remove((long) peer * Links.MAX_RAILS + number);
        }
    }

    void connect(int peer, int rail) {
        call(peer, rail, lane(peer, rail));
    }

    private void call(int peer, int number, Lane lane) {
        if (lane.idle()) {
            try {
                lane.call(dial(peer, number, lane), owner.plan(peer).of(number));
            } catch (Unavailable e) {
                lane.onFailed(e.reason());
            } catch (MpiError e) {
                lane.onFailed(e.getMessage());
            }
        }
    }

    private Dial dial(int peer, int lane, Dial.Owner caller) {
        Hello hello = new Hello(lane, peers.layout().jobId(), peers.self(), peers.job(peer), peers.rank(peer));
        return new Dial(board, sockets, hello, peers.secretToCall(peer), caller);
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
    public Verdict judge(Hello hello) {
        int number = hello.lane();
        if (number == Lane.WATCH) {
            return Verdict.GO_ON;
        }
        if (number != Lane.CONTROL && (number < 0 || number >= Links.MAX_RAILS || owner.linkHandler() == null)) {
            return Verdict.NOT_OFFERED;
        }
        int peer = caller(hello);
        return lane(peer, number).judge(peers.precedes(peer));
    }

    @Override
    public void admit(Hello hello, SocketChannel socket) {
        int peer = caller(hello);
        (hello.lane() == Lane.WATCH ? new Watch(peer, remoteOf(socket)) : lane(peer, hello.lane())).admit(socket);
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

    private Lane lane(int peer, int number) {
        if (number == Lane.CONTROL) {
            return control(peer);
        }
        long key = (long) peer * Links.MAX_RAILS + number;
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

    private Links.Handler linkHandler() {
        return Objects.requireNonNull(owner.linkHandler());
    }

    /** Carries the control plane's own messages. */
    private final class Control extends Lane implements MessageSocket.Reader {
        private final int peer;
        private final MessageSocket messages = new MessageSocket(this, ControlPlane.MAX_MESSAGE);
        private @Nullable String failure;

        Control(int peer) {
            this.peer = peer;
        }

        @Override
        void use(SocketChannel socket, boolean called) {
            messages.attach(board, socket);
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
    private final class Rail extends Lane {
        private final int peer;
        private final int number;

        Rail(int peer, int number) {
            this.peer = peer;
            this.number = number;
        }

        @Override
        void use(SocketChannel socket, boolean called) {
            InetSocketAddress remote = remoteOf(socket);
            board.release(socket);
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
    private final class Watch extends Lane implements Switchboard.Party {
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
                board.register(connected, SelectionKey.OP_READ, this);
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
                Links.Handler handler = owner.linkHandler();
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
