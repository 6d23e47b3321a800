package org.braidmpi.bml.remote;

import java.util.ArrayDeque;
import org.braidmpi.bml.Endpoint;
import org.braidmpi.bml.Outgoing;
import org.braidmpi.bml.Route;
import org.braidmpi.core.memory.BlockPool;
import org.braidmpi.core.memory.Cursor;

/**
 * What a target owes one origin. Each request with a slot gets an {@link Answer}. All writes share one acknowledgement,
 * which is this object, so that however many an origin sends without listening, nothing piles up here.
 */
final class Answers extends Outgoing {
    final Route route;
    final BlockPool blocks;

    private final RemoteMemory memory;
    private final ArrayDeque<Answer> idle = new ArrayDeque<>();
    private final ArrayDeque<Fault> faults = new ArrayDeque<>();
    private int owed;
    private long writesApplied;
    private boolean acknowledgementDue;
    private boolean queued;

    Answers(RemoteMemory memory, Route route) {
        this.memory = memory;
        this.route = route;
        blocks = memory.bml.blocks();
    }

    Answer next() {
        if (++owed > Wire.MOST_SLOTS) {
            throw memory.bml.brokenProtocol(route.peer(), "more one-sided requests than it has slots");
        }
        Answer answer = idle.poll();
        return answer != null ? answer : new Answer(this);
    }

    void onTaken() {
        owed--;
    }

    void recycle(Answer answer) {
        idle.push(answer);
    }

    void onWriteApplied(long control) {
        writesApplied++;
        if ((control & Wire.ACKNOWLEDGE) != 0) {
            acknowledge();
        }
    }

    /** The first refusal for each area goes out ahead of the next acknowledgement. */
    void onWriteRefused(Fault fault) {
        for (Fault earlier : faults) {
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

    static Cursor bindFault(Cursor cursor, Fault fault) {
        return cursor.bindBytes(new long[] {fault.low(), fault.high(), fault.size()}, 0, Wire.FAULT_BYTES);
    }

    @Override
    protected boolean push(Route via) {
        for (Fault fault = faults.peek(); fault != null; fault = faults.peek()) {
            int kind = Wire.kind(Wire.FAULT, fault.area());
            if (via.sendOrdered(kind, Wire.NO_SLOT, 0, 0, bindFault(new Cursor(), fault), Wire.FAULT_BYTES)
                    == Endpoint.REFUSED) {
                return false;
            }
            faults.remove();
        }
        acknowledgementDue = via.sendOrdered(Wire.ACK, writesApplied, 0, 0, memory.nothing, 0) == Endpoint.REFUSED;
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
