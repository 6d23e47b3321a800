package org.braidmpi.bml;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.route.Outgoing;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rte.bootstrap.ConnectedProcess;

/**
 * How much this rank depends on the processes of other jobs. While a communicator holds a connected peer, the connected
 * peer's death ends this job; afterwards it may go as it likes. Use it inside the rank's lock.
 */
public final class ConnectedPeers implements FragmentHandler {
    private static final int LEAVING = Protocol.CONNECTED_PEERS;
    private static final int MAY_LEAVE = Protocol.CONNECTED_PEERS | 1 << Protocol.TYPE_SHIFT;

    private final Bml bml;
    private final Cursor nothing = new Cursor();
    private final Map<Integer, Integer> holds = new HashMap<>();

    /** Connected peers that may still need what this rank sent, because no disconnect has shown otherwise. */
    private final BitSet unsettled = new BitSet();

    private final BitSet waitingForUs = new BitSet();
    private final BitSet awaited = new BitSet();
    private final BitSet gone = new BitSet();

    /**
     * Connected peers that no communicator holds, each with whether it was already idle at the last {@link
     * #forgetIdle}.
     */
    private final Map<Integer, Boolean> released = new HashMap<>();

    private boolean leaving;

    ConnectedPeers(Bml bml) {
        this.bml = bml;
    }

    /** What a connected peer needs to choose a route to this rank. See {@link ControlPlane#addressesForOtherJobs}. */
    public ConnectedProcess introduceSelf(boolean wide) {
        Map<String, byte[]> published = new HashMap<>(bml.control().addressesForOtherJobs(wide));
        published.putAll(bml.router().published());
        return bml.peers().introduceSelf(published);
    }

    public void hold(int peer) {
        if (holds.merge(peer, 1, Integer::sum) == 1) {
            bml.deathWatch().onHeld(peer);
        }
        released.remove(peer);
        unsettled.set(peer, !gone.get(peer));
    }

    public boolean isHeld(int peer) {
        return holds.containsKey(peer);
    }

    /** @param disconnected whether both ends have agreed that all their messages are received */
    public void release(int peer, boolean disconnected) {
        if (holds.computeIfPresent(peer, (connectedPeer, count) -> count == 1 ? null : count - 1) == null) {
            unsettled.set(peer, !disconnected && !gone.get(peer));
            released.put(peer, false);
            answerIfDue(peer);
        }
    }

    /**
     * Call it before meeting another job. It forgets the connected peers that no communicator holds and that have gone
     * or never had a link. Each is passed over once, as another thread may be about to hold it again.
     */
    public void forgetIdle() {
        for (int peer : List.copyOf(released.keySet())) {
            boolean idle =
                    gone.get(peer) || (!unsettled.get(peer) && bml.router().existingRoute(peer) == null);
            if (idle && !bml.mayDeliver(peer) && Boolean.TRUE.equals(released.put(peer, true))) {
                released.remove(peer);
                bml.forget(peer);
            }
        }
    }

    /**
     * Finalize: waits until each connected peer that this rank has sent to is finishing too, or has let go of it. A
     * socket that closed earlier could lose what the kernel had yet to deliver.
     */
    public void leave() {
        leaving = true;
        for (int peer : waitingForUs.stream().toArray()) {
            answerIfDue(peer);
        }
        // A job that outlives its ranks copes with a peer that has left, and one of its processes may be waiting for
        // that.
        for (int peer :
                bml.deaths().areTolerated() ? new int[0] : unsettled.stream().toArray()) {
            Route route = bml.router().existingRoute(peer);
            if (route != null && route.fragments() > 0) {
                awaited.set(peer);
                route.submit(new Word(LEAVING));
            }
        }
        bml.progress().await(awaited::isEmpty);
        bml.router().settleWithOtherJobs();
    }

    @Override
    public void onFragment(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        if (kind == LEAVING) {
            waitingForUs.set(peer);
            answerIfDue(peer);
        } else {
            awaited.clear(peer);
        }
    }

    private void answerIfDue(int peer) {
        if (waitingForUs.get(peer) && (leaving || !isHeld(peer))) {
            waitingForUs.clear(peer);
            unsettled.clear(peer);
            bml.route(peer).submit(new Word(MAY_LEAVE));
        }
    }

    /**
     * A connected peer that has only received waits for nobody, so it may go before it hears that this rank is leaving.
     */
    void onFinished(int peer) {
        gone.set(peer);
        unsettled.clear(peer);
        awaited.clear(peer);
    }

    /** A connected peer is lost. Returns whether this rank can go on without it. */
    boolean onLost(int peer) {
        if (isHeld(peer) && !leaving) {
            return false;
        }
        unsettled.clear(peer);
        waitingForUs.clear(peer);
        awaited.clear(peer);
        bml.router().abandon(peer);
        gone.set(peer);
        return true;
    }

    private final class Word extends Outgoing {
        private final int kind;

        Word(int kind) {
            this.kind = kind;
        }

        @Override
        protected boolean push(Route route) {
            return route.sendOrdered(kind, 0, 0, 0, nothing, 0) != Endpoint.REFUSED;
        }

        @Override
        protected void sent() {}
    }
}
