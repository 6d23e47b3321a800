package org.braidmpi.pml;

import org.braidmpi.bml.Endpoint;
import org.braidmpi.bml.Outgoing;
import org.braidmpi.bml.Route;

/** A fragment with no payload that nothing waits for. */
final class Notice extends Outgoing {
    private final Pml pml;
    private int kind;
    private long h0;
    private long h1;
    private long h2;

    Notice(Pml pml) {
        this.pml = pml;
    }

    Notice set(int newKind, long word0, long word1, long word2) {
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
