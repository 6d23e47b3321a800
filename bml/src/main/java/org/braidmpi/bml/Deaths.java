package org.braidmpi.bml;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.braidmpi.base.Warnings;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.BootstrapSettings;
import org.braidmpi.rte.bootstrap.Peers;

/**
 * The processes that a fault-tolerant job has lost. A rank of this job is dead when mpirun says so, and never because
 * a link broke. One of another job is dead when its host refuses a call. If it is only out of reach, this rank has
 * it killed, since the agreement on failures needs all who live to hear of the same deaths. Unless a method says
 * otherwise, use it inside the rank's lock.
 */
public final class Deaths {
    private final Bml bml;
    private final Bootstrap bootstrap;
    private final List<Integer> inOrder = new ArrayList<>();
    private final BitSet gone = new BitSet();
    private volatile boolean tolerated;

    Deaths(Bml bml, Bootstrap bootstrap) {
        this.bml = bml;
        this.bootstrap = bootstrap;
    }

    void start(boolean launcherTells) {
        boolean wanted = bml.settings().get(BootstrapSettings.FAULT_TOLERANCE);
        tolerated = wanted && (launcherTells || bootstrap.layout().size() == 1);
        if (tolerated) {
            // An agreement or a revocation may need this rank's answer while it computes.
            bml.progress().background().keepWatch();
        } else if (wanted && bootstrap.layout().rank() == 0) {
            Warnings.print("the setting " + BootstrapSettings.FAULT_TOLERANCE.name()
                    + " needs Braid's mpirun; under this launcher a death ends the job");
        }
    }

    /** From any thread: whether the job goes on after a death. */
    public boolean areTolerated() {
        return tolerated;
    }

    /** The dead peers, in the order in which this rank learned of them. */
    public List<Integer> inOrder() {
        return inOrder;
    }

    /** Whether the peer is dead, or is of another job and has finalized. */
    public boolean isGone(int peer) {
        return gone.get(peer);
    }

    /** From any thread. */
    public MpiError errorFor(int peer) {
        Peers peers = bml.peers();
        // A far rank's host would have to be asked for, of a launcher that the same failure may have cut off.
        String who = peers.isOfOtherJob(peer) ? peers.describe(peer) : "rank " + peer + " of MPI_COMM_WORLD";
        return new MpiError(ErrorClass.PROC_FAILED, who + " has died");
    }

    /** Call it during progress. */
    void declare(int peer) {
        if (!gone.get(peer)) {
            bml.router().takeLastWords(peer);
            inOrder.add(peer);
            end(peer, errorFor(peer), true);
        }
    }

    /** A process of another job has finalized, after all that it sent had arrived. */
    void onFinished(int peer) {
        if (tolerated && !gone.get(peer)) {
            end(peer, new MpiError(ErrorClass.PROC_FAILED, bml.peers().describe(peer) + " has called Finalize"), false);
        }
    }

    private void end(int peer, MpiError cause, boolean died) {
        gone.set(peer);
        bml.control().abandon(peer);
        bml.router().cutOff(peer);
        if (bml.peers().isOfOtherJob(peer)) {
            bml.connectedPeers().onFinished(peer);
        }
        bml.tellOfLoss(peer, cause, died);
    }

    /** The peer may be alive, but no way leads to it. */
    void suspect(int peer, String reason) {
        if (gone.get(peer)) {
            return;
        }
        if (!bml.peers().isOfOtherJob(peer)) {
            bootstrap.accuse(peer, reason);
        } else {
            bml.deathWatch().spreadDeathOf(peer, reason);
            declare(peer);
        }
    }

    /** Another process has lost the way to this one, and has left it for dead. */
    void onCondemned(int peer, String reason) {
        if (bml.peers().isOfOtherJob(peer)) {
            declare(peer);
        } else {
            bootstrap.accuse(peer, reason);
        }
    }
}
