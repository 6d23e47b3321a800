package org.braidmpi.rte.control;

import java.util.Map;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.rte.bootstrap.Peers;

/**
 * Small messages between ranks, whichever transports and launcher are in use. A connection opens on first need. It is
 * served by a thread of its own, so a rank answers even while it computes or hangs. Any thread may call it.
 */
public interface ControlPlane extends AutoCloseable {
    /** The largest message, in bytes. */
    int MAX_MESSAGE = 1 << 20;

    /** Who a message is for. The ordinal goes on the wire, so add at the end. */
    enum Service {
        ROUTING,
        DIAGNOSIS,
        WATCH,
        MEETING
    }

    /** Runs on the control plane's thread, and must not block. */
    interface Handler {
        void onMessage(int peer, byte[] message);

        /** No call has reached the peer in the time allowed. This is final. */
        void onUnreachable(int peer, String reason);

        /** As {@link #onUnreachable}, where the peer's host has said that its process is no longer there. */
        default void onGone(int peer, String reason) {
            onUnreachable(peer, reason);
        }

        /** The peer has closed its control plane in good order, and will read nothing more. */
        default void onFinished(int peer) {}
    }

    /** Sets the handler of a service. Call it before the first barrier of Init, after which messages may arrive. */
    void listen(Service service, Handler handler);

    /** Drops what is kept about a connected peer with which this rank has no open connection. */
    void forget(int peer);

    /** The peer is dead: nothing more is sent to it or taken from it, and no handler is told. */
    void abandon(int peer);

    /** Runs the task on the control plane's thread, unless the plane has closed by then. */
    void later(long millis, Runnable task);

    /** Queues a message and returns. Messages to one peer arrive once and in order, even if connections break. */
    void send(int peer, Service service, byte[] message);

    /** Makes authenticated sockets for a transport, and tells the handler of each. There is one such transport. */
    TransportSockets links(TransportSockets.Handler handler) throws Unavailable;

    /**
     * This rank's addresses, for {@link Peers#introduceSelf}. From now on it listens, and for other machines too if
     * {@code wide}.
     */
    Map<String, byte[]> addressesForOtherJobs(boolean wide);

    /** @param onNews runs on the control plane's thread when a caller, a message or an end arrives */
    JobPort openPort(boolean wide, Runnable onNews) throws Unavailable;

    /** Starts to connect to a port of any job. */
    PortChannel callPort(String name, Runnable onNews) throws Unavailable;

    /** As {@link #close}, with no goodbye, so that the peers take this rank for dead. */
    void drop();

    /** Closes every socket and joins the thread, within a deadline. */
    @Override
    void close();
}
