package org.braidmpi.btl.openib;

import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.btl.openib.queue.PortResources;
import org.braidmpi.btl.openib.queue.QueuePair;

/**
 * Sets up one connection. Both ends run the same steps, so it does not matter who begins, or if both do:
 *
 * <ol>
 *   <li>make a queue pair, and offer it over the control plane;
 *   <li>on the peer's offer, join the two, and say so;
 *   <li>when the peer has said so too, send a probe over the fabric;
 *   <li>when that probe is acknowledged and the peer's has arrived, let data flow.
 * </ol>
 *
 * The probes fill a packet, and so show that the fabric joins the two ports at their MTU.
 */
final class Handshake {
    private enum State {
        IDLE,
        OFFERED,
        JOINED,
        PROBING,
        OVER
    }

    private final OpenibEndpoint connection;
    private final Rail rail;
    private State state = State.IDLE;
    private boolean probeAcknowledged;
    private boolean peerProbeArrived;

    Handshake(OpenibEndpoint connection, Rail rail) {
        this.connection = connection;
        this.rail = rail;
    }

    void begin() {
        if (state != State.IDLE) {
            return;
        }
        state = State.OFFERED;
        try {
            QueuePair qp = rail.createQueuePair(connection);
            connection.attach(qp);
            send(new HandshakeMessage(
                    HandshakeMessage.Step.OFFER,
                    connection.number(),
                    connection.isTrial(),
                    qp.number(),
                    qp.firstPacket(),
                    qp.receives().window(),
                    rail.resources().tuning().fragmentBytes(),
                    ""));
        } catch (NativeFailure | Unavailable e) {
            connection.fail(String.valueOf(e.getMessage()));
        }
    }

    void onGreeting(HandshakeMessage greeting) {
        if (rail.isClosed() || connection.isOver()) {
            return;
        }
        switch (greeting.step()) {
            case OFFER -> onOffer(greeting);
            case READY -> probe();
            case REFUSAL -> connection.onRefused(greeting.reason());
        }
    }

    private void onOffer(HandshakeMessage offer) {
        if (state == State.IDLE && rail.isDraining()) {
            // This rank may have said already that it is drained.
            connection.fail("it is in Finalize");
        }
        begin();
        if (state != State.OFFERED) {
            return;
        }
        if (offer.window() < 1 || offer.fragmentBytes() < Endpoint.WHOLE_BYTES) {
            connection.fail("the peer's offer is malformed: " + offer);
            return;
        }
        try {
            Channel channel = connection.channel();
            PortResources port = rail.resources();
            channel.queuePair()
                    .connect(connection.ports(), offer.queuePair(), offer.firstPacket(), port.port(), port.tuning());
            channel.setPeerLimits(offer.window(), offer.fragmentBytes());
            state = State.JOINED;
            send(HandshakeMessage.Step.READY, "");
        } catch (NativeFailure e) {
            if (e.errno() == NativeFailure.ETIMEDOUT) {
                rail.noteSilence(connection.peer(), connection.ports().remote(), e.getMessage());
            }
            connection.fail(e.getMessage());
        }
    }

    private void probe() {
        if (state == State.JOINED) {
            state = State.PROBING;
            connection.channel().sendProbe();
        }
    }

    void onProbeAcknowledged() {
        probeAcknowledged = true;
        finishIfProven();
    }

    /** It may overtake the peer's word that it is ready, and means the same. */
    void onPeerProbe() {
        peerProbeArrived = true;
        probe();
        finishIfProven();
    }

    private void finishIfProven() {
        if (state == State.PROBING && probeAcknowledged && peerProbeArrived) {
            connection.open();
        }
    }

    void refuse(String reason) {
        send(HandshakeMessage.Step.REFUSAL, reason);
    }

    private void send(HandshakeMessage.Step step, String reason) {
        send(new HandshakeMessage(step, connection.number(), connection.isTrial(), 0, 0, 0, 0, reason));
    }

    void end() {
        state = State.OVER;
    }

    private void send(HandshakeMessage greeting) {
        rail.context().sendControl(connection.peer(), greeting.encode());
    }
}
