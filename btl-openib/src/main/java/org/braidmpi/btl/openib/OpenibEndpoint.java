package org.braidmpi.btl.openib;

import java.util.Objects;
import java.util.function.Consumer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.btl.openib.port.PortPair;
import org.braidmpi.btl.openib.queue.QueuePair;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rdma.RdmaTransfers;
import org.jspecify.annotations.Nullable;

/** The endpoint for one peer on one rail, through its whole life. It has a {@link Channel} only once it is used. */
final class OpenibEndpoint extends Endpoint {
    private enum State {
        UNCONNECTED,
        OPEN,

        /** It has failed or been released, and the BML is taking the pair elsewhere. */
        OVER
    }

    private final Rail rail;
    private final int peer;
    private final PortPair ports;
    private final int number;
    private final @Nullable Consumer<Boolean> trialListener;
    private final Handshake handshake;
    private final @Nullable RdmaTransfers transfers;
    private @Nullable Channel channel;

    /** The channel while it carries data, so that a send makes one test. */
    private @Nullable Channel open;

    private State state = State.UNCONNECTED;
    private String failure = "it is closed";

    /** The peer's word that its end has broken, until this end acts on it. */
    private @Nullable String refusal;

    private boolean sending;

    /**
     * @param number its place among the connections to this peer
     * @param trialListener set if it is to carry nothing, and only to find out whether it connects
     */
    OpenibEndpoint(
            Rail rail,
            int peer,
            PortPair ports,
            int number,
            boolean peerHasSeveralPorts,
            @Nullable Consumer<Boolean> trialListener) {
        this.rail = rail;
        this.peer = peer;
        this.ports = ports;
        this.number = number;
        this.trialListener = trialListener;
        handshake = new Handshake(this, rail);
        transfers = ports.reads() > 0 ? new VerbsTransfers(this, rail, peerHasSeveralPorts) : null;
    }

    @Override
    public int send(int kind, long h0, long h1, long h2, Cursor data, int length) {
        Channel ready = ready();
        return ready == null ? REFUSED : ready.send(kind, h0, h1, h2, data, length);
    }

    @Override
    public boolean copyLastPayload(int from, Region to, int offset, int length) {
        return open != null && open.copyLastPayload(from, to, offset, length);
    }

    /** The channel if data may flow. Otherwise it returns null, and begins to connect if it never has. */
    @Nullable
    Channel ready() {
        if (open == null) {
            throwIfUnusable();
            handshake.begin();
        }
        return open;
    }

    void throwIfUnusable() {
        if (rail.isClosed()) {
            throw error();
        }
    }

    MpiError error() {
        return new MpiError(
                ErrorClass.OTHER,
                "the openib connection to " + rail.context().peers().describe(peer) + " has ended: " + failure);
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

    int number() {
        return number;
    }

    boolean isTrial() {
        return trialListener != null;
    }

    boolean isOver() {
        return state == State.OVER;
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
            rail.noteAnswer(peer, ports.remote());
            if (trialListener != null) {
                trialListener.accept(true);
            }
        }
    }

    /** Something went wrong at this end. Only the first cause is reported; what follows from it is noise. */
    void fail(String cause) {
        String reason = "from " + ports.local().name() + " to " + ports.remote().name() + ", " + cause;
        if (state == State.UNCONNECTED) {
            handshake.refuse(reason);
            if (!isTrial()) {
                rail.warnOfFallback(peer, reason);
            }
        }
        end(refusal == null ? reason : reason + "; " + refusal);
    }

    /** Failed transfers are done again by messages, which must not overtake the rest of the one being sent. */
    void failWhileSending(String cause) {
        sending = true;
        fail(cause);
        sending = false;
        rail.context().post(this::failTransfers);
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

    private void end(String reason) {
        if (state == State.OVER) {
            return;
        }
        boolean wasOpen = state == State.OPEN;
        stop(reason);
        if (trialListener == null && (wasOpen || !rail.isDraining())) {
            rail.context().linkFailed(peer, this, wasOpen ? LinkFailure.CUT : LinkFailure.NO_CONNECTION, reason);
        } else if (trialListener != null && !wasOpen) {
            trialListener.accept(false);
        }
        failTransfers();
    }

    /** See {@link Btl#release}. */
    void release() {
        if (state != State.OVER) {
            stop("the pair has left it");
        }
        failTransfers();
        rail.remove(this, channel);
    }

    private void stop(String reason) {
        state = State.OVER;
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
            case OVER -> true;
        };
    }

    void onClosed() {
        open = null;
        channel().onClosed();
        failTransfers();
    }

    private void failTransfers() {
        if (transfers != null && !transfers.isIdle() && !sending) {
            transfers.failAll(error());
        }
    }
}
