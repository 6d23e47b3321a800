package org.braidmpi.btl.openib;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.btl.openib.port.PortAddress;
import org.braidmpi.btl.openib.port.PortPair;

/** The open transport of one rank: a rail for each port, and a connection on each rail that reaches a peer. */
final class OpenibBtl implements Btl {
    private static final Traits TRAITS = new Traits(1024, 1500);

    private final BtlContext context;
    private final Rail[] rails;
    private final DeviceEvents events;
    private final List<PortAddress> addresses = new ArrayList<>();
    private final Map<Integer, List<OpenibEndpoint>> links = new HashMap<>();
    private boolean closed;

    OpenibBtl(BtlContext context, List<Rail> rails, DeviceEvents events) {
        this.context = context;
        this.rails = rails.toArray(new Rail[0]);
        this.events = events;
        for (Rail rail : rails) {
            addresses.add(rail.resources().port().address());
        }
    }

    @Override
    public Traits traits() {
        return TRAITS;
    }

    @Override
    public byte[] address() {
        return PortAddress.encode(addresses);
    }

    @Override
    public List<Endpoint> reach(int peer, byte[] address) throws Unavailable {
        if (closed) {
            throw new Unavailable("the transport is closed");
        }
        List<PortAddress> remote = PortAddress.decode(address);
        List<OpenibEndpoint> connections = new ArrayList<>();
        for (PortPair ports : PortPair.match(addresses, remote, context.peers().precedes(peer))) {
            connections.add(new OpenibEndpoint(rails[ports.localIndex()], peer, ports, connections));
        }
        if (connections.isEmpty()) {
            throw new Unavailable(
                    "no two ports share a subnet or a kind of address: here " + addresses + ", there " + remote);
        }
        links.put(peer, connections);
        return List.copyOf(connections);
    }

    @Override
    public int progress() {
        int happened = 0;
        for (Rail rail : rails) {
            happened += rail.progress(false);
        }
        return happened;
    }

    @Override
    public boolean prepareToSleep() {
        boolean quiet = true;
        for (Rail rail : rails) {
            quiet &= rail.prepareToSleep();
        }
        return quiet;
    }

    @Override
    public void onControl(int peer, byte[] message) {
        HandshakeMessage greeting = HandshakeMessage.decode(message);
        for (OpenibEndpoint connection : links.getOrDefault(peer, List.of())) {
            if (greeting != null && connection.ports().localIndex() == greeting.port()) {
                connection.handshake().onGreeting(greeting);
            }
        }
    }

    @Override
    public void onControlLost(int peer, String reason) {
        for (OpenibEndpoint connection : links.getOrDefault(peer, List.of())) {
            connection.handshake().onControlLost(reason);
        }
    }

    @Override
    public boolean drain() {
        boolean drained = true;
        for (Rail rail : rails) {
            drained &= rail.drain();
        }
        return drained;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            for (Rail rail : rails) {
                rail.close();
            }
            events.run();
        }
    }
}
