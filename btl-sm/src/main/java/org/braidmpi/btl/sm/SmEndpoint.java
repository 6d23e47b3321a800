package org.braidmpi.btl.sm;

import java.net.InetSocketAddress;
import org.braidmpi.bml.BtlContext;
import org.braidmpi.bml.Endpoint;
import org.braidmpi.bml.Rdma;
import org.braidmpi.bml.Receiver;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.memory.Region;

/** The two rings between this rank and one neighbour. */
final class SmEndpoint extends Endpoint implements Receiver {
    private final BtlContext context;
    private final int neighbour;
    private final RingWriter out;
    private final RingReader in;
    private final SleepFlag neighbourSleeps;
    private final Doorbell doorbell;
    private final InetSocketAddress neighbourBell;
    private final SingleCopy singleCopy;
    private boolean closed;

    SmEndpoint(
            BtlContext context,
            int neighbour,
            RingWriter out,
            RingReader in,
            SleepFlag neighbourSleeps,
            Doorbell doorbell,
            SmAddress address) {
        this.context = context;
        this.neighbour = neighbour;
        this.out = out;
        this.in = in;
        this.neighbourSleeps = neighbourSleeps;
        this.doorbell = doorbell;
        this.neighbourBell = Doorbell.addressOf(address.port());
        this.singleCopy = new SingleCopy(context.segments(), address.segment());
    }

    @Override
    public int send(int kind, long h0, long h1, long h2, Cursor data, int length) {
        if (closed) {
            throw new MpiError(ErrorClass.OTHER, "cannot send to rank " + neighbour + ": the sm transport is closed");
        }
        int taken = out.write(kind, h0, h1, h2, data, length);
        if (taken != REFUSED) {
            nudge();
        }
        return taken;
    }

    @Override
    public int poll() {
        if (!in.hasFragment() || closed) {
            return 0;
        }
        if (in.consume(neighbour, this)) {
            // The neighbour may be asleep on a full ring.
            nudge();
        }
        return 1;
    }

    @Override
    public void onFragment(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        context.deliver(peer, kind, h0, h1, h2, data, offset, length);
    }

    @Override
    public void nudge() {
        if (neighbourSleeps.claimWakeUp()) {
            doorbell.ring(neighbourBell);
        }
    }

    @Override
    public Rdma rdma() {
        return singleCopy;
    }

    void close() {
        closed = true;
    }
}
