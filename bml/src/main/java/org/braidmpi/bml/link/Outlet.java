package org.braidmpi.bml.link;

import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.bml.route.Loan;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** The sending end of one stream: an endpoint that logs what the transport's endpoint of the moment takes. */
final class Outlet extends Endpoint {
    final SendLog log;

    /** Null while the stream has no rail. */
    @Nullable
    Endpoint endpoint;

    @Nullable
    Rdma rdma;

    /** Whether it takes new fragments, which must not overtake those that are sent again. */
    boolean open;

    /** What is left to send again lies between these positions. */
    long replayFrom;

    long replayEnd;

    /** The position whose acknowledgement the peer has been asked for. */
    long asked;

    private final Streams streams;
    private long askedAhead;

    Outlet(Streams streams, SendLog log) {
        this.streams = streams;
        this.log = log;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public int send(int kind, long h0, long h1, long h2, Cursor data, int length) {
        Endpoint carrier = endpoint;
        if (carrier == null || !open || !streams.hasRoom()) {
            return REFUSED;
        }
        Loan loan = streams.offered;
        boolean lent = loan != null && loan.data() == data;
        if (lent && length == data.remaining() && log.end() >= askedAhead) {
            // A question behind the data would come too late: by then the receiver has gone to compute.
            askedAhead = log.end() + length;
            streams.askAhead(this, askedAhead);
        }
        int taken = carrier.send(kind, h0, h1, h2, data, length);
        if (taken == REFUSED) {
            return taken;
        }
        // After the send, so that the copy is made while the fragment travels.
        log.begin(kind, h0, h1, h2, taken);
        if (lent && loan != null && taken > WHOLE_BYTES && taken % 8 == 0) {
            log.borrow(loan, taken);
        } else if (taken > 0) {
            log.copy(data, taken, carrier);
        }
        streams.count(SendLog.recordBytes(taken));
        return taken;
    }

    /** A repair does not count as a call of this rank's, since another thread can make it. */
    @Override
    public boolean flushed() {
        return endpoint != null && endpoint.flushed();
    }

    @Override
    public int poll() {
        return endpoint == null ? 0 : endpoint.poll();
    }

    @Override
    public @Nullable Rdma rdma() {
        return rdma;
    }
}
