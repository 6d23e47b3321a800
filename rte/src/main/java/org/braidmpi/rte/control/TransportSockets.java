package org.braidmpi.rte.control;

import java.nio.channels.SocketChannel;
import org.braidmpi.base.error.Unavailable;

/**
 * Authenticated sockets for a transport: at most one for each peer and rail, whichever end asks and even if both do.
 * A rail is one network between two hosts, and both ends number the rails alike.
 */
public interface TransportSockets {
    /** Runs on the control plane's thread, and must not block. */
    interface Handler {
        /** The socket, which is non-blocking, is now the handler's to use and close. The peer may have asked for it. */
        void onLinked(int peer, int rail, SocketChannel socket);

        /** No socket was made, and none will be. */
        void onLinkFailed(int peer, int rail, String reason);

        /** The network under a socket that was handed over has gone silent. */
        void onCut(int peer, String reason);
    }

    /** The most rails that two hosts use. */
    int MAX_RAILS = 8;

    /** How many rails may lead to the peer. Rail 0 takes any address that works; a further one has only its own. */
    int rails(int peer) throws Unavailable;

    /** Starts to connect, unless that has been done. */
    void connect(int peer, int rail);
}
