package org.braidmpi.rte.control;

import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.braidmpi.rte.control.SocketHandshake.Decision;
import org.jspecify.annotations.Nullable;

/** The one connection that a pair of processes has for a purpose, whichever of them calls and even if both do. */
abstract class PairConnection implements OutgoingCall.Owner {
    /** The numbers in a hello. Those from 0 are a transport's rails. */
    static final int CONTROL = -1;

    static final int WATCH = -2;
    static final int PORT = -3;

    private @Nullable OutgoingCall dial;
    private boolean connected;
    private boolean failed;

    /** @param called whether this end made the call */
    abstract void use(SocketChannel socket, boolean called);

    abstract void report(String failure);

    final boolean idle() {
        return dial == null && !connected && !failed;
    }

    final void call(OutgoingCall started, List<InetSocketAddress> targets) {
        dial = started;
        started.start(targets);
    }

    /**
     * When calls cross, the leading end keeps its own if the other may have accepted it already. The other end always
     * gives way, so exactly one call survives.
     */
    final Decision decide(boolean leading) {
        if (failed) {
            return Decision.NOT_OFFERED;
        }
        return connected || (leading && dial != null && dial.committed()) ? Decision.CROSSED : Decision.GO_ON;
    }

    final void admit(SocketChannel socket) {
        if (dial != null) {
            dial.cancel();
            dial = null;
        }
        connected = true;
        use(socket, false);
    }

    @Override
    public final void onConnected(SocketChannel socket) {
        dial = null;
        connected = true;
        use(socket, true);
    }

    @Override
    public final void onFailed(String reason) {
        dial = null;
        failed = true;
        report(reason);
    }
}
