package org.braidmpi.btl.sm;

import java.net.InetSocketAddress;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.datatype.pack.Cursor;

/** The two rings between this rank and one neighbour. */
final class SmEndpoint extends Endpoint {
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
        if (in.consume(neighbour, context)) {
            // The neighbour may be asleep on a full ring.
            nudge();
        }
        return 1;
    }

    @Override
    public boolean sharesMemory() {
        return true;
    }

    @Override
    public void nudge() {
        if (neighbourSleeps.isRaised()) {
            wakeNeighbour();
        }
    }

    private void wakeNeighbour() {
        neighbourSleeps.lower();
        doorbell.ring(neighbourBell);
    }

    @Override
    public Rdma rdma() {
        return singleCopy;
    }

    int neighbour() {
        return neighbour;
    }

    void takeBackChunks() {
        out.dropUnread();
    }

    void close() {
        closed = true;
    }
}
