package org.braidmpi.btl.openib;

import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.btl.openib.queue.PortResources;
import org.braidmpi.btl.openib.queue.Poster;
import org.braidmpi.btl.openib.queue.QueuePair;
import org.braidmpi.btl.openib.queue.ReceiveQueue;
import org.braidmpi.btl.openib.queue.SendQueue;
import org.braidmpi.btl.openib.verbs.Codes;
import org.braidmpi.btl.openib.verbs.CompletionStatus;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rdma.BufferPool;
import org.braidmpi.rdma.RdmaTransfers;
import org.braidmpi.rdma.Slab;

/**
 * The messages of one queue pair. A fragment spends one of the credits that the peer granted, and credits come back in
 * the header of the traffic in the other direction or, if there is none, in a signal: a message with no bytes whose
 * immediate word says what it is.
 *
 * <pre>
 * fragment:  0 h0 | 8 h1 | 16 h2 | 24 kind | 28 credits | 32 payload
 * </pre>
 */
final class Channel {
    static final int HEADER_BYTES = 32;

    private static final int KIND = 24;
    private static final int CREDITS = 28;

    /** A signal above zero returns that many credits. */
    private static final int FAREWELL = -2;

    private final OpenibEndpoint connection;
    private final Rail rail;
    private final BtlContext context;
    private final FragmentSink sink;
    private final int peer;
    private final QueuePair qp;
    private final int number;
    private final SendQueue sends;
    private final ReceiveQueue receives;
    private final Slab inbox;
    private final BufferPool buffers;
    private final Region staging;
    private final int inlinePayload;
    private final int returnAt;
    private int fragmentBytes;
    private int credits;
    private int owed;
    private boolean probeDue;
    private boolean probeUnderWay;
    private boolean heardProbe;
    private boolean heardData;
    private boolean saidFarewell;
    private boolean heardFarewell;
    private boolean waiting;
    private boolean halted;
    private boolean marked;

    /** The send buffer of the last fragment, or -1 if that went inline. */
    private int lastBuffer;

    Channel(OpenibEndpoint connection, Rail rail, QueuePair qp) {
        this.connection = connection;
        this.rail = rail;
        this.qp = qp;
        PortResources resources = rail.resources();
        context = rail.context();
        peer = connection.peer();
        sink = connection.isTrial() ? context : context.sinkFor(peer, connection.number());
        number = qp.number();
        sends = qp.sends();
        receives = qp.receives();
        inbox = receives.slab();
        buffers = resources.sendBuffers();
        staging = resources.poster().staging();
        inlinePayload = resources.inlineBytes() - HEADER_BYTES;
        fragmentBytes = resources.tuning().fragmentBytes();
        // At half a window or more for each, at most two such signals are ever unread.
        returnAt = (receives.window() + 1) / 2;
    }

    int number() {
        return number;
    }

    QueuePair queuePair() {
        return qp;
    }

    void setPeerLimits(int window, int peerFragmentBytes) {
        credits = window;
        fragmentBytes = Math.min(fragmentBytes, peerFragmentBytes & -Endpoint.SPLIT_ALIGNMENT);
    }

    int send(int kind, long h0, long h1, long h2, Cursor data, int length) {
        boolean inline = length <= inlinePayload;
        if (credits == 0 || !sends.hasRoomForMessage() || (!inline && buffers.isEmpty())) {
            return Endpoint.REFUSED;
        }
        int taken = Math.min(length, fragmentBytes);
        try {
            if (inline) {
                lastBuffer = -1;
                fill(staging, Poster.STAGING_OFFSET, kind, h0, h1, h2, data, taken);
                sends.postStaged(HEADER_BYTES + taken);
            } else {
                int buffer = buffers.take();
                lastBuffer = buffer;
                fill(buffers.slab().region(), buffers.slab().offset(buffer), kind, h0, h1, h2, data, taken);
                post(buffer, taken, false);
            }
        } catch (NativeFailure e) {
            // The fragment counts as taken, and lost.
            connection.failWhileSending(e.getMessage());
        }
        credits--;
        owed = 0;
        return taken;
    }

    private void post(int buffer, int payload, boolean awaited) throws NativeFailure {
        try {
            sends.postBuffer(buffers, buffer, HEADER_BYTES + payload, awaited);
        } catch (NativeFailure e) {
            buffers.give(buffer);
            throw e;
        }
    }

    boolean copyLastPayload(int from, Region to, int offset, int length) {
        if (lastBuffer >= 0) {
            buffers.slab().region().copyTo(buffers.slab().offset(lastBuffer) + HEADER_BYTES + from, to, offset, length);
        }
        return lastBuffer >= 0;
    }

    private void fill(Region to, int at, int kind, long h0, long h1, long h2, Cursor data, int length) {
        to.putLong(at, h0);
        to.putLong(at + 8, h1);
        to.putLong(at + 16, h2);
        to.putInt(at + KIND, kind);
        to.putInt(at + CREDITS, owed);
        if (length > 0) {
            data.read(to, at + HEADER_BYTES, length);
        }
    }

