package org.braidmpi.bml.route;

import java.util.List;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.datatype.pack.Cursor;

/** The endpoint to a peer that has gone. It swallows what is queued; a send that needs an answer never gets one. */
public final class DeadEndpoint extends Endpoint {
    public static Route.Links links(String btl) {
        return new Route.Links(btl, new Btl.Traits(0, 0), List.of(new DeadEndpoint()));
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
