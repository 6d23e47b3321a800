package org.braidmpi.pml;

import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.route.Outgoing;
import org.braidmpi.bml.route.Route;

/** A fragment with no payload that nothing waits for. */
final class ControlFragment extends Outgoing {
    private final Pml pml;
    private int kind;
    private long h0;
    private long h1;
    private long h2;

    ControlFragment(Pml pml) {
        this.pml = pml;
    }

    ControlFragment set(int newKind, long word0, long word1, long word2) {
        kind = newKind;
        h0 = word0;
        h1 = word1;
        h2 = word2;
        return this;
    }

    @Override
    protected boolean push(Route route) {
        return route.sendOrdered(kind, h0, h1, h2, pml.nothing, 0) != Endpoint.REFUSED;
    }

    @Override
    protected void sent() {
        pml.notices.give(this);
    }
}