    void onFragment(int buffer, int length) {
        if (!heardProbe) {
            onProbe(buffer);
            return;
        }
        if (!heardData && !halted) {
            // The peer sends data only after both probes have crossed, even if this end has yet to hear of its own.
            heardData = true;
            connection.open();
        }
        Region region = inbox.region();
        int at = inbox.offset(buffer);
        credits += region.getInt(at + CREDITS);
        try {
            if (!halted) {
                sink.deliver(
                        peer,
                        region.getInt(at + KIND),
                        region.getLong(at),
                        region.getLong(at + 8),
                        region.getLong(at + 16),
                        region,
                        at + HEADER_BYTES,
                        length - HEADER_BYTES);
            }
        } finally {
            release(buffer);
            if (++owed >= returnAt) {
                postWhatIsDue();
            }
        }
    }

    /** It is the first message of every connection. */
    private void onProbe(int buffer) {
        heardProbe = true;
        release(buffer);
        if (!halted) {
            connection.handshake().onPeerProbe();
        }
    }

    void onSignal(int buffer, int signal) {
        release(buffer);
        if (halted) {
            return;
        }
        if (signal == FAREWELL) {
            heardFarewell = true;
            context.peerFinished(peer);
        } else {
            credits += signal;
        }
    }

    void onSendCompleted(long id) {
        sends.retire(id);
        if (probeUnderWay) {
            probeUnderWay = false;
            connection.handshake().onProbeAcknowledged();
        }
        RdmaTransfers transfers = connection.rdma();
        if (transfers != null && !transfers.isIdle()) {
            transfers.finishCompleted();
            connection.endIfRefused();
        }
    }

    void onFailedCompletion(long id, int status, int vendorError) {
        if (!halted) {
            String what = id >= 0 ? "a receive" : probeUnderWay ? "the first message" : sends.describe(id);
            String cause = what + " failed: " + CompletionStatus.explain(status, vendorError);
            if (probeUnderWay && !heardProbe && status == Codes.WC_RETRY_EXC_ERR) {
                cause += ". It filled a packet of " + (128 << connection.ports().mtu())
                        + " bytes; if a switch takes less, set btl_openib_mtu";
                rail.noteSilence(peer, connection.ports().remote(), cause);
            }
            connection.fail(cause);
        }
        if (id < 0) {
            sends.retire(id);
        } else {
            release((int) id);
        }
    }

    private void release(int buffer) {
        try {
            if (!halted || (receives.isShared() && !rail.isClosed())) {
                receives.release(buffer);
            }
        } catch (NativeFailure e) {
            if (receives.isShared()) {
                rail.breakDown(e.getMessage());
            } else {
                connection.fail(e.getMessage());
            }
        }
    }

    void sendProbe() {
        probeDue = true;
        postWhatIsDue();
    }

    private void postWhatIsDue() {
        // After the peer's farewell it needs no credits, and this end may have said already that it is drained.
        if (halted || !(probeDue || (owed >= returnAt && !heardFarewell))) {
            return;
        }
        if (!sends.hasRoomForSignal() || (probeDue && buffers.isEmpty())) {
            awaitRoom();
        } else if (probeDue) {
            probeDue = false;
            probeUnderWay = true;
            postProbe();
        } else {
            signal(owed, false);
            owed = 0;
        }
    }

    /** Its bytes mean nothing. */
    private void postProbe() {
        try {
            post(buffers.take(), Math.min(128 << connection.ports().mtu(), fragmentBytes), true);
        } catch (NativeFailure e) {
            connection.fail(e.getMessage());
        }
    }

    private void signal(int signal, boolean awaited) {
        try {
            sends.postSignal(signal, awaited);
        } catch (NativeFailure e) {
            connection.fail(e.getMessage());
        }
    }

    void awaitRoom() {
        if (!waiting) {
            waiting = true;
            rail.await(this);
        }
    }

    void resume() {
        waiting = false;
        postWhatIsDue();
        RdmaTransfers transfers = connection.rdma();
        if (transfers != null && !transfers.isIdle()) {
            transfers.postMore();
        }
    }

    /** Says farewell, and returns whether the peer has too and all that this end sent is acknowledged. */
    boolean drain() {
        if (!saidFarewell && sends.hasRoomForSignal()) {
            saidFarewell = true;
            sends.signalAll();
            signal(FAREWELL, true);
        }
        return saidFarewell && heardFarewell && sends.isEmpty();
    }

    /** Stops the device from touching memory for this channel. */
    void halt() {
        halted = true;
        try {
            qp.halt();
        } catch (NativeFailure e) {
            // The failure that led here is the one to report.

        }
    }

    /**
     * For a halted channel: returns whether the device has given back all its sends. Some may have succeeded and asked
     * for no completion, so a last request that does must follow them.
     */
    boolean isFlushed() {
        if (!marked && !sends.isEmpty() && sends.hasRoomForSignal()) {
            marked = true;
            signal(FAREWELL, true);
        }
        return sends.isEmpty();
    }

    void onClosed() {
        halted = true;
    }
}
