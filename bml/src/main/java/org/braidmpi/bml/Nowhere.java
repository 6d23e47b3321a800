package org.braidmpi.bml;

import java.util.List;
import org.braidmpi.core.memory.Cursor;

/** The endpoint to a peer that has gone. It swallows what is queued; a send that needs an answer never gets one. */
final class Nowhere extends Endpoint {
    static Route.Links links(String btl) {
        return new Route.Links(btl, new Btl.Traits(0, 0), List.of(new Nowhere()));
    }

    @Override
    public int send(int kind, long h0, long h1, long h2, Cursor data, int length) {
        data.seek(data.position() + length);
        return length;
    }

    @Override
    public int poll() {
        return 0;
    }
}
