package org.braidmpi.pml;

import java.util.Objects;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.bml.route.Outgoing;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/**
 * A receive's get of an exposed message. Where a get is a processor's copy and the sender only waits, the sender is
 * asked to put the second half meanwhile, since one core cannot use all the memory's bandwidth.
 */
final class RdmaGet extends Outgoing implements Rdma.Listener {
    /** Below this, asking costs about what it saves. */
    private static final long SMALLEST_HALVED = 512 << 10;

    private final Pml pml;
    private final RecvRequest receive;
    private final Outgoing askForHelp = new AskForHelp();
    private Rdma.@Nullable Exposure target;
    private int sendId;
    private int receiveId;
    private long address;
    private long key;
    private boolean awaitsHelp;
    private boolean failed;

    /** The get leaves its queue and ends; and so do the call for help and the sender's put, in any order. */
    private int steps;

    RdmaGet(Pml pml, RecvRequest receive) {
        this.pml = pml;
        this.receive = receive;
    }

    /** Where the sender's half starts. */
    static long middle(long length) {
        return (length / 2) & -Endpoint.WHOLE_BYTES;
    }

    void start(Route route, int toSend, int forReceive, RdmaSource source) {
        Rdma rdma = Objects.requireNonNull(route.rdma());
        sendId = toSend;
        receiveId = forReceive;
        address = source.address;
        key = source.key;
        failed = false;
        receive.data().seek(0);
        boolean halve = source.senderWaits && rdma.usesProcessor() && receive.bytes() >= SMALLEST_HALVED;
        target = halve ? rdma.expose(receive.data(), true) : null;
        awaitsHelp = target != null;
        steps = awaitsHelp ? 4 : 2;
        if (awaitsHelp) {
            route.submit(askForHelp);
        }
        route.submitBulk(this);
    }

    @Override
    protected boolean push(Route route) {
        long length = target == null ? receive.bytes() : middle(receive.bytes());
        Rdma rdma = route.rdma();
        if (rdma == null) {
            // The pair has left the transport that the key is good for.
            stepDone(false);
            return true;
        }
        return rdma.get(address, key, receive.data(), length, this);
    }

    @Override
    protected void sent() {
        stepDone(true);
    }

    @Override
    public void onTransferred(@Nullable MpiError failure) {
        stepDone(failure == null);
    }

    /** Returns false if no help was asked for. */
    boolean onHelped(boolean succeeded) {
        if (!awaitsHelp) {
            return false;
        }
        awaitsHelp = false;
        stepDone(succeeded);
        return true;
    }

    private void stepDone(boolean succeeded) {
        failed |= !succeeded;
        if (--steps == 0) {
            if (target != null) {
                target.close();
                target = null;
            }
            receive.onFetched(!failed);
        }
    }

    private final class AskForHelp extends Outgoing {
        @Override
        protected boolean push(Route route) {
            Rdma.Exposure place = Objects.requireNonNull(target);
            Cursor location = pml.words(place.address(), place.key());
            return route.sendOrdered(
                            PmlHeaders.HELP, sendId, receiveId, receive.bytes(), location, PmlHeaders.EXPOSED_BYTES)
                    != Endpoint.REFUSED;
        }

        @Override
        protected void sent() {
            stepDone(true);
        }
    }
}
