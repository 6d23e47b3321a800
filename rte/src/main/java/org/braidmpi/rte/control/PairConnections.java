package org.braidmpi.rte.control;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.bootstrap.Secret;
import org.braidmpi.rte.control.ControlPlane.Service;
import org.braidmpi.rte.control.OutgoingCall.Verdict;
import org.braidmpi.rte.control.SocketHandshake.Decision;
import org.braidmpi.rte.control.SocketHandshake.Hello;
import org.braidmpi.rte.control.TransportSockets.Slot;
import org.jspecify.annotations.Nullable;

/** All the connections of a rank, and who may make one. It belongs to the control plane's thread. */
final class PairConnections implements Acceptor.Door, ControlEventLoop.Closing {
    /** What the rank that owns the connections has set up. */
    interface Owner {
        RailPlan plan(int peer) throws Unavailable;

        ControlPlane.@Nullable Handler handler(Service service);

        TransportSockets.@Nullable Handler linkHandler();

        /** Whether a launcher would tell of the peer's exit, so that a refused call need not be taken for one. */
        boolean hearsOfExit(int peer);
    }

    final ControlEventLoop loop;
    final Sockets sockets;
    final Owner owner;
    final Watches watches = new Watches(this);

    private final Peers peers;
    private final Map<Integer, ControlConnection> controls = new HashMap<>();
    private final Map<Long, Rail> rails = new HashMap<>();
    private final BitSet abandoned = new BitSet();

    PairConnections(ControlEventLoop loop, Sockets sockets, Peers peers, Owner owner) {
        this.loop = loop;
        this.sockets = sockets;
        this.peers = peers;
        this.owner = owner;
    }

    void send(int peer, Service service, byte[] message) {
        ControlPlane.Handler handler = owner.handler(service);
        if (peer != peers.self()) {
            control(peer).send(service, message);
        } else if (handler != null) {
            handler.onMessage(peer, message);
        }
    }

    void abandon(int peer) {
        abandoned.set(peer);
        control(peer).abandon();
    }

    boolean isAbandoned(int peer) {
        return abandoned.get(peer);
    }

    void forget(int peer) {
        ControlConnection control = controls.remove(peer);
        if (control != null) {
            control.abandon();
        }
        for (int number = 0; number < TransportSockets.MAX_RAILS; number++) {
            rails.remove((long) peer * TransportSockets.MAX_RAILS + number);
        }
    }

    void connect(Slot slot) {
        Rail rail = rail(slot);
        if (rail != null && rail.isIdle()) {
            call(slot.peer(), slot.rail(), rail);
        }
    }

    void probe(int peer, int rail, Consumer<Boolean> listener) {
        OutgoingCall.Owner caller = new OutgoingCall.Owner() {
            @Override
            public void onConnected(SocketChannel socket) {
                Sockets.discard(socket);
                listener.accept(true);
            }

            @Override
            public void onFailed(String reason, Verdict verdict) {
                listener.accept(false);
            }
        };
        try {
            dial(peer, PairConnection.WATCH, 0, caller).start(owner.plan(peer).ownOf(rail));
        } catch (Unavailable e) {
            listener.accept(false);
        }
    }

    void call(int peer, int number, PairConnection connection) {
        try {
            connection.call(
                    dial(peer, number, connection.generation, connection),
                    owner.plan(peer).of(number));
        } catch (Unavailable | MpiError e) {
            connection.onFailed(Sockets.reason(e), Verdict.FINAL);
        }
    }

    OutgoingCall dial(int peer, int connection, int generation, OutgoingCall.Owner caller) {
        Hello hello = new Hello(
                connection, generation, peers.layout().jobId(), peers.self(), peers.job(peer), peers.rank(peer));
        return new OutgoingCall(loop, sockets, hello, peers.secretToCall(peer), caller);
    }

    /** The network that leads to this address has gone silent. */
    void onCut(InetAddress address, String reason) {
        List<PairConnection> connections = new ArrayList<>(controls.values());
        connections.addAll(rails.values());
        for (PairConnection connection : connections) {
            InetSocketAddress remote = connection.remote();
            if (remote != null && remote.getAddress().equals(address)) {
                connection.onCut(reason);
            }
        }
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
        if (hello.connection() == PairConnection.WATCH) {
            return Decision.GO_ON;
        }
        PairConnection connection = connection(hello);
        return connection == null
                ? Decision.NOT_OFFERED
                : connection.decide(peers.precedes(caller(hello)), hello.generation());
    }

    @Override
    public void admit(Hello hello, SocketChannel socket) {
        if (hello.connection() == PairConnection.WATCH) {
            watches.admit(socket);
        } else {
            Objects.requireNonNull(connection(hello)).admit(socket, hello.generation());
        }
    }

    @Override
    public boolean sayGoodbye() {
        boolean done = true;
        for (ControlConnection control : controls.values()) {
            done &= control.sayGoodbye();
        }
        return done;
    }

    private int caller(Hello hello) {
        return peers.find(hello.fromJob(), hello.fromRank());
    }

    private @Nullable PairConnection connection(Hello hello) {
        int peer = caller(hello);
        int number = hello.connection();
        if (number == PairConnection.CONTROL) {
            return control(peer);
        }
        boolean offered = number >= 0 && number < TransportSockets.MAX_RAILS && owner.linkHandler() != null;
        return offered ? rail(new Slot(peer, number, hello.generation())) : null;
    }

    private ControlConnection control(int peer) {
        ControlConnection control = controls.get(peer);
        if (control == null) {
            control = new ControlConnection(this, peer);
            controls.put(peer, control);
        }
        return control;
    }

    /** Null if a later generation has replaced it, or the peer is dead. */
    private @Nullable Rail rail(Slot slot) {
        long key = (long) slot.peer() * TransportSockets.MAX_RAILS + slot.rail();
        Rail rail = rails.get(key);
        if (rail == null || rail.generation < slot.generation()) {
            if (rail != null) {
                rail.close();
            }
            rail = new Rail(slot);
            rails.put(key, rail);
        }
        return rail.generation == slot.generation() && !abandoned.get(slot.peer()) ? rail : null;
    }

    private TransportSockets.Handler linkHandler() {
        return Objects.requireNonNull(owner.linkHandler());
    }

    /** Goes to the transport once it is connected. */
    private final class Rail extends PairConnection {
        private final Slot slot;

        Rail(Slot slot) {
            this.slot = slot;
            generation = slot.generation();
        }

        @Override
        void use(SocketChannel socket, InetSocketAddress at, boolean called) {
            loop.release(socket);
            linkHandler().onLinked(slot, socket);
            control(slot.peer()).noteConnection();
            if (called) {
                watches.add(slot.peer(), at);
            }
        }

        @Override
        void report(String reason, Verdict verdict) {
            close();
            linkHandler().onLinkFailed(slot, reason);
        }

        @Override
        void onCut(String reason) {
            close();
            linkHandler().onCut(slot, reason);
        }
    }
}
