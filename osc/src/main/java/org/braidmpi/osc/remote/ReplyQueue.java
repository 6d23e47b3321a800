package org.braidmpi.osc.remote;

import java.util.ArrayDeque;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.route.Outgoing;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.pack.Cursor;

/**
 * What a target owes one origin. Each request with a slot gets an {@link Reply}. All writes share one acknowledgement,
 * which is this object, so that however many an origin sends without listening, nothing piles up here.
 */
final class ReplyQueue extends Outgoing {
    final Route route;
    final BlockPool blocks;

    private final RemoteMemory memory;
    private final ArrayDeque<Reply> idle = new ArrayDeque<>();
    private final ArrayDeque<RangeFault> faults = new ArrayDeque<>();
    private int owed;
    private long writesApplied;
    private boolean acknowledgementDue;
    private boolean queued;

    ReplyQueue(RemoteMemory memory, Route route) {
        this.memory = memory;
        this.route = route;
        blocks = memory.bml.blocks();
    }

    Reply next() {
        if (++owed > RmaHeaders.MOST_SLOTS) {
            throw memory.bml.brokenProtocol(route.peer(), "more one-sided requests than it has slots");
        }
        Reply answer = idle.poll();
        return answer != null ? answer : new Reply(this);
    }

    void onTaken() {
        owed--;
    }

    void recycle(Reply answer) {
        idle.push(answer);
    }

    void onWriteApplied(long control) {
        writesApplied++;
        if ((control & RmaHeaders.ACKNOWLEDGE) != 0) {
            acknowledge();
        }
    }

    /** The first refusal for each area goes out ahead of the next acknowledgement. */
    void onWriteRefused(RangeFault fault) {
        for (RangeFault earlier : faults) {
            if (earlier.area() == fault.area()) {
                return;
            }
        }
        faults.add(fault);
    }

    void acknowledge() {
        acknowledgementDue = true;
        if (!queued) {
            queued = true;
            route.submit(this);
        }
    }

    static Cursor bindFault(Cursor cursor, RangeFault fault) {
        return cursor.bindBytes(new long[] {fault.low(), fault.high(), fault.size()}, 0, RmaHeaders.FAULT_BYTES);
    }

    @Override
    protected boolean push(Route via) {
        for (RangeFault fault = faults.peek(); fault != null; fault = faults.peek()) {
            int kind = RmaHeaders.kind(RmaHeaders.FAULT, fault.area());
            if (via.sendOrdered(kind, RmaHeaders.NO_SLOT, 0, 0, bindFault(new Cursor(), fault), RmaHeaders.FAULT_BYTES)
                    == Endpoint.REFUSED) {
                return false;
            }
            faults.remove();
        }
        acknowledgementDue =
                via.sendOrdered(RmaHeaders.ACK, writesApplied, 0, 0, memory.nothing, 0) == Endpoint.REFUSED;
        return !acknowledgementDue;
    }

    @Override
    protected void sent() {
        queued = false;
        if (acknowledgementDue) {
            acknowledge();
        }
    }
}
