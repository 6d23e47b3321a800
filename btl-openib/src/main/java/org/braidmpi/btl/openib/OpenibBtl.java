package org.braidmpi.btl.openib;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.btl.openib.port.PortList;
import org.braidmpi.btl.openib.port.PortPair;
import org.braidmpi.rte.bootstrap.Peers;
import org.jspecify.annotations.Nullable;

/** The open transport of one rank: a rail for each port, and a connection on each rail that reaches a peer. */
final class OpenibBtl implements Btl {
    private static final Traits TRAITS = new Traits(1024, 1500);

    private final BtlContext context;
    private final Rails rails;
    private final Map<Integer, List<OpenibEndpoint>> links = new HashMap<>();
    /** The connections that only find out whether a rail works, by peer. */
    private final Map<Integer, OpenibEndpoint> trials = new HashMap<>();

    private boolean closed;

    OpenibBtl(BtlContext context, Rails rails) {
        this.context = context;
        this.rails = rails;
    }

    @Override
    public Traits traits() {
        return TRAITS;
    }

    @Override
    public byte[] address() {
        return rails.list().encode();
    }

    @Override
    public List<Endpoint> reach(int peer, byte[] address) throws Unavailable {
        if (closed) {
            throw new Unavailable("the transport is closed");
        }
        PortList remote = PortList.decode(address);
        List<OpenibEndpoint> connections = new ArrayList<>();
        for (PortPair ports : match(peer, remote)) {
            connections.add(new OpenibEndpoint(
                    rails.of(ports.localIndex()),
                    peer,
                    ports,
                    connections.size(),
                    remote.ports().size() > 1,
                    null));
        }
        if (connections.isEmpty()) {
            throw new Unavailable("no two ports share a subnet or a kind of address: here "
                    + rails.list().ports() + ", there " + remote.ports());
        }
        links.put(peer, connections);
        return List.copyOf(connections);
    }

    private List<PortPair> match(int peer, PortList remote) {
        Peers peers = context.peers();
        return rails.list().railsTo(remote, peers.precedes(peer), peers.self() + peers.rank(peer));
    }

    @Override
    public void release(int peer) {
        for (OpenibEndpoint connection : Objects.requireNonNullElse(links.remove(peer), List.<OpenibEndpoint>of())) {
            connection.release();
        }
        endTrial(peer);
    }

    @Override
    public void forget(int peer) {
        release(peer);
    }

    @Override
    public void probe(int peer, byte[] address, int rail, Consumer<Boolean> listener) {
        OpenibEndpoint trial = startTrial(peer, address, rail, listener);
        if (trial == null) {
            listener.accept(false);
        } else {
            trial.handshake().begin();
        }
    }

    private @Nullable OpenibEndpoint startTrial(int peer, byte[] address, int rail, Consumer<Boolean> listener) {
        endTrial(peer);
        try {
            List<PortPair> pairs = match(peer, PortList.decode(address));
            if (rail >= 0 && rail < pairs.size() && !closed) {
                PortPair ports = pairs.get(rail);
                trials.put(peer, new OpenibEndpoint(rails.of(ports.localIndex()), peer, ports, rail, false, listener));
            }
        } catch (Unavailable e) {
            context.warn("openib cannot probe " + context.peers().describe(peer) + ": " + e.reason());
        }
        return trials.get(peer);
    }

    private void endTrial(int peer) {
        OpenibEndpoint trial = trials.remove(peer);
        if (trial != null) {
            trial.release();
        }
    }

    @Override
    public int progress() {
        int happened = 0;
        for (Rail rail : rails.open()) {
            happened += rail.progress(false);
        }
        return happened;
    }

    @Override
    public boolean prepareToSleep() {
        boolean quiet = true;
        for (Rail rail : rails.open()) {
            quiet &= rail.prepareToSleep();
        }
        return quiet;
    }

    @Override
    public void onControl(int peer, byte[] address, byte[] message) {
        HandshakeMessage greeting = HandshakeMessage.decode(message);
        if (greeting == null) {
            return;
        }
        List<OpenibEndpoint> connections = links.getOrDefault(peer, List.of());
        OpenibEndpoint connection = greeting.rail() < connections.size() ? connections.get(greeting.rail()) : null;
        if (greeting.trial()) {
            // Only the leading end of a pair begins trials.
            boolean begins = greeting.step() == HandshakeMessage.Step.OFFER
                    && !context.peers().precedes(peer);
            connection = begins ? startTrial(peer, address, greeting.rail(), works -> {}) : trials.get(peer);
        }
        if (connection != null) {
            connection.handshake().onGreeting(greeting);
        }
    }

    @Override
    public boolean drain() {
        List.copyOf(trials.keySet()).forEach(this::endTrial);

        boolean drained = true;
        for (Rail rail : rails.open()) {
            drained &= rail.drain();
        }
        return drained;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            rails.close();
        }
    }
}
