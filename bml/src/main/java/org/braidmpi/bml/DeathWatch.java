package org.braidmpi.bml;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.rte.bootstrap.Bootstrap;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;

/**
 * Notices the deaths that no launcher tells of, by keeping a control connection to the process. So one is noticed even
 * if nothing has ever been sent to it.
 *
 * <p>Under a launcher that would let the others wait for ever, as srun does, each rank watches the next. Of two
 * connected jobs, the first members of the two groups watch each other: when either job dies, its first member does.
 * In a job that outlives its ranks, every member watches every member of the other job.
 */
public final class DeathWatch implements ControlPlane.Handler {
    private static final byte[] WATCHING = {};

    /** The sender has let go of the receiver's job, and may now end as it likes. */
    private static final byte[] LETTING_GO = {1};

    /** Starts the news that the sender has lost the way to a process, which the job and rank after it name. */
    private static final int CONDEMNED = 2;

    private final Bml bml;
    private final Bootstrap bootstrap;
    private final Set<Integer> connectedJobs = ConcurrentHashMap.newKeySet();
    private final Set<Integer> haveLetGo = ConcurrentHashMap.newKeySet();

    DeathWatch(Bml bml, Bootstrap bootstrap) {
        this.bml = bml;
        this.bootstrap = bootstrap;
    }

    /** Call it once the ranks' addresses are known. */
    void start() {
        if (!bootstrap.noticesDeaths() && next() != bootstrap.layout().rank()) {
            bml.control().send(next(), ControlPlane.Service.WATCH, WATCHING);
        }
    }

    /** From now on the death of this process of another job ends this job. */
    public void watchJobOf(int peer) {
        connectedJobs.add(peer);
        // With a route, the peer is remembered for as long as it lives, and so is the count of its control messages.
        bml.route(peer);
        bml.control().send(peer, ControlPlane.Service.WATCH, WATCHING);
    }

    /** This rank has come to depend on a process of another job. */
    void onHeld(int peer) {
        if (bml.deaths().areTolerated() && !bml.deaths().isGone(peer)) {
            bml.route(peer);
            bml.control().send(peer, ControlPlane.Service.WATCH, WATCHING);
        }
    }

    /** Tells all who may depend on the peer, and the ranks of its own job, whose mpirun then kills it. */
    void spreadDeathOf(int peer, String reason) {
        Peers peers = bml.peers();
        byte[] news = new FieldWriter()
                .integer(CONDEMNED)
                .longInteger(peers.job(peer))
                .integer(peers.rank(peer))
                .text(reason)
                .toBytes();
        for (int other = 0; other < peers.count(); other++) {
            if (other != peers.self()
                    && (!peers.isOfOtherJob(other) || bml.connectedPeers().isHeld(other))) {
                bml.control().send(other, ControlPlane.Service.WATCH, news);
            }
        }
    }

    private void onCondemned(int sender, FieldReader news) {
        news.integer();
        int peer = bml.peers().find(news.longInteger(), news.integer());
        String reason = news.text();
        bml.progress().postUrgently(() -> {
            if (peer >= 0 && bml.deaths().areTolerated() && !bml.deaths().isGone(sender)) {
                bml.deaths().onCondemned(peer, reason);
            }
        });
    }

    public void letGoOfJobOf(int peer) {
        if (connectedJobs.remove(peer)) {
            bml.control().send(peer, ControlPlane.Service.WATCH, LETTING_GO);
        }
    }

    @Override
    public void onMessage(int peer, byte[] message) {
        if (message.length > LETTING_GO.length) {
            onCondemned(peer, new FieldReader(message));
        } else if (message.length > 0) {
            haveLetGo.add(peer);
        } else {
            haveLetGo.remove(peer);
        }
    }

    @Override
    public void onFinished(int peer) {
        connectedJobs.remove(peer);
        haveLetGo.remove(peer);
    }

    @Override
    public void onGone(int peer, String reason) {
        if (!bml.deaths().areTolerated()) {
            endJobIfWatched(peer, reason);
        } else if (bml.peers().isOfOtherJob(peer)) {
            onFinished(peer);
            bml.progress().postUrgently(() -> bml.deaths().declare(peer));
        }
    }

    @Override
    public void onUnreachable(int peer, String reason) {
        if (!bml.deaths().areTolerated()) {
            endJobIfWatched(peer, reason);
        } else {
            // Without a control connection the pair could repair no link.
            String message = "lost " + bml.peers().describe(peer) + ": " + reason;
            bml.progress().postUrgently(() -> bml.peerLost(peer, message));
        }
    }

    private void endJobIfWatched(int peer, String reason) {
        boolean ofOtherJob = connectedJobs.contains(peer) && !haveLetGo.contains(peer);
        onFinished(peer);
        if ((!ofOtherJob && (bootstrap.noticesDeaths() || peer != next())) || bml.peersMayLeave()) {
            return;
        }
        // The rank's own thread may compute for hours, and this one must not block.
        Peers peers = bml.peers();
        String message = peers.describe(peers.self()) + ": lost " + (ofOtherJob ? "the connected job of " : "")
                + peers.describe(peer) + ": " + reason;
        new Thread(() -> bootstrap.abort(1, message), "braid-abort").start();
    }

    private int next() {
        return (bootstrap.layout().rank() + 1) % bootstrap.layout().size();
    }
}
