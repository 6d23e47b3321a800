package org.braidmpi.btl.tcp;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.rte.control.Sockets;
import org.braidmpi.rte.control.TransportSockets;

/** The endpoints of a rank, and the sockets that the control plane makes for them. */
final class TcpBtl implements Btl, TransportSockets.Handler {
    private static final Traits TRAITS = new Traits(100, 10_000);

    private final BtlContext context;
    private final TcpConnections connections;
    private final int maxFragment;
    private final boolean joinsBursts;
    private final Map<Long, TcpEndpoint> endpoints = new HashMap<>();
    private final TransportSockets links;

    /** Sockets on their way from the control plane's thread to the rank's. It is also the lock for closing. */
    private final Set<SocketChannel> handedOver = new HashSet<>();

    private volatile boolean closed;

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
        int rails = links.rails(peer);
        List<Endpoint> all = new ArrayList<>();
        for (int rail = 0; rail < rails; rail++) {
            TcpEndpoint endpoint = endpoint(peer, rail);
            if (rails > 1) {
                endpoint.pace(endpoint(peer, 0));
            }
            all.add(endpoint);
        }
        return all;
    }

    private TcpEndpoint endpoint(int peer, int rail) {
        long key = (long) peer * TransportSockets.MAX_RAILS + rail;
        TcpEndpoint endpoint = endpoints.get(key);
        if (endpoint == null) {
            endpoint = new TcpEndpoint(this, peer, rail);
            endpoints.put(key, endpoint);
        }
        return endpoint;
    }

    int maxFragment() {
        return maxFragment;
    }

    void connect(int peer, int rail) {
        links.connect(peer, rail);
    }

    void requireOpen() {
        if (closed) {
            throw new MpiError(ErrorClass.OTHER, "the TCP transport is closed");
        }
    }

    @Override
    public void onLinked(int peer, int rail, SocketChannel socket) {
        synchronized (handedOver) {
            if (closed) {
                Sockets.discard(socket);
                return;
            }
            handedOver.add(socket);
        }
        // Not a lambda, whose first use would delay a job's first message by tens of milliseconds.
        context.post(new Runnable() {
            @Override
            public void run() {
                adopt(peer, rail, socket);
            }
        });
    }

    private void adopt(int peer, int rail, SocketChannel socket) {
        synchronized (handedOver) {
            if (!handedOver.remove(socket)) {
                return;
            }
        }
        TcpEndpoint endpoint = endpoint(peer, rail);
        TcpConnection connection = new TcpConnection(endpoint, socket, context, connections, maxFragment, joinsBursts);
        endpoint.onConnected(connection);
        try {
            connections.add(connection);
        } catch (IOException e) {
            connections.remove(connection);
            connections.reportFailure(peer, "its TCP connection cannot be polled: " + Sockets.reason(e));
        }
    }

    @Override
    public void onLinkFailed(int peer, int rail, String reason) {
        context.post(() -> {
            if (!connections.isDraining()) {
                context.connectFailed(peer, endpoint(peer, rail), reason);
            }
        });
    }

    @Override
    public void onCut(int peer, String reason) {
        context.post(() -> context.peerFailed(peer, "the network to its host is cut, or the host is down: " + reason));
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
        for (long rail = 0; rail < TransportSockets.MAX_RAILS; rail++) {
            TcpEndpoint endpoint = endpoints.get((long) peer * TransportSockets.MAX_RAILS + rail);
            if (endpoint != null && endpoint.isOpen()) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void forget(int peer) {
        for (long rail = 0; rail < TransportSockets.MAX_RAILS; rail++) {
            endpoints.remove((long) peer * TransportSockets.MAX_RAILS + rail);
        }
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
