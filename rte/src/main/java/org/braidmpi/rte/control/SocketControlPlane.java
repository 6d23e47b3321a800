package org.braidmpi.rte.control;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.rte.bootstrap.Membership;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.bootstrap.Secret;
import org.jspecify.annotations.Nullable;

/** The control plane over TCP: one listener and one thread a rank, which also make the sockets of the transport. */
public final class SocketControlPlane implements ControlPlane {
    /** What a rank publishes: a list of addresses, or the reason why it has none. */
    public static final String LISTEN_ADDRESSES_KEY = "net";

    private static final byte LISTENING = 1;
    private static final byte DEAF = 0;

    private final Peers peers;
    private final Settings settings;
    private final Interfaces interfaces;
    private final Sockets sockets;
    private final int maxRails;
    private final boolean hearsOfExits;
    private final AtomicReferenceArray<Handler> handlers = new AtomicReferenceArray<>(Service.values().length);
    private final Map<Integer, RailPlan> plans = new ConcurrentHashMap<>();
    private volatile TransportSockets.@Nullable Handler linkHandler;
    private volatile @Nullable ListenAddresses listenAddresses;
    private @Nullable ControlEventLoop loop;
    private @Nullable PairConnections connections;
    private @Nullable String failure;
    private boolean listensWide;
    private boolean closed;

    private SocketControlPlane(Peers peers, Settings settings, boolean hearsOfExits) {
        this.hearsOfExits = hearsOfExits;
        this.peers = peers;
        this.settings = settings;
        interfaces = new Interfaces(settings);
        sockets = new Sockets(settings);
        maxRails = settings.get(NetSettings.RAILS);
    }

    /**
     * Call it before Init's first barrier. A rank that cannot listen still opens, since shared memory may be all that
     * it needs; the reason comes up when something needs a socket.
     */
    public static SocketControlPlane open(Membership bootstrap, Peers peers, Settings settings) {
        SocketControlPlane plane = new SocketControlPlane(peers, settings, bootstrap.reportLine() != null);
        if (bootstrap.layout().size() > 1) {
            bootstrap.put(LISTEN_ADDRESSES_KEY, plane.publish(!bootstrap.oneMachine()));
        }
        return plane;
    }

    private synchronized byte[] publish(boolean wide) {
        byte[] content;
        byte state = LISTENING;
        try {
            content = listen(wide).encode();
        } catch (Unavailable e) {
            failure = e.reason();
            state = DEAF;
            content = failure.getBytes(StandardCharsets.UTF_8);
        }
        return ByteBuffer.allocate(1 + content.length).put(state).put(content).array();
    }

    /** A rank on loopback that meets a job on another machine gets a second listener; its job keeps using the first. */
    private ListenAddresses listen(boolean wide) throws Unavailable {
        ListenAddresses known = listenAddresses;
        if (known != null && (listensWide || !wide)) {
            return known;
        }
        PairConnections door = connections();
        try {
            ListenAddresses listening =
                    new Acceptor(addresses(wide), settings, loop(), sockets, door).listenAddresses();
            listenAddresses = listening;
            listensWide = wide;
            return listening;
        } catch (IOException e) {
            throw cannotListen(e);
        }
    }

    private List<HostAddress> addresses(boolean wide) throws Unavailable {
        return wide ? interfaces.scan() : List.of();
    }

    private static Unavailable cannotListen(IOException cause) {
        return new Unavailable("no socket can listen: " + Sockets.reason(cause), cause);
    }

    private ControlEventLoop loop() throws Unavailable {
        connections();
        return Objects.requireNonNull(loop);
    }

    private synchronized PairConnections connections() throws Unavailable {
        if (closed) {
            throw new Unavailable("this rank has closed its sockets");
        }
        if (connections == null) {
            try {
                loop = new ControlEventLoop(peers.self());
            } catch (IOException e) {
                throw new Unavailable("no selector can be opened: " + Sockets.reason(e), e);
            }
            connections = new PairConnections(loop, sockets, peers, new Wiring());
        }
        return connections;
    }

    @Override
    public void listen(Service service, Handler handler) {
        handlers.set(service.ordinal(), handler);
    }

    @Override
    public synchronized void forget(int peer) {
        plans.remove(peer);
        PairConnections all = connections;
        if (!closed && loop != null && all != null) {
            loop.post(() -> all.forget(peer));
        }
    }

    @Override
    public synchronized void abandon(int peer) {
        PairConnections all = connections;
        if (!closed && loop != null && all != null) {
            loop.post(() -> all.abandon(peer));
        }
    }

    @Override
    public synchronized void later(long millis, Runnable task) {
        ControlEventLoop running = loop;
        if (!closed && running != null) {
            running.post(() -> running.later(millis, task));
        }
    }

