package org.braidmpi.rte.control;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.rte.control.OutgoingCall.Verdict;

/**
 * Notices a cut network, by one connection that carries nothing to each address that this rank has called. The kernel
 * probes only idle connections, and takes a quarter of an hour to give up on one with data in flight.
 */
final class Watches {
    /** Before a watch that has ended is made anew. Its process may be only the first of the host's to finish. */
    private static final long PAUSE_MILLIS = 1000;

    private final PairConnections all;
    private final Map<InetAddress, Watch> watches = new HashMap<>();

    Watches(PairConnections all) {
        this.all = all;
    }

    /** This rank has called the peer there. */
    void add(int peer, InetSocketAddress at) {
        if (at.getAddress().isLoopbackAddress()) {
            return;
        }
        Watch watch = watches.get(at.getAddress());
        if (watch == null) {
            watch = new Watch(at.getAddress());
            watches.put(at.getAddress(), watch);
            watch.listeners.put(peer, at);
            watch.call();
        } else {
            watch.listeners.put(peer, at);
        }
    }

    /** A peer's watch serves this end too. */
    void admit(SocketChannel socket) {
        new Watch(Sockets.remoteOf(socket).getAddress()).onConnected(socket);
    }

    private final class Watch implements OutgoingCall.Owner {
        private final InetAddress address;

        /** The processes that could hold the other end. The first one does. */
        private final Map<Integer, InetSocketAddress> listeners = new LinkedHashMap<>();

        Watch(InetAddress address) {
            this.address = address;
        }

        void call() {
            if (listeners.isEmpty()) {
                watches.remove(address, this);
            } else {
                Map.Entry<Integer, InetSocketAddress> first =
                        listeners.entrySet().iterator().next();
                all.dial(first.getKey(), PairConnection.WATCH, 0, this).start(List.of(first.getValue()));
            }
        }

        @Override
        public void onConnected(SocketChannel socket) {
            try {
                Sockets.probeWhenIdle(socket, all.sockets.silenceSeconds());
                all.loop.register(socket, SelectionKey.OP_READ, new ControlEventLoop.Party() {
                    @Override
                    public void onReady() {
                        onEnd(socket);
                    }
                });
            } catch (IOException e) {
                onEnd(socket);
            }
        }

        private void onEnd(SocketChannel socket) {
            try (socket) {
                socket.read(ByteBuffer.allocate(1));
            } catch (IOException e) {
                // A reset, like the end of the stream, comes from a host that is there.
                if (!Sockets.reason(e).contains("reset") && !Sockets.reason(e).contains("abort")) {
                    cut("nothing has come from " + address.getHostAddress() + " for " + all.sockets.silenceSeconds()
                            + " s");
                    return;
                }
            }
            all.loop.later(PAUSE_MILLIS, this::call);
        }

        @Override
        public void onFailed(String reason, Verdict verdict) {
            if (verdict == Verdict.UNKNOWN) {
                cut(reason);
            } else {
                listeners.remove(listeners.keySet().iterator().next());
                call();
            }
        }

        private void cut(String reason) {
            watches.remove(address, this);
            all.onCut(address, reason);
        }
    }
}
