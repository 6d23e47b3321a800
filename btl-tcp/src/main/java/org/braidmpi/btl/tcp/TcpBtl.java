package org.braidmpi.btl.tcp;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.rte.control.Sockets;
import org.braidmpi.rte.control.TransportSockets;
import org.braidmpi.rte.control.TransportSockets.Slot;

/** The endpoints of a rank, and the sockets that the control plane makes for them. */
final class TcpBtl implements Btl, TransportSockets.Handler {
    private static final Traits TRAITS = new Traits(100, 10_000);

    private final BtlContext context;
    private final TcpConnections connections;
    private final int maxFragment;
    private final boolean joinsBursts;
    private final Map<Integer, Peer> peers = new HashMap<>();
    private final TransportSockets links;

    /** Sockets on their way from the control plane's thread to the rank's. It is also the lock for closing. */
    private final Set<SocketChannel> handedOver = new HashSet<>();

    private volatile boolean closed;

    /**
     * The endpoints to one peer. Both ends count their generations alike, since they reach each other equally often.
     */
    private static final class Peer {
        final Map<Integer, TcpEndpoint> endpoints = new HashMap<>();

        /** The sockets of a generation that the peer has reached, and this end not yet. */
        final Map<Integer, Early> early = new HashMap<>();

        int generation = -1;
        boolean released = true;
    }

    private record Early(Slot slot, SocketChannel socket) {}

    TcpBtl(BtlContext context) throws Unavailable {
        this.context = context;
        connections = new TcpConnections(context);
        maxFragment = context.settings().get(TcpProvider.MAX_FRAGMENT).intValue() & -Endpoint.SPLIT_ALIGNMENT;
        joinsBursts = context.settings().get(TcpProvider.JOIN_BURSTS);
        links = context.control().links(this);
    }

    @Override
    public Traits traits() {
        return TRAITS;
    }

    /** The control plane has published the listener. */
    @Override
    public byte[] address() {
        return new byte[] {1};
    }

    @Override
    public List<Endpoint> reach(int peer, byte[] address) throws Unavailable {
        Peer state = state(peer);
        state.generation++;
        int rails = links.rails(peer);
        state.released = false;
        List<Endpoint> all = new ArrayList<>();
        for (int rail = 0; rail < rails; rail++) {
            TcpEndpoint endpoint = endpoint(peer, rail);
            if (rails > 1) {
                endpoint.pace(endpoint(peer, 0));
            }
            all.add(endpoint);
        }
        for (Early early : state.early.values()) {
            // Later, when the BML knows the endpoints.
            adoptLater(early.slot, early.socket);
        }
        state.early.clear();
        return all;
    }

    private Peer state(int peer) {
        Peer state = peers.get(peer);
        if (state == null) {
            state = new Peer();
            peers.put(peer, state);
        }
        return state;
    }

    private TcpEndpoint endpoint(int peer, int rail) {
        Peer state = state(peer);
        TcpEndpoint endpoint = state.endpoints.get(rail);
        if (endpoint == null) {
            endpoint = new TcpEndpoint(this, new Slot(peer, rail, state.generation));
            state.endpoints.put(rail, endpoint);
        }
        return endpoint;
    }

    private boolean isCurrent(Slot slot) {
        Peer state = peers.get(slot.peer());
        return state != null && !state.released && state.generation == slot.generation();
    }

    @Override
    public void release(int peer) {
        Peer state = state(peer);
        state.released = true;
        for (TcpEndpoint endpoint : state.endpoints.values()) {
            TcpConnection connection = endpoint.release();
            if (connection != null) {
                connections.remove(connection);
            }
        }
        state.endpoints.clear();
    }

    @Override
    public void probe(int peer, byte[] address, int rail, Consumer<Boolean> listener) {
        links.probe(peer, rail, listener);
    }

    int maxFragment() {
        return maxFragment;
    }

    void connect(Slot slot) {
        links.connect(slot);
    }

    void requireOpen() {
        if (closed) {
            throw new MpiError(ErrorClass.OTHER, "the TCP transport is closed");
        }
    }

    @Override
    public void onLinked(Slot slot, SocketChannel socket) {
        synchronized (handedOver) {
            if (closed) {
                Sockets.discard(socket);
                return;
            }
            handedOver.add(socket);
        }
        adoptLater(slot, socket);
    }

    private void adoptLater(Slot slot, SocketChannel socket) {
        // Not a lambda, whose first use would delay a job's first message by tens of milliseconds.
        context.post(new Runnable() {
            @Override
            public void run() {
                adopt(slot, socket);
            }
        });
    }

    private void adopt(Slot slot, SocketChannel socket) {
        if (closed) {
            return;
        }
        context.meet(slot.peer());
        Peer state = state(slot.peer());
        if (slot.generation() > state.generation) {
            Early older = state.early.put(slot.rail(), new Early(slot, socket));
            if (older != null) {
                Sockets.discard(takeOver(older.socket));
            }
        } else if (!isCurrent(slot)) {
            Sockets.discard(takeOver(socket));
        } else {
            open(endpoint(slot.peer(), slot.rail()), takeOver(socket));
        }
    }

    private SocketChannel takeOver(SocketChannel socket) {
        synchronized (handedOver) {
            handedOver.remove(socket);
        }
        return socket;
    }

    private void open(TcpEndpoint endpoint, SocketChannel socket) {
        TcpConnection connection = new TcpConnection(endpoint, socket, context, connections, maxFragment, joinsBursts);
        endpoint.onConnected(connection);
        try {
            connections.add(connection);
        } catch (IOException e) {
            connections.remove(connection);
            connections.reportFailure(endpoint, "its TCP connection cannot be polled: " + Sockets.reason(e));
        }
    }

    @Override
    public void onLinkFailed(Slot slot, String reason) {
        report(slot, LinkFailure.NO_CONNECTION, reason);
    }

    @Override
    public void onCut(Slot slot, String reason) {
        report(slot, LinkFailure.CUT, reason);
    }

    private void report(Slot slot, LinkFailure how, String reason) {
        context.post(() -> {
            if (isCurrent(slot) && !connections.isDraining()) {
                context.linkFailed(slot.peer(), endpoint(slot.peer(), slot.rail()), how, reason);
            }
        });
    }

    @Override
    public int progress() {
        return connections.progress();
    }

    @Override
    public boolean prepareToSleep() {
        return connections.prepareToSleep();
    }

    @Override
    public void awake() {
        connections.awake();
    }

    /** The kernel sends what a dead process had written, and then closes the connection. */
    @Override
    public boolean mayDeliver(int peer) {
        Peer state = peers.get(peer);
        return state != null && state.endpoints.values().stream().anyMatch(TcpEndpoint::isOpen);
    }

    @Override
    public void forget(int peer) {
        release(peer);
        for (Early early : state(peer).early.values()) {
            Sockets.discard(takeOver(early.socket));
        }
        peers.remove(peer);
    }

    @Override
    public boolean drain() {
        return connections.drain();
    }

    @Override
    public void close() {
        synchronized (handedOver) {
            closed = true;
            for (SocketChannel socket : handedOver) {
                Sockets.discard(socket);
            }
            handedOver.clear();
        }
        connections.close();
    }
}
