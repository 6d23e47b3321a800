package org.braidmpi.btl.tcp;

import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.rte.control.TransportSockets.Slot;
import org.jspecify.annotations.Nullable;

/** One rail to one peer. */
final class TcpEndpoint extends Endpoint {
    /** The kernel's cost is by the packet. With its header, this fills two of the largest and starts no third. */
    private static final int UNIT = 127 << 10;

    private final TcpBtl btl;
    private final Slot slot;
    private @Nullable TcpConnection connection;
    private @Nullable Pacer pacer;
    private @Nullable Pacer firstRailsPacer;
    private boolean asked;
    private boolean ordered;

    TcpEndpoint(TcpBtl btl, Slot slot) {
        this.btl = btl;
        this.slot = slot;
        ordered = slot.rail() == 0;
    }

    Slot slot() {
        return slot;
    }

    /** It will never connect again. Returns the connection that it had, if any. */
    @Nullable
    TcpConnection release() {
        asked = true;
        return connection;
    }

    boolean isOpen() {
        return connection != null && connection.isOpen();
    }

    /** This is one of several rails. */
    void pace(TcpEndpoint firstRail) {
        pacer = new Pacer();
        firstRailsPacer = firstRail == this ? null : firstRail.pacer;
    }

    void onConnected(TcpConnection opened) {
        connection = opened;
    }

    void onReceipt(long total) {
        if (pacer != null) {
            pacer.onReceipt(total, System.nanoTime());
        }
    }

    @Override
    public int send(int kind, long h0, long h1, long h2, Cursor data, int length) {
        TcpConnection open = connection;
        if (open == null || !open.isWritable()) {
            return refuse();
        }
        int taken = Math.min(length, btl.maxFragment());
        if (taken > UNIT && (pacer != null || !open.writesInPlace(data, taken))) {
            // Long writes cost less a byte, but the receiver idles during the first and the sender during the last.
            long units = pacer == null
                    ? Math.min(Math.min(data.position(), length / 2), FrameLayout.LONGEST_COPIED) / UNIT
                    : 1;
            taken = (int) Math.min(taken, Math.max(1, units) * UNIT);
        }
        // What may be an eager message is never paced, because receipts come only while the peer is in an MPI call.
        if (pacer != null && (length > LONGEST_EAGER || !ordered)) {
            long now = System.nanoTime();
            taken = Math.min(taken, pacer.allowance());
            boolean outrun =
                    !ordered && firstRailsPacer != null && pacer.isOutrunBy(firstRailsPacer, taken, length, now);
            if ((taken == 0 && length > 0) || outrun) {
                return REFUSED;
            }
            pacer.onSent(taken, now);
            open.write(FrameLayout.PACED, kind, h0, h1, h2, data, taken);
        } else {
            open.write(taken == length ? FrameLayout.IN_BURST : 0, kind, h0, h1, h2, data, taken);
        }
        return taken;
    }

    private int refuse() {
        btl.requireOpen();
        if (connection != null) {
            connection.onRefusal();
        } else if (!asked) {
            asked = true;
            btl.connect(slot);
        }
        return REFUSED;
    }

    @Override
    public void carryOrder() {
        ordered = true;
    }

    @Override
    public boolean copyLastPayload(int from, Region to, int offset, int length) {
        return connection != null && connection.copyLastPayload(from, to, offset, length);
    }

    @Override
    public boolean flushed() {
        return connection == null || connection.isFlushed();
    }

    @Override
    public int poll() {
        return connection == null ? 0 : connection.advance(1);
    }
}
