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

    /** That of the socket in use, or of the call under way. */
    int generation;

    private @Nullable OutgoingCall dial;
    private @Nullable InetSocketAddress remote;
    private boolean closed;

    /** @param called whether this end made the call */
    abstract void use(SocketChannel socket, InetSocketAddress at, boolean called);

    abstract void report(String failure, OutgoingCall.Verdict verdict);

    /** The network that leads to {@link #remote} has gone silent. */
    abstract void onCut(String reason);

    /** The other end of the socket in use, or null if there is none. */
    final @Nullable InetSocketAddress remote() {
        return remote;
    }

    final boolean isIdle() {
        return dial == null && remote == null && !closed;
    }

    final boolean isCalling() {
        return dial != null;
    }

    final void call(OutgoingCall started, List<InetSocketAddress> targets) {
        dial = started;
        started.start(targets);
    }

    /**
     * When calls cross, the leading end keeps its own if the other may have accepted it already. The other end always
     * gives way, so exactly one call survives. A caller of a later generation has lost the socket in use.
     */
    final Decision decide(boolean leading, int callers) {
        if (closed) {
            return Decision.NOT_OFFERED;
        }
        boolean crossed = remote != null ? callers <= generation : leading && dial != null && dial.committed();
        return crossed ? Decision.CROSSED : Decision.GO_ON;
    }

    final void admit(SocketChannel socket, int callers) {
        hangUp();
        generation = callers;
        connect(socket, false);
    }

    /** Forgets the socket or the call, so that another can be made. */
    final void hangUp() {
        if (dial != null) {
            dial.cancel();
        }
        dial = null;
        remote = null;
    }

    /** No call is made or taken any more. */
    final void close() {
        hangUp();
        closed = true;
    }

    @Override
    public final void onConnected(SocketChannel socket) {
        dial = null;
        connect(socket, true);
    }

    private void connect(SocketChannel socket, boolean called) {
        InetSocketAddress at = Sockets.remoteOf(socket);
        remote = at;
        use(socket, at, called);
    }

    @Override
    public final void onFailed(String reason, OutgoingCall.Verdict verdict) {
        dial = null;
        report(reason, verdict);
    }
}
