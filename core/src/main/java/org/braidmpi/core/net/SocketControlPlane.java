package org.braidmpi.core.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.braidmpi.core.bootstrap.Bootstrap;
import org.braidmpi.core.bootstrap.Peers;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.error.Unavailable;
import org.braidmpi.core.settings.Settings;
import org.jspecify.annotations.Nullable;

/** The control plane over TCP: one listener and one thread a rank, which also make the sockets of the transport. */
public final class SocketControlPlane implements ControlPlane {
    /** What a rank publishes: a card, or the reason why it has none. */
    static final String CARD_KEY = "net";

    private static final byte LISTENING = 1;
    private static final byte DEAF = 0;

    private final Peers peers;
    private final Settings settings;
    private final Interfaces interfaces;
    private final Sockets sockets;
    private final int maxRails;
    private final AtomicReferenceArray<Handler> handlers = new AtomicReferenceArray<>(Service.values().length);
    private final Map<Integer, RailPlan> plans = new ConcurrentHashMap<>();
    private volatile Links.@Nullable Handler linkHandler;
    private volatile @Nullable Card card;
    private @Nullable Switchboard board;
    private @Nullable Lanes lanes;
    private @Nullable String failure;
    private boolean listensWide;
    private boolean closed;

    private SocketControlPlane(Peers peers, Settings settings) {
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
    public static SocketControlPlane open(Bootstrap bootstrap, Peers peers, Settings settings) {
        SocketControlPlane plane = new SocketControlPlane(peers, settings);
        if (bootstrap.layout().size() > 1) {
            bootstrap.put(CARD_KEY, plane.publish(!bootstrap.oneMachine()));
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
    private Card listen(boolean wide) throws Unavailable {
        Card known = card;
        if (known != null && (listensWide || !wide)) {
            return known;
        }
        Lanes door = lanes();
        try {
            Card listening = new Acceptor(addresses(wide), settings, board(), sockets, door).card();
            card = listening;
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

    private Switchboard board() throws Unavailable {
        lanes();
        return Objects.requireNonNull(board);
    }

    private synchronized Lanes lanes() throws Unavailable {
        if (closed) {
            throw new Unavailable("this rank has closed its sockets");
        }
        if (lanes == null) {
            try {
                board = new Switchboard(peers.self());
            } catch (IOException e) {
                throw new Unavailable("no selector can be opened: " + Sockets.reason(e), e);
            }
            lanes = new Lanes(board, sockets, peers, new Wiring());
        }
        return lanes;
    }

    @Override
    public void listen(Service service, Handler handler) {
        handlers.set(service.ordinal(), handler);
    }

    @Override
    public synchronized void forget(int peer) {
        plans.remove(peer);
        Lanes all = lanes;
        if (!closed && board != null && all != null) {
            board.post(() -> all.forget(peer));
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
            Lanes all = lanes();
            board().post(() -> all.send(peer, service, copy));
        } catch (Unavailable e) {
            Handler handler = handlers.get(service.ordinal());
            if (handler != null && !closed) {
                handler.onUnreachable(peer, e.reason());
            }
        }
    }

    @Override
    public synchronized Links links(Links.Handler handler) throws Unavailable {
        if (failure != null) {
            throw new Unavailable(failure);
        }
        linkHandler = handler;
        return new Wiring();
    }

    @Override
    public Map<String, byte[]> addressesForGuests(boolean wide) {
        return Map.of(CARD_KEY, publish(wide));
    }

    @Override
    public synchronized Port openPort(boolean wide, Runnable onNews) throws Unavailable {
        Secret ofJob = peers.secretToCall(peers.self());
        try {
            return new Port(
                    addresses(wide), ofJob.derive(ofJob.nonce(peers.self())), settings, board(), sockets, onNews);
        } catch (IOException e) {
            throw cannotListen(e);
        }
    }

    @Override
    public synchronized PortChannel callPort(String name, Runnable onNews) throws Unavailable {
        PortName port = PortName.decode(name);
        Card theirs = port.card();
        Card mine = new Card(0, theirs.loopback(), addresses(!theirs.addresses().isEmpty()));
        Handshake.Hello hello = new Handshake.Hello(Lane.PORT, peers.layout().jobId(), peers.self(), port.id(), 0);
        PortChannel channel = new PortChannel(board(), onNews);
        channel.call(sockets, hello, port.secret(), new RailPlan(mine, theirs, false, true).of(0));
        return channel;
    }

    @Override
    public void close() {
        Switchboard running;
        Lanes all;
        synchronized (this) {
            running = closed ? null : board;
            all = lanes;
            closed = true;
        }
        if (running != null && all != null) {
            running.stop(all);
        }
    }

    private Card cardOf(int peer) throws Unavailable {
        byte[] published = peers.lookup(peer, CARD_KEY);
        if (published == null || published.length == 0) {
            throw new Unavailable("it has published no address");
        }
        byte[] content = Arrays.copyOfRange(published, 1, published.length);
        if (published[0] != LISTENING) {
            throw new Unavailable("it does not listen: " + new String(content, StandardCharsets.UTF_8));
        }
        return Card.decode(content);
    }

    private final class Wiring implements Links, Lanes.Owner {
        @Override
        public int rails(int peer) throws Unavailable {
            return peers.sameMachine(peer) ? 1 : Math.min(maxRails, plan(peer).rails());
        }

        @Override
        public void connect(int peer, int rail) {
            synchronized (SocketControlPlane.this) {
                Lanes all = lanes;
                if (!closed && board != null && all != null) {
                    // Not a lambda, whose first use would delay a job's first message by tens of milliseconds.
                    board.post(new Runnable() {
                        @Override
                        public void run() {
                            all.connect(peer, rail);
                        }
                    });
                }
            }
        }

        @Override
        public RailPlan plan(int peer) throws Unavailable {
            RailPlan known = plans.get(peer);
            if (known == null) {
                Card theirs = cardOf(peer);
                Card mine = card;
                if (mine == null) {
                    mine = new Card(0, theirs.loopback(), List.of());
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
        public Links.@Nullable Handler linkHandler() {
            return linkHandler;
        }
    }
}
