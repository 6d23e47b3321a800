package org.braidmpi.bml;

import java.util.List;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;

/** The transport from a rank to itself: a mailbox of one fragment, emptied during progress. */
final class SelfBtl extends Endpoint implements Btl {
    static final String NAME = "self";

    private static final int FRAGMENT_BYTES = 32 << 10;
    private static final int EMPTY = -1;

    private final Bml bml;
    private Region payload = Region.EMPTY;
    private int heldKind;
    private long heldH0;
    private long heldH1;
    private long heldH2;
    private int heldLength = EMPTY;

    SelfBtl(Bml bml) {
        this.bml = bml;
    }

    @Override
    public int send(int kind, long h0, long h1, long h2, Cursor data, int length) {
        if (heldLength != EMPTY) {
            return REFUSED;
        }
        if (payload.size() == 0) {
            payload = Region.allocate(FRAGMENT_BYTES);
        }
        int taken = Math.min(length, FRAGMENT_BYTES);
        data.read(payload, 0, taken);
        heldKind = kind;
        heldH0 = h0;
        heldH1 = h1;
        heldH2 = h2;
        heldLength = taken;
        return taken;
    }

    @Override
    public int poll() {
        if (heldLength == EMPTY) {
            return 0;
        }
        try {
            int self = bml.peers().self();
            bml.accept(self, heldKind).onFragment(self, heldKind, heldH0, heldH1, heldH2, payload, 0, heldLength);
        } finally {
            heldLength = EMPTY;
        }
        return 1;
    }

    @Override
    public Traits traits() {
        return new Traits(Integer.MAX_VALUE, 0);
    }

    @Override
    public byte[] address() {
        return new byte[0];
    }

    @Override
    public List<Endpoint> reach(int peer, byte[] address) {
        return List.of(this);
    }

    @Override
    public int progress() {
        return poll();
    }

    @Override
    public boolean prepareToSleep() {
        return heldLength == EMPTY;
    }

    @Override
    public boolean drain() {
        return heldLength == EMPTY;
    }

    @Override
    public void close() {}
}
