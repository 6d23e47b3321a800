package org.braidmpi.bml.link;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.braidmpi.base.Warnings;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.bml.btl.PartSink;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Poller;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;
import org.braidmpi.rte.control.NetSettings;
import org.jspecify.annotations.Nullable;

/** All the {@link Link}s of a rank. Unless a method says otherwise, use it inside the rank's lock. */
public final class Links implements LinkHost, Poller {
    /** The layer that routes over the links. As a sink, it takes what they receive. */
    public interface Owner extends FragmentSink {
        /** No way to the peer is left. */
        void onNoWay(int peer, boolean wasConnected, Map<String, String> reasons);

        JobFailed brokenProtocol(int peer, String what);
    }

    private final Owner owner;
    private final Peers peers;
    private final ControlPlane control;
    private final Progress progress;
    private final BlockPool blocks;
    private final LogBudget budget;
    private final Link.Patience patience;
    private final Map<Integer, Link> links = new HashMap<>();
    private final List<Link> busy = new ArrayList<>();

    public Links(
            Owner owner, Peers peers, ControlPlane control, Progress progress, BlockPool blocks, Settings settings) {
        this.owner = owner;
        this.peers = peers;
        this.control = control;
        this.progress = progress;
        this.blocks = blocks;
        budget = new LogBudget(settings.get(LinkSettings.LOG_LIMIT), peers.count() - 1);
        patience =
                new Link.Patience(settings.get(NetSettings.CONNECT_TIMEOUT), settings.get(NetSettings.REPAIR_TIMEOUT));
        progress.background().keepWatch();
    }

    /** A link over the best of these transports. It has no endpoints until it is {@linkplain Link#start started}. */
    public Link add(int peer, List<Transport> transports) {
        Link link = new Link(peer, peers.precedes(peer), transports, this, budget, patience, progress.backlog());
        links.put(peer, link);
        return link;
    }

    public void forget(int peer) {
        Link link = links.remove(peer);
        if (link != null) {
            link.close();
        }
    }

    /** Asks each of these peers to acknowledge all, and returns the condition that they have, or have gone. */
    public Condition settle(IntPredicate ofPeer, boolean nudging) {
        List<Link> unsettled = new ArrayList<>();
        for (Link link : links.values()) {
            if (ofPeer.test(link.peer()) && !link.streams().isSettled()) {
                unsettled.add(link);
                link.streams().settle();
                if (nudging) {
                    link.nudge();
                }
            }
        }
        return () -> unsettled.stream().allMatch(link -> link.streams().isSettled());
    }

    @Override
    public void onBusy(Link link) {
        if (busy.isEmpty()) {
            progress.add(this);
        }
        busy.add(link);
    }

    @Override
    public int progress() {
        int events = 0;
        for (int i = busy.size() - 1; i >= 0; i--) {
            Streams streams = busy.get(i).streams();
            events += streams.work();
            if (!streams.busy) {
                busy.set(i, busy.get(busy.size() - 1));
                busy.remove(busy.size() - 1);
            }
        }
        if (busy.isEmpty()) {
            progress.remove(this);
        }
        return events;
    }

    @Override
    public boolean prepareToSleep() {
        boolean quiet = true;
        for (int i = 0; i < busy.size(); i++) {
            quiet &= !busy.get(i).streams().endRecalledLoans();
        }
        return quiet;
    }

    @Override
    public void deliver(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        owner.deliver(peer, kind, h0, h1, h2, data, offset, length);
    }

    @Override
    public @Nullable PartSink partsFor(int kind) {
        return owner.partsFor(kind);
    }

    @Override
    public void deliveredInParts(int peer, int kind) {
        owner.deliveredInParts(peer, kind);
    }

    @Override
    public BlockPool blocks() {
        return blocks;
    }

    @Override
    public long now() {
        return System.nanoTime();
    }

    @Override
    public void tell(int peer, byte[] message) {
        control.send(peer, ControlPlane.Service.ROUTING, message);
    }

    @Override
    public void later(long millis, Runnable task) {
        control.later(millis, () -> progress.postUrgently(task));
    }

    @Override
    public void announce(int peer, String what) {
        Warnings.print(
                "the link between " + peers.describe(peers.self()) + " and " + peers.describe(peer) + " " + what);
    }

    @Override
    public void giveUp(Link link, Map<String, String> reasons) {
        owner.onNoWay(link.peer(), link.wasConnected(), reasons);
    }

    @Override
    public String atThisRank(String reason) {
        return reason + " (at rank " + peers.self() + ")";
    }

    @Override
    public JobFailed brokenProtocol(int peer, String what) {
        return owner.brokenProtocol(peer, what);
    }
}
