package org.braidmpi.osc.remote;

import java.util.ArrayDeque;
import java.util.Arrays;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.CounterStart;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.FragmentHandler;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.jspecify.annotations.Nullable;

/** The areas of one rank, and both ends of its one-sided traffic with each peer. Use it inside the rank's lock. */
public final class RemoteMemory implements FragmentHandler {
    private static final int ID_MASK = (1 << (Integer.SIZE - Protocol.SPARE_SHIFT)) - 1;

    final Bml bml;
    final Cursor nothing = new Cursor();

    private final Accumulator accumulator = new Accumulator();
    private final ArrayDeque<AccessRequest> completions = new ArrayDeque<>();
    private final int depth;
    private @Nullable ExposedMemory[] areas = new ExposedMemory[8];
    private @Nullable OriginState[] requesters = {};
    private @Nullable TargetState[] responders = {};
    private int openAreas;
    private int lastId;

    /** Make it before any peer can know of an area here. */
    public RemoteMemory(Bml bml) {
        this.bml = bml;
        depth = bml.settings().get(RemoteMemorySettings.DEPTH);
        lastId = (int) CounterStart.below(ID_MASK, bml.settings());
        bml.register(Protocol.REMOTE_MEMORY, this);
    }

    /** An empty area. Ids come round only after millions, so a late fragment cannot hit a newer area. */
    public ExposedMemory open() {
        if (2 * ++openAreas > areas.length) {
            @Nullable ExposedMemory[] old = areas;
            areas = new ExposedMemory[2 * old.length];
            for (ExposedMemory area : old) {
                if (area != null) {
                    areas[indexOf(area.id())] = area;
                }
            }
        }
        do {
            lastId = (lastId + 1) & ID_MASK;
        } while (areas[indexOf(lastId)] != null);
        ExposedMemory area = new ExposedMemory(lastId);
        areas[indexOf(lastId)] = area;
        return area;
    }

    /** Call it once every peer has flushed its accesses. */
    public void close(ExposedMemory area) {
        areas[indexOf(area.id())] = null;
        openAreas--;
        area.closeExposures();
    }

    /** The open area with this id, or null. */
    public @Nullable ExposedMemory area(int id) {
        ExposedMemory area = areas[indexOf(id)];
        return area != null && area.id() == id ? area : null;
    }

    private int indexOf(int id) {
        return id & (areas.length - 1);
    }

    /**
     * The way to an area of another rank.
     *
     * @param rank what error messages call the peer
     * @param fixedSize the size of an area that is one stretch at address 0 for life, or {@link PeerMemory#CHANGING}
     */
    public PeerMemory reach(int peer, int rank, int id, long fixedSize) {
        if (peer >= requesters.length) {
            requesters = Arrays.copyOf(requesters, bml.peers().count());
        }
        OriginState requester = requesters[peer];
        if (requester == null) {
            requester = new OriginState(this, bml.route(peer), depth);
            requesters[peer] = requester;
        }
        return new PeerMemory(requester, rank, id, fixedSize);
    }

    /**
     * Pass it to one call of an {@link MemoryAccess}, and then tell it that it has {@linkplain AccessRequest#started}.
     */
    public AccessRequest newCompletion() {
        AccessRequest idle = completions.poll();
        return (idle != null ? idle : new AccessRequest(completions)).open();
    }

    public Accumulator accumulator() {
        return accumulator;
    }

    @Override
    public void onGone(int peer, MpiError cause, boolean died) {
        OriginState requester = peer < requesters.length ? requesters[peer] : null;
        if (requester != null) {
            requester.onGone();
        }
        TargetState responder = peer < responders.length ? responders[peer] : null;
        if (responder != null) {
            responder.onGone();
        }
    }

    @Override
    public void forget(int peer) {
        if (peer < requesters.length) {
            requesters[peer] = null;
        }
        if (peer < responders.length) {
            responders[peer] = null;
        }
    }

    @Override
    public void onFragment(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
        if (Protocol.type(kind) < RmaHeaders.DATA) {
            responder(peer).onRequest(kind, h0, h1, h2, data, offset, length);
            return;
        }
        OriginState requester = peer < requesters.length ? requesters[peer] : null;
        if (requester == null) {
            throw bml.brokenProtocol(peer, "a one-sided answer to a rank that never asked");
        }
        requester.onAnswer(kind, h0, h1, h2, data, offset, length);
    }

    private TargetState responder(int peer) {
        if (peer >= responders.length) {
            responders = Arrays.copyOf(responders, bml.peers().count());
        }
        TargetState responder = responders[peer];
        if (responder == null) {
            responder = new TargetState(this, bml.route(peer));
            responders[peer] = responder;
        }
        return responder;
    }
}
