package org.braidmpi.btl.openib;

import java.util.List;
import java.util.Objects;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.btl.openib.port.PortPair;
import org.braidmpi.btl.openib.queue.QueuePair;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** The endpoint for one peer on one rail, through its whole life. It has a {@link Channel} only once it is used. */
final class OpenibEndpoint extends Endpoint {
    private enum State {
        UNCONNECTED,
        OPEN,

        /** It never opened; the BML is taking the pair elsewhere. */
        DROPPED,

        BROKEN
    }

    private final Rail rail;
    private final int peer;
    private final PortPair ports;
    private final List<OpenibEndpoint> siblings;
    private final Handshake handshake;
    private final @Nullable RdmaTransfers transfers;
    private @Nullable Channel channel;

    /** The channel while it carries data, so that a send makes one test. */
    private @Nullable Channel open;

    private State state = State.UNCONNECTED;
    private String failure = "";

    /** The peer's word that its end has broken, until this end acts on it. */
    private @Nullable String refusal;

    /** {@code siblings} are all the connections to this peer, the first of which carries what is ordered. */
    OpenibEndpoint(Rail rail, int peer, PortPair ports, List<OpenibEndpoint> siblings) {
        this.rail = rail;
        this.peer = peer;
        this.ports = ports;
        this.siblings = siblings;
        handshake = new Handshake(this, rail);
        transfers = ports.reads() > 0 ? new RdmaTransfers(this, rail) : null;
    }

    @Override
    public int send(int kind, long h0, long h1, long h2, Cursor data, int length) {
        Channel ready = ready();
        return ready == null ? REFUSED : ready.send(kind, h0, h1, h2, data, length);
    }

    /** The channel if data may flow. Otherwise it begins to connect and returns null, or throws if it never will. */
    @Nullable
    Channel ready() {
        if (open == null) {
            throwIfUnusable();
            handshake.begin();
        }
        return open;
    }

    void throwIfUnusable() {
        if (rail.isClosed() || state == State.BROKEN) {
            throw error();
        }
    }

    MpiError error() {
        String lost = rail.context().peers().describe(peer);
        return state == State.BROKEN
                ? new JobFailed("lost " + lost + " over openib: " + failure)
                : new MpiError(ErrorClass.OTHER, "the openib connection to " + lost + " is closed");
    }

    @Override
    public int poll() {
        return rail.progress(true);
    }

    @Override
    public @Nullable RdmaTransfers rdma() {
        return transfers;
    }

    int peer() {
        return peer;
    }

    PortPair ports() {
        return ports;
    }

    Handshake handshake() {
        return handshake;
    }

    Channel channel() {
        return Objects.requireNonNull(channel);
    }

    boolean hasQueuePair(long handle) {
        return channel != null && channel.queuePair().handle() == handle;
    }

    void attach(QueuePair qp) {
        channel = new Channel(this, rail, qp);
        rail.add(channel);
    }

    void open() {
        if (state == State.UNCONNECTED) {
            state = State.OPEN;
            open = channel;
            handshake.end();
        }
    }

    /** Something went wrong at this end. Only the first cause is reported; what follows from it is noise. */
    void fail(String cause) {
        String reason = "from " + ports.local().name() + " to " + ports.remote().name() + ", " + cause;
        if (state == State.UNCONNECTED) {
            handshake.refuse(reason);
            rail.warnOfFallback(peer, reason);
        }
        end(refusal == null ? reason : reason + "; " + refusal);
    }

    void onRefused(String reason) {
        refusal = rail.context().peers().describe(peer) + " could not connect: " + reason;
        endIfRefused();
    }

    /**
     * A faulty read or write breaks the peer's end too, and the peer's word may overtake the completion that names the
     * cause. Every transfer gets a completion, so those under way are waited for.
     */
    void endIfRefused() {
        if (refusal != null && (transfers == null || transfers.isIdle())) {
            end(refusal);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void end(String reason) {
        if (state == State.OPEN) {
            stop(State.BROKEN, reason);
            rail.context().peerFailed(peer, reason);
            failTransfers();
        } else if (state == State.UNCONNECTED) {
            stop(State.DROPPED, reason);
            if (siblings.get(0) == this) {
                // The pair leaves this transport, so no other handshake of it would be answered.
                for (OpenibEndpoint sibling : siblings) {
                    if (sibling.state == State.UNCONNECTED) {
                        sibling.stop(State.DROPPED, reason);
                    }
                }
            }
            if (!rail.isDraining()) {
                rail.context().connectFailed(peer, this, reason);
            }
        }
    }

    private void stop(State last, String reason) {
        state = last;
        failure = reason;
        open = null;
        handshake.end();
        if (channel != null) {
            channel.halt();
        }
    }

    /** Returns whether this end is sure that nothing more will travel on the connection. */
    boolean drain() {
        return switch (state) {
            case UNCONNECTED -> false;
            case OPEN -> (transfers == null || transfers.isIdle()) && channel().drain();
            case DROPPED, BROKEN -> true;
        };
    }

    void onClosed() {
        open = null;
        channel().onClosed();
        failTransfers();
    }

    private void failTransfers() {
        if (transfers != null && !transfers.isIdle()) {
            transfers.failAll(error());
        }
    }
}
