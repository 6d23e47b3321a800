package org.braidmpi.btl.tcp;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.rte.control.Sockets;
import org.jspecify.annotations.Nullable;

/** The open sockets of a rank: which to look at during progress, and which end a sleep. */
final class TcpConnections implements Consumer<SelectionKey> {
    /** Up to this many sockets are simply read. With more, one call asks the kernel which have something. */
    private static final int FEW = 2;

    private static final int FRAGMENTS_PER_TURN = 64;
    private static final int READS_BEFORE_LEAVING_SELECTOR = 200;

    final SocketBuffers chunks = new SocketBuffers();
    final DirectView view = new DirectView();
    final Pinning pinning;

    private final BtlContext context;
    private final List<TcpConnection> open = new ArrayList<>();

    /** Those that have frames to deliver or bytes to write, or had so lately. */
    private final List<TcpConnection> busy = new ArrayList<>();

    private final List<TcpConnection> ready = new ArrayList<>();
    private @Nullable Selector selector;
    private int sleepers;
    private int readsSinceSleep;
    private boolean draining;

    TcpConnections(BtlContext context) {
        this.context = context;
        pinning = new Pinning(context.settings());
    }

    void add(TcpConnection connection) throws IOException {
        open.add(connection);
        connection.wakeKey = context.wakeOn(connection.socket(), SelectionKey.OP_READ);
        if (selector == null && open.size() > FEW) {
            selector = Selector.open();
        }
        for (int i = open.size() - 1; selector != null && i >= 0 && open.get(i).pollKey == null; i--) {
            TcpConnection each = open.get(i);
            each.pollKey = each.socket().register(selector, interestOf(each), each);
        }
        wakeSleeper();
    }

    void remove(TcpConnection connection) {
        open.remove(connection);
        connection.close();
        SelectionKey key = connection.wakeKey;
        if (key != null && sleepers == 0 && key.selector().isOpen()) {
            // The JDK keeps the descriptor until that selector's next select, and this rank may never sleep.
            select(key.selector());
            context.wakeUp();
        }
    }

    void markBusy(TcpConnection connection) {
        if (!connection.listedBusy) {
            connection.listedBusy = true;
            busy.add(connection);
        }
        wakeSleeper();
    }

    /** Another thread has changed what the sleeping one should wait for. */
    private void wakeSleeper() {
        if (sleepers > 0) {
            context.wakeUp();
        }
    }

    /** Once all have finished, ends are expected. */
    void reportFailure(TcpEndpoint endpoint, String reason) {
        if (!draining) {
            context.linkFailed(endpoint.slot().peer(), endpoint, LinkFailure.RESET, reason);
        }
    }

    /**
     * A socket that a selector watches adds a twentieth to the latency of each packet, even while nobody selects. So a
     * rank that has not slept for a while takes its few sockets out of the sleep selector until it next does.
     */
    void onRead() {
        if (++readsSinceSleep != READS_BEFORE_LEAVING_SELECTOR || selector != null || sleepers > 0) {
            return;
        }
        Selector sleeping = null;
        for (TcpConnection connection : open) {
            sleeping = Objects.requireNonNull(connection.wakeKey).interestOps(0).selector();
            markBusy(connection);
        }
        if (sleeping != null) {
            // Only a select applies the change, and it may use up a wake-up that was meant for the next sleep.
            select(sleeping);
            context.wakeUp();
        }
    }

    int progress() {
        Selector many = selector;
        if (many != null) {
            return progressMany(many);
        }
        int events = 0;
        for (int i = 0; i < open.size(); i++) {
            events += open.get(i).advance(FRAGMENTS_PER_TURN);
        }
        return events;
    }

    private int progressMany(Selector many) {
        ready.clear();
        for (int i = busy.size() - 1; i >= 0; i--) {
            TcpConnection connection = busy.get(i);
            setInterest(connection.pollKey, connection);
            if (connection.needsTurn()) {
                ready.add(connection);
            }
            unlistIfIdle(i);
        }
        select(many);
        int events = 0;
        for (int i = 0; i < ready.size(); i++) {
            events += ready.get(i).advance(FRAGMENTS_PER_TURN);
        }
        return events;
    }

    private void select(Selector any) {
        try {
            any.selectNow(this);
        } catch (IOException e) {
            throw new MpiError(ErrorClass.INTERN, "the TCP sockets cannot be polled: " + Sockets.reason(e), e);
        }
    }

    @Override
    public void accept(SelectionKey key) {
        if (key.attachment() instanceof TcpConnection connection) {
            ready.add(connection);
        }
    }

    boolean prepareToSleep() {
        sleepers++;
        readsSinceSleep = 0;
        view.release();
        boolean idle = true;
        for (int i = busy.size() - 1; i >= 0; i--) {
            TcpConnection connection = busy.get(i);
            idle &= !connection.hasFrame();
            setInterest(connection.wakeKey, connection);
            setInterest(connection.pollKey, connection);
            unlistIfIdle(i);
        }
        return idle;
    }

    void awake() {
        sleepers--;
    }

    private void unlistIfIdle(int index) {
        TcpConnection connection = busy.get(index);
        if (!connection.isOpen() || (connection.isFlushed() && !connection.needsTurn())) {
            setInterest(connection.wakeKey, connection);
            connection.listedBusy = false;
            busy.set(index, busy.get(busy.size() - 1));
            busy.remove(busy.size() - 1);
        }
    }

    private static void setInterest(@Nullable SelectionKey key, TcpConnection connection) {
        if (key != null && connection.isOpen()) {
            key.interestOps(interestOf(connection));
        }
    }

    private static int interestOf(TcpConnection connection) {
        return SelectionKey.OP_READ | (connection.isFlushed() ? 0 : SelectionKey.OP_WRITE);
    }

    boolean isDraining() {
        return draining;
    }

    boolean drain() {
        draining = true;
        for (TcpConnection connection : open) {
            if (!connection.isFlushed()) {
                return false;
            }
        }
        return true;
    }

    void close() {
        for (TcpConnection connection : new ArrayList<>(open)) {
            if (draining) {
                connection.sayGoodbye();
            }
            connection.close();
        }
        open.clear();
        busy.clear();
        view.release();
        Sockets.discard(selector);
        selector = null;
        pinning.awaitLoader();
    }
}
