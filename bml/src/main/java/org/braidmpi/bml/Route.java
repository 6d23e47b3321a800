package org.braidmpi.bml;

import java.util.List;
import org.braidmpi.core.memory.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * The way to one peer. One lane carries all that is ordered; bulk data takes any rail, the lane included. Bulk has a
 * queue of its own, so that a long transfer never holds up a short answer.
 */
public final class Route {
    private final int peer;
    private final Backlog backlog;
    private final OutgoingQueue ordered = new OutgoingQueue();
    private final OutgoingQueue bulk = new OutgoingQueue();
    private final OutgoingQueue unflushed = new OutgoingQueue();
    private Links links;
    private Endpoint lane;
    private Endpoint[] rails;
    private int nextRail;
    private long fragments;
    private int otherEvents;
    private boolean laneUsed;
    private boolean inBacklog;

    /** The transport of the lane, and every endpoint with the lane first. */
    record Links(String btl, Btl.Traits traits, List<Endpoint> rails) {}

    Route(int peer, Backlog backlog, Links links) {
        this.peer = peer;
        this.backlog = backlog;
        this.links = links;
        lane = links.rails().get(0);
        rails = links.rails().toArray(new Endpoint[0]);
    }

    public int peer() {
        return peer;
    }

    /** The name of the lane's transport. It can change until the first fragment has been taken. */
    public String btl() {
        return links.btl();
    }

    public int latencyNanos() {
        return links.traits().latencyNanos();
    }

    public @Nullable Rdma rdma() {
        return lane.rdma();
    }

    /** See {@link Endpoint#nudge}. */
    public void nudge() {
        lane.nudge();
    }

    /** As {@link Endpoint#send} on the lane, but refused while anything ordered is queued. */
    public int trySend(int kind, long h0, long h1, long h2, Cursor data, int length) {
        return ordered.isEmpty() ? sendOrdered(kind, h0, h1, h2, data, length) : Endpoint.REFUSED;
    }

    /** As {@link Endpoint#send} on the lane, for the {@link Outgoing} at the head of the ordered queue. */
    public int sendOrdered(int kind, long h0, long h1, long h2, Cursor data, int length) {
        int taken = lane.send(kind, h0, h1, h2, data, length);
        if (taken != Endpoint.REFUSED) {
            laneUsed = true;
            fragments++;
        }
        return taken;
    }

    /**
     * As {@link Endpoint#send} on any rail, so fragments may overtake each other. The rails take turns and a full one
     * is passed over, which gives each a share in proportion to the rate that it achieves.
     */
    public int sendBulk(int kind, long h0, long h1, long h2, Cursor data, int length) {
        for (int tries = rails.length; tries > 0; tries--) {
            nextRail = nextRail + 1 < rails.length ? nextRail + 1 : 0;
            int taken = rails[nextRail].send(kind, h0, h1, h2, data, length);
            if (taken != Endpoint.REFUSED) {
                fragments++;
                return taken;
            }
        }
        return Endpoint.REFUSED;
    }

    /** Whether all that was taken will arrive with no further help from this rank. */
    public boolean flushed() {
        if (rails.length == 1) {
            return lane.flushed();
        }
        for (Endpoint rail : rails) {
            if (!rail.flushed()) {
                return false;
            }
        }
        return true;
    }

    /** Sends after everything ordered that came before, now if it can. */
    public void submit(Outgoing item) {
        if (ordered.isEmpty() && item.push(this)) {
            finish(item);
        } else {
            ordered.add(item);
            joinBacklog();
        }
    }

    /** Sends during progress, in no order with the rest. */
    public void submitBulk(Outgoing item) {
        bulk.add(item);
        joinBacklog();
    }

    /** Takes back an ordered item of which nothing has been sent. Returns false if it is not queued. */
    public boolean withdraw(Outgoing item) {
        return ordered.remove(item);
    }

    private void finish(Outgoing item) {
        otherEvents++;
        if (flushed()) {
            item.sent();
        } else {
            unflushed.add(item);
            joinBacklog();
        }
    }

    private void joinBacklog() {
        if (!inBacklog) {
            inBacklog = true;
            backlog.add(this);
        }
    }

    boolean leaveBacklogIfIdle() {
        inBacklog = !(ordered.isEmpty() && bulk.isEmpty() && unflushed.isEmpty());
        return !inBacklog;
    }

    int push() {
        long before = fragments;
        otherEvents = 0;
        for (Outgoing item = unflushed.peek(); item != null && flushed(); item = unflushed.peek()) {
            unflushed.remove(item);
            otherEvents++;
            item.sent();
        }
        push(ordered);
        push(bulk);
        return otherEvents + (int) (fragments - before);
    }

    long fragments() {
        return fragments;
    }

    private void push(OutgoingQueue queue) {
        for (Outgoing item = queue.peek(); item != null && item.push(this); item = queue.peek()) {
            queue.remove(item);
            finish(item);
        }
    }

    int poll() {
        int happened = lane.poll();
        for (int i = 1; i < rails.length; i++) {
            happened += rails[i].poll();
        }
        return happened;
    }

    Links links() {
        return links;
    }

    boolean laneUsed() {
        return laneUsed;
    }

    void relink(Links changed) {
        links = changed;
        lane = changed.rails().get(0);
        rails = changed.rails().toArray(new Endpoint[0]);
    }
}
