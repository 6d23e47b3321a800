package org.braidmpi.osc;

import java.util.ArrayDeque;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.FragmentHandler;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.route.Outgoing;
import org.braidmpi.bml.route.Route;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.osc.remote.ExposedMemory;
import org.braidmpi.osc.remote.RemoteMemory;

/**
 * The fragments of {@link Protocol#WINDOWS}, by which members synchronise. The spare bits name the receiver's area,
 * and the first word is the sender's rank in the window.
 */
final class SyncMessages implements FragmentHandler {
    static final int POST = Protocol.WINDOWS;
    static final int COMPLETE = POST | 1 << Protocol.TYPE_SHIFT;
    static final int LOCK_SHARED = POST | 2 << Protocol.TYPE_SHIFT;
    static final int LOCK_EXCLUSIVE = POST | 3 << Protocol.TYPE_SHIFT;

    /** A reader has deferred to waiting writers for long enough. */
    static final int INSIST = POST | 4 << Protocol.TYPE_SHIFT;

    static final int GRANT = POST | 5 << Protocol.TYPE_SHIFT;
    static final int UNLOCK = POST | 6 << Protocol.TYPE_SHIFT;

    private final Bml bml;
    private final RemoteMemory remote;
    private final Cursor nothing = new Cursor();
    private final ArrayDeque<Signal> idle = new ArrayDeque<>();

    SyncMessages(Bml bml, RemoteMemory remote) {
        this.bml = bml;
        this.remote = remote;
        bml.register(Protocol.WINDOWS, this);
    }

    /** For a caller that will drive progress later. */
    void send(Target to, int type, int ownRank) {
        submit(to, type, ownRank, false);
    }

    /** Returns once the signal will arrive with no more help from this rank. */
    void sendAndWait(Target to, int type, int ownRank) {
        Signal signal = submit(to, type, ownRank, true);
        if (!signal.gone) {
            bml.progress().await(signal);
        }
        idle.push(signal);
    }

    private Signal submit(Target to, int type, int ownRank, boolean awaited) {
        Signal spare = idle.poll();
        Signal signal = spare != null ? spare : new Signal();
        signal.kind = type | to.area << Protocol.SPARE_SHIFT;
        signal.sender = ownRank;
        signal.awaited = awaited;
        signal.gone = false;
        bml.route(to.peer).submit(signal);
        return signal;
    }

    @Override
    public void onFragment(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        ExposedMemory area = remote.area(Protocol.spare(kind));
        FragmentHandler window = area == null ? null : area.owner();
        // An unlock has no answer, so it can be overtaken by the barrier that frees the window.
        if (window != null) {
            window.onFragment(peer, kind, h0, h1, h2, data, offset, length);
        }
    }

    private final class Signal extends Outgoing implements Condition {
        int kind;
        int sender;
        boolean awaited;
        boolean gone;

        @Override
        protected boolean push(Route route) {
            return route.sendOrdered(kind, sender, 0, 0, nothing, 0) != Endpoint.REFUSED;
        }

        @Override
        protected void sent() {
            gone = true;
            if (!awaited) {
                idle.push(this);
            }
        }

        @Override
        public boolean isDone() {
            return gone;
        }
    }
}
