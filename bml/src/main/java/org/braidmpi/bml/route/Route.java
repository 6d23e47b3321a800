package org.braidmpi.bml.route;

import java.util.List;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * The way to one peer. One ordered endpoint carries all that is ordered; bulk data takes any rail, the ordered endpoint
 * included. Bulk has a queue of its own, so that a long transfer never holds up a short answer.
 */
public final class Route {
    private final int peer;
    private final Backlog backlog;
    private final OutgoingQueue ordered = new OutgoingQueue();
    private final OutgoingQueue bulk = new OutgoingQueue();
    private final OutgoingQueue unflushed = new OutgoingQueue();
    private Links links;
    private Endpoint orderedEndpoint;
    private Endpoint[] rails;
    private int nextRail;
    private long fragments;
    private int otherEvents;
    private Loan.@Nullable Borrower borrower;
    private String remark = "";
    private boolean inBacklog;

    /** The transport of the ordered endpoint, and every endpoint with the ordered endpoint first. */
    public record Links(String btl, Btl.Traits traits, List<Endpoint> rails) {}

    public Route(int peer, Backlog backlog, Links links) {
        this.peer = peer;
        this.backlog = backlog;
        this.links = links;
        orderedEndpoint = links.rails().get(0);
        rails = links.rails().toArray(new Endpoint[0]);
    }

    public int peer() {
        return peer;
    }

    /** The name of the ordered endpoint's transport. Between hosts it can change at any time. */
    public String btl() {
        return links.btl();
    }

    /** From any thread, for reports: the transport, and in one word what has happened on the way. */
    public String describe() {
        return links.btl() + remark;
    }

    public void setRemark(String afterTransport) {
        remark = afterTransport;
    }

    public int latencyNanos() {
        return links.traits().latencyNanos();
    }

    /** Between hosts it is null while the pair is away from its best transport. */
    public @Nullable Rdma rdma() {
        return orderedEndpoint.rdma();
    }

    /** See {@link Endpoint#sharesMemory}. */
    public boolean sharesMemory() {
        return orderedEndpoint.sharesMemory();
    }

    /** See {@link Endpoint#nudge}. */
    public void nudge() {
        orderedEndpoint.nudge();
    }

    /** As {@link Endpoint#send} on the ordered endpoint, but refused while anything ordered is queued. */
    public int trySend(int kind, long h0, long h1, long h2, Cursor data, int length) {
        return ordered.isEmpty() ? sendOrdered(kind, h0, h1, h2, data, length) : Endpoint.REFUSED;
    }

    /** As {@link Endpoint#send} on the ordered endpoint, for the {@link Outgoing} at the head of the ordered queue. */
    public int sendOrdered(int kind, long h0, long h1, long h2, Cursor data, int length) {
        int taken = orderedEndpoint.send(kind, h0, h1, h2, data, length);
        if (taken != Endpoint.REFUSED) {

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
            return orderedEndpoint.flushed();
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

    public long fragments() {
        return fragments;
    }

    private void push(OutgoingQueue queue) {
        for (Outgoing item = queue.peek(); item != null && item.push(this); item = queue.peek()) {
            queue.remove(item);
            finish(item);
        }
    }

    public int poll() {
        int happened = orderedEndpoint.poll();
        for (int i = 1; i < rails.length; i++) {
            happened += rails[i].poll();
        }
        return happened;
    }

    public Links links() {
        return links;
    }

    /** Null if the transport keeps no copies, and so has no use for a loan. */
    public Loan.@Nullable Borrower borrower() {
        return borrower;
    }

    public void setBorrower(Loan.Borrower link) {
        borrower = link;
    }

    public void relink(Links changed) {
        links = changed;
        orderedEndpoint = changed.rails().get(0);
        rails = changed.rails().toArray(new Endpoint[0]);
    }
}
