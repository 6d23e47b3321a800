package org.braidmpi.rte.bootstrap;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.IntConsumer;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;
import org.jspecify.annotations.Nullable;

/**
 * A rank that Braid's launcher started. It talks to the agent of its host, over a socket in a folder that only this
 * user can enter. The cards of its own host come with each barrier; any other is fetched when it is first needed.
 */
public final class AgentBootstrap extends ProcessBootstrap implements ReportLine {
    public static final String SOCKET_VARIABLE = "BRAID_AGENT";
    public static final String RANK_VARIABLE = "BRAID_RANK";

    /** An aborting rank stays until the launcher ends it, lest its peers report its death first. */
    private static final int ABORT_WAIT_MS = 3000;

    private final BootstrapSocket socket;
    private final JobLayout layout;
    private final byte[] secret;
    private final Map<Integer, byte[]> cards = new HashMap<>();
    private final Queue<Runnable> inBarrier = new ArrayDeque<>();
    private volatile boolean disconnected;
    private volatile @Nullable Witness witness;
    private volatile @Nullable IntConsumer exitListener;

    private AgentBootstrap(BootstrapSocket socket, int rank, Welcome welcome) {
        this.socket = socket;
        this.layout = welcome.layoutOf(rank);
        this.secret = welcome.secret();
    }

    /** Joins the job. Returns null in a rank's child process, which has only inherited the variables. */
    public static @Nullable AgentBootstrap join(String socketPath, @Nullable String rankText) {
        boolean interrupted = Thread.interrupted();
        try {
            int rank = Integer.parseInt(String.valueOf(rankText));
            BootstrapSocket socket =
                    BootstrapSocket.interruptProof(SocketChannel.open(UnixDomainSocketAddress.of(socketPath)));
            socket.write(BootstrapFrame.of(Kind.HELLO, rank, BootstrapFrame.VERSION));
            BootstrapFrame answer = socket.read();
            if (answer.kind() != Kind.WELCOME) {
                socket.close();
                if (answer.number() == 0) {
                    throw new IOException(answer.text());
                }
                print(answer.text());
                return null;
            }
            AgentBootstrap bootstrap = new AgentBootstrap(socket, rank, Welcome.decode(answer.body()));
            bootstrap.new Reader().start();
            return bootstrap;
        } catch (IOException | IllegalArgumentException e) {
            throw new JobFailed("rank " + rankText + " cannot join its job through mpirun's socket " + socketPath + ": "
                    + e.getMessage());
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public JobLayout layout() {
        return layout;
    }

    @Override
    public byte[] secret() {
        return secret.clone();
    }

    @Override
    public ReportLine reportLine() {
        return this;
    }

    @Override
    public void report(ReportTopic topic, byte[] body) {
        send(new BootstrapFrame(Kind.REPORT, layout.rank(), topic.ordinal(), body));
    }

    @Override
    public void answerWith(Witness newWitness) {
        witness = newWitness;
    }

    private void answer(BootstrapFrame inquiry) {
        Witness asked = witness;
        if (asked == null) {
            report(ReportTopic.IN_INIT, new byte[0]);
        } else {
            asked.onInquiry(inquiry.number() != 0);
        }
    }

    @Override
    public void begin() {
        witness = null;
        super.begin();
        send(BootstrapFrame.of(Kind.BEGIN, layout.rank(), 0));
    }

    @Override
    public boolean onExit(IntConsumer listener) {
        exitListener = listener;
        return true;
    }

    @Override
    public void accuse(int rank, String reason) {
        send(BootstrapFrame.of(Kind.ACCUSE, layout.rank(), rank, reason));
    }

    @Override
    public void ready(boolean finalizeIsOptional) {
        send(BootstrapFrame.of(Kind.READY, layout.rank(), finalizeIsOptional ? 1 : 0));
    }

    @Override
    public void barrier(Runnable released) {
        synchronized (this) {
            inBarrier.add(released);
        }
        byte[] card = takeChangedValues();
        send(
                card == null
                        ? BootstrapFrame.of(Kind.BARRIER, layout.rank(), 0)
                        : new BootstrapFrame(Kind.BARRIER, layout.rank(), 1, card));
    }

    @Override
    public synchronized byte @Nullable [] get(int rank, String key) {
        boolean interrupted = false;
        byte[] card;
        while ((card = cards.get(rank)) == null) {
            send(BootstrapFrame.of(Kind.GET, layout.rank(), rank));
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return valueIn(card, key);
    }

    @Override
    public void end() {
        send(BootstrapFrame.of(Kind.END, layout.rank(), 0));
        super.end();
    }

    @Override
    int reportAbort(int code, String message) {
        String bounded = message.length() > 1 << 20 ? message.substring(0, 1 << 20) : message;
        if (send(BootstrapFrame.of(Kind.ABORT, layout.rank(), code, bounded))) {
            return ABORT_WAIT_MS;
        }
        print(message);
        return 0;
    }

    @Override
    boolean isWatched() {
        return true;
    }

    @Override
    public void disconnect() {
        disconnected = true;
        socket.close();
    }

    /** A failure is left to the reader, which sees it too. */
    private boolean send(BootstrapFrame frame) {
        try {
            socket.write(frame);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private synchronized void keepCard(BootstrapFrame frame) {
        cards.put(frame.number(), frame.body());
        notifyAll();
    }

    private synchronized Runnable release(BootstrapFrame frame) {
        if (frame.number() != 0) {
            cards.clear();
        }
        FieldReader neighbours = new FieldReader(frame.body());
        while (neighbours.hasMore()) {
            cards.put(neighbours.integer(), neighbours.bytes());
        }
        return inBarrier.remove();
    }

    private final class Reader extends Thread {
        Reader() {
            super("braid-bootstrap");
            setDaemon(true);
        }

        /** A program may interrupt every thread of its group, after which a select would never wait again. */
        @Override
        public void interrupt() {}

        @Override
        public void run() {
            try {
                while (true) {
                    BootstrapFrame frame = socket.read();
                    if (frame.kind() == Kind.CARD) {
                        keepCard(frame);
                    } else if (frame.kind() == Kind.INQUIRY) {
                        answer(frame);
                    } else if (frame.kind() == Kind.VANISHED) {
                        IntConsumer listener = exitListener;
                        if (listener != null) {
                            listener.accept(frame.rank());
                        }
                    } else {
                        release(frame).run();
                    }
                }
            } catch (IOException e) {
                if (!disconnected) {
                    halt(1, who() + " has lost mpirun");
                }
            }
        }
    }
}
