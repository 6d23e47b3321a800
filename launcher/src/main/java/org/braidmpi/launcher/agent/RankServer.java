package org.braidmpi.launcher.agent;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.braidmpi.rte.bootstrap.BootstrapSocket;
import org.braidmpi.rte.bootstrap.ReportTopic;
import org.braidmpi.rte.bootstrap.Welcome;

/** Serves the bootstrap to the ranks of one host. It passes their barrier on as one message. */
public final class RankServer implements AutoCloseable {
    private static final int DRAIN_MS = 300;

    /** Beyond one for each rank: the callers that may be connected without having said who they are. */
    private static final int MOST_STRANGERS = 32;

    private static final int LONGEST_FIRST_BODY = 4096;

    private final FrameSink launcher;
    private final Map<Integer, Welcome> welcomes;
    private final ServerSocketChannel listener;
    private final Map<Integer, Connection> connections = new ConcurrentHashMap<>();
    private final Queue<BootstrapSocket> strangers = new ConcurrentLinkedQueue<>();
    private final Map<Integer, Viewer> viewers = new ConcurrentHashMap<>();
    private final AtomicInteger viewerIds = new AtomicInteger();
    private FieldWriter changedCards = new FieldWriter();
    private byte[] cardsInBarrier = new byte[0];
    private final Set<Integer> entered = new HashSet<>();
    private int vanished;

    /** {@code welcomes} has an entry for each rank of the host. */
    public RankServer(Path socket, Map<Integer, Welcome> welcomes, FrameSink launcher) throws IOException {
        this.launcher = launcher;
        this.welcomes = welcomes;
        listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        listener.bind(UnixDomainSocketAddress.of(socket), Math.max(64, welcomes.size()));
        new Worker("braid-accept") {
            @Override
            protected void work() throws IOException {
                while (true) {
                    BootstrapSocket caller = BootstrapSocket.blocking(listener.accept());
                    strangers.add(caller);
                    BootstrapSocket oldest =
                            strangers.size() > welcomes.size() + MOST_STRANGERS ? strangers.poll() : null;
                    if (oldest != null) {
                        oldest.close();
                    }
                    new Connection(caller).start();
                }
            }

            @Override
            protected void ended(Exception cause) {
                if (listener.isOpen()) {
                    launcher.send(BootstrapFrame.of(
                            Kind.ABORT,
                            HostPlan.NO_RANK,
                            1,
                            "the agent on " + ThisHost.name() + " cannot accept its ranks: " + cause.getMessage()));
                }
            }
        }.start();
    }