    @Override
    public synchronized void send(int peer, Service service, byte[] message) {
        if (message.length > MAX_MESSAGE) {
            throw new MpiError(
                    ErrorClass.INTERN, "a control message has " + message.length + " bytes, over " + MAX_MESSAGE);
        }
        byte[] copy = message.clone();
        try {
            PairConnections all = connections();
            loop().post(() -> all.send(peer, service, copy));
        } catch (Unavailable e) {
            Handler handler = handlers.get(service.ordinal());
            if (handler != null && !closed) {
                handler.onUnreachable(peer, e.reason());
            }
        }
    }

    @Override
    public synchronized TransportSockets links(TransportSockets.Handler handler) throws Unavailable {
        if (failure != null) {
            throw new Unavailable(failure);
        }
        linkHandler = handler;
        return new Wiring();
    }

    @Override
    public Map<String, byte[]> addressesForOtherJobs(boolean wide) {
        return Map.of(LISTEN_ADDRESSES_KEY, publish(wide));
    }

    @Override
    public synchronized JobPort openPort(boolean wide, Runnable onNews) throws Unavailable {
        Secret ofJob = peers.secretToCall(peers.self());
        try {
            return new JobPort(
                    addresses(wide), ofJob.derive(ofJob.nonce(peers.self())), settings, loop(), sockets, onNews);
        } catch (IOException e) {
            throw cannotListen(e);
        }
    }

    @Override
    public synchronized PortChannel callPort(String name, Runnable onNews) throws Unavailable {
        PortName port = PortName.decode(name);
        ListenAddresses theirs = port.listenAddresses();
        ListenAddresses mine = new ListenAddresses(
                0, theirs.loopback(), addresses(!theirs.addresses().isEmpty()));
        SocketHandshake.Hello hello =
                new SocketHandshake.Hello(PairConnection.PORT, 0, peers.layout().jobId(), peers.self(), port.id(), 0);
        PortChannel channel = new PortChannel(loop(), onNews);
        channel.call(sockets, hello, port.secret(), new RailPlan(mine, theirs, false, true).of(0));
        return channel;
    }

    @Override
    public void close() {
        close(true);
    }

    @Override
    public void drop() {
        close(false);
    }

    private void close(boolean sayingGoodbye) {
        ControlEventLoop running;
        PairConnections all;
        synchronized (this) {
            running = closed ? null : loop;
            all = connections;
            closed = true;
        }
        if (running != null && all != null) {
            running.stop(sayingGoodbye ? all : () -> true);
        }
    }

    private ListenAddresses listenAddressesOf(int peer) throws Unavailable {
        byte[] published = peers.lookup(peer, LISTEN_ADDRESSES_KEY);
        if (published == null || published.length == 0) {
            throw new Unavailable("it has published no address");
        }
        byte[] content = Arrays.copyOfRange(published, 1, published.length);
        if (published[0] != LISTENING) {
            throw new Unavailable("it does not listen: " + new String(content, StandardCharsets.UTF_8));
        }
        return ListenAddresses.decode(content);
    }

    private final class Wiring implements TransportSockets, PairConnections.Owner {
        @Override
        public int rails(int peer) throws Unavailable {
            return peers.sameMachine(peer) ? 1 : Math.min(maxRails, plan(peer).rails());
        }

        @Override
        public void connect(Slot slot) {
            synchronized (SocketControlPlane.this) {
                PairConnections all = connections;
                if (!closed && loop != null && all != null) {
                    // Not a lambda, whose first use would delay a job's first message by tens of milliseconds.
                    loop.post(new Runnable() {
                        @Override
                        public void run() {
                            all.connect(slot);
                        }
                    });
                }
            }
        }

        @Override
        public void probe(int peer, int rail, Consumer<Boolean> listener) {
            later(0, () -> Objects.requireNonNull(connections).probe(peer, rail, listener));
        }

        @Override
        public boolean hearsOfExit(int peer) {
            return hearsOfExits && !peers.isOfOtherJob(peer);
        }

        @Override
        public RailPlan plan(int peer) throws Unavailable {
            RailPlan known = plans.get(peer);
            if (known == null) {
                ListenAddresses theirs = listenAddressesOf(peer);
                ListenAddresses mine = listenAddresses;
                if (mine == null) {
                    mine = new ListenAddresses(0, theirs.loopback(), List.of());
                }
                known = new RailPlan(mine, theirs, peers.sameMachine(peer), peers.precedes(peer));
                plans.put(peer, known);
            }
            return known;
        }

        @Override
        public ControlPlane.@Nullable Handler handler(Service service) {
            return handlers.get(service.ordinal());
        }

        @Override
        public TransportSockets.@Nullable Handler linkHandler() {
            return linkHandler;
        }
    }
}
