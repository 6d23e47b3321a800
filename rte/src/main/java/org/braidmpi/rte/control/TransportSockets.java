package org.braidmpi.rte.control;

import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.braidmpi.base.error.Unavailable;

/**
 * Authenticated sockets for a transport: at most one for each {@link Slot}, whichever end asks and even if both do. A
 * rail is one network between two hosts, and both ends number the rails alike.
 */
public interface TransportSockets {
    /** The most rails that two hosts use. */
    int MAX_RAILS = 8;

    /** The place of one socket. A later generation replaces an earlier one, and both ends count them alike. */
    record Slot(int peer, int rail, int generation) {}

    /** Runs on the control plane's thread, and must not block. */
    interface Handler {
        /** The socket, which is non-blocking, is now the handler's to use and close. The peer may have asked for it. */
        void onLinked(Slot slot, SocketChannel socket);

        /** No socket was made, and none will be in this generation. */
        void onLinkFailed(Slot slot, String reason);

        /** The network under a socket that was handed over has gone silent. */
        void onCut(Slot slot, String reason);
    }

    /** How many rails may lead to the peer. Rail 0 takes any address that works; a further one has only its own. */
    int rails(int peer) throws Unavailable;

    /** Starts to connect, unless that has been done. */
    void connect(Slot slot);

    /** Tells the listener, on the control plane's thread, whether the rail's own address answers a call. */
    void probe(int peer, int rail, Consumer<Boolean> listener);
}