    /** A JVM's first Unix-domain socket costs it tens of milliseconds, which an idle core can spend meanwhile. */
    public static void loadInBackground() {
        new Worker("braid-load") {
            @Override
            protected void work() throws IOException {
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).close();
            }
        }.start();
    }

    /** Takes a RELEASE, a CARD, a VANISHED, an INQUIRY or a VIEW from the launcher. */
    public void deliver(BootstrapFrame frame) {
        if (frame.kind() == Kind.INQUIRY) {
            inquire(frame);
            return;
        }
        if (frame.kind() == Kind.VIEW) {
            Viewer viewer = viewers.get(frame.rank());
            if (viewer != null) {
                viewer.deliver(frame);
            }
            return;
        }
        if (frame.kind() == Kind.CARD) {
            Connection asker = connections.get(frame.rank());
            if (asker != null) {
                asker.send(frame);
            }
            return;
        }
        BootstrapFrame toAll;
        synchronized (this) {
            toAll = frame.kind() == Kind.RELEASE
                    ? new BootstrapFrame(Kind.RELEASE, 0, frame.number(), cardsInBarrier)
                    : frame;
        }
        for (Connection connection : connections.values()) {
            if (connection.welcomed) {
                connection.send(toAll);
            }
        }
    }

    /** A rank that owes an answer is not asked again, or the questions to a stopped one would fill its socket. */
    private void inquire(BootstrapFrame inquiry) {
        for (int rank : welcomes.keySet()) {
            Connection connection = connections.get(rank);
            if (connection == null || !connection.welcomed || !connection.isAlive()) {
                ReportTopic absence =
                        connection == null || connection.isAlive() ? ReportTopic.BEFORE_INIT : ReportTopic.GONE;
                launcher.send(BootstrapFrame.of(Kind.REPORT, rank, absence.ordinal()));
            } else if (!connection.owesAnswer) {
                connection.owesAnswer = true;
                connection.send(inquiry);
            }
        }
    }

    /** Waits until all that a dead rank said has been passed on. */
    void drain(int rank) throws InterruptedException {
        Connection connection = connections.get(rank);
        if (connection != null) {
            // If the rank has ended well, a slow thread must not make it seem otherwise.
            connection.join(connection.active ? 10 * DRAIN_MS : DRAIN_MS);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Connection connection : connections.values()) {
            connection.socket.close();
        }
    }

    private synchronized void enterBarrier(int rank, BootstrapFrame frame) {
        if (frame.number() != 0) {
            changedCards.integer(rank).bytes(frame.body());
        }
        entered.add(rank);
        passBarrierOn(rank);
    }

    /** A rank that has gone after its Init counts as being in every barrier. */
    private synchronized void onVanished(int rank, boolean afterInit) {
        if (afterInit) {
            entered.remove(rank);
            vanished++;
        }
        launcher.send(BootstrapFrame.of(Kind.VANISHED, rank, vanished == welcomes.size() ? 1 : 0));
        passBarrierOn(rank);
    }

    private void passBarrierOn(int rank) {
        if (!entered.isEmpty() && entered.size() + vanished == welcomes.size()) {
            entered.clear();
            cardsInBarrier = changedCards.toBytes();
            changedCards = new FieldWriter();
            launcher.send(new BootstrapFrame(Kind.BARRIER, rank, 0, cardsInBarrier));
        }
    }

    private final class Connection extends Worker {
        private final BootstrapSocket socket;
        private volatile boolean active;
        private volatile boolean welcomed;
        private volatile boolean owesAnswer;

        Connection(BootstrapSocket socket) {
            super("braid-rank");
            this.socket = socket;
        }

        @Override
        protected void work() throws IOException, InterruptedException {
            try (socket) {
                BootstrapFrame hello = readFirst();
                if (hello.kind() == Kind.VIEW) {
                    show(hello);
                } else if (admit(hello)) {
                    serve(hello.rank());
                }
            }
        }

        private BootstrapFrame readFirst() throws IOException {
            try {
                return socket.read(LONGEST_FIRST_BODY);
            } finally {
                strangers.remove(socket);
            }
        }

        private void show(BootstrapFrame question) throws IOException, InterruptedException {
            int id = viewerIds.incrementAndGet();
            Viewer viewer = new Viewer();
            viewers.put(id, viewer);
            try {
                viewer.serve(id, question, socket, launcher);
            } finally {
                viewers.remove(id);
            }
        }

        private boolean admit(BootstrapFrame hello) throws InterruptedException {
            int rank = hello.rank();
            Welcome welcome = welcomes.get(rank);
            if (hello.kind() != Kind.HELLO || hello.number() != BootstrapFrame.VERSION) {
                send(BootstrapFrame.of(
                        Kind.REFUSED,
                        rank,
                        0,
                        "its Braid speaks version " + hello.number() + " of the bootstrap, and mpirun version "
                                + BootstrapFrame.VERSION));
                return false;
            }
            if (welcome == null) {
                send(BootstrapFrame.of(Kind.REFUSED, rank, 0, "no such rank runs on this host"));
                return false;
            }
            // A script may run one MPI program after another as the same rank.
            Connection earlier = connections.putIfAbsent(rank, this);
            if (earlier != null) {
                earlier.join(DRAIN_MS);
                if (earlier.isAlive() || !connections.replace(rank, earlier, this)) {
                    send(BootstrapFrame.of(
                            Kind.REFUSED,
                            rank,
                            1,
                            "a second process of rank " + rank + " called MPI.Init, and runs as a job of its own"));
                    return false;
                }
            }
            send(new BootstrapFrame(Kind.WELCOME, rank, 0, welcome.encode()));
            welcomed = true;
            return true;
        }

        private void serve(int rank) throws IOException {
            boolean aborted = false;
            boolean ready = false;
            try {
                while (true) {
                    BootstrapFrame frame = socket.read();
                    switch (frame.kind()) {
                        case BARRIER -> enterBarrier(rank, frame);
                        case REPORT -> {
                            if (frame.number() < ReportTopic.STATS.ordinal()) {
                                owesAnswer = false;
                            }
                            launcher.send(new BootstrapFrame(Kind.REPORT, rank, frame.number(), frame.body()));
                        }
                        case BEGIN, END, READY, GET, ABORT, ACCUSE -> {
                            active = frame.kind() == Kind.BEGIN || (active && frame.kind() != Kind.END);
                            aborted |= frame.kind() == Kind.ABORT;
                            ready = frame.kind() == Kind.READY || (ready && frame.kind() != Kind.BEGIN);
                            launcher.send(new BootstrapFrame(frame.kind(), rank, frame.number(), frame.body()));
                        }
                        default -> throw new IOException("a rank sent " + frame.kind());
                    }
                }
            } finally {
                if (active && !aborted) {
                    onVanished(rank, ready);
                }
            }
        }

        void send(BootstrapFrame frame) {
            try {
                socket.write(frame);
            } catch (IOException e) {
                // The rank has died, which the thread that reads from it reports.
            }
        }
    }
}
