package org.braidmpi.bml;

import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;

/**
 * Ends the job when a rank dies under a launcher that would let the others wait for ever, as srun does. Each rank keeps
 * a control connection to the next, so some rank notices even if none has talked to the dead one.
 */
final class DeathWatch implements ControlPlane.Handler {
    private final Bml bml;
    private final Bootstrap bootstrap;

    DeathWatch(Bml bml, Bootstrap bootstrap) {
        this.bml = bml;
        this.bootstrap = bootstrap;
    }

    /** Call it once the ranks' addresses are known. */
    void start() {
        if (!bootstrap.noticesDeaths() && next() != bootstrap.layout().rank()) {
            bml.control().send(next(), ControlPlane.Service.WATCH, new byte[0]);
        }
    }

    @Override
    public void onMessage(int peer, byte[] message) {}

    @Override
    public void onUnreachable(int peer, String reason) {
        if (bootstrap.noticesDeaths() || peer != next() || bml.peersMayLeave()) {
            return;
        }
        // The rank's own thread may compute for hours, and this one must not block.
        Peers peers = bml.peers();
        Runnable abort = () ->
                bootstrap.abort(1, peers.describe(peers.self()) + ": lost " + peers.describe(peer) + ": " + reason);
        new Thread(abort, "braid-abort").start();
    }

    private int next() {
        return (bootstrap.layout().rank() + 1) % bootstrap.layout().size();
    }
}
