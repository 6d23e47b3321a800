package org.braidmpi.bml.link;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.bml.btl.PartSink;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;

/** One end of a transport whose connections are queues that a test moves, and breaks, step by step. */
final class SimulatedTransport implements Btl {
    static final String ECHO = "the other end closed it";

    private final int rails;
    private final int fragmentBytes;
    private final boolean deliversInParts;
    private final Random random;
    private final SimulatedEnd owner;
    private final Region scratch;

    /** Every endpoint that there has been, by generation and then by rail. */
    private final List<Wire> wires = new ArrayList<>();

    SimulatedTransport other;

    private record Frame(int kind, long h0, long h1, long h2, byte[] payload) {}

    SimulatedTransport(
            SimulatedEnd owner, int rails, int fragmentBytes, boolean deliversInParts, Random random, Region scratch) {
        this.owner = owner;
        this.rails = rails;
        this.fragmentBytes = fragmentBytes;
        this.deliversInParts = deliversInParts;
        this.random = random;
        this.scratch = scratch;
    }

    List<Wire> openWires() {
        return wires.stream().filter(wire -> !wire.released).toList();
    }

    @Override
    public List<Endpoint> reach(int peer, byte[] address) {
        List<Endpoint> made = new ArrayList<>();
        for (int rail = 0; rail < rails; rail++) {
            Wire wire = new Wire(wires.size());
            wires.add(wire);
            made.add(wire);
        }
        return made;
    }

    @Override
    public void release(int peer) {
        for (Wire wire : openWires()) {
            wire.released = true;
            Wire far = wire.farEnd();
            // As with a socket, the far end may see the close before it hears why.
            if (far != null && random.nextBoolean()) {
                owner.other.timers.add(() -> owner.other.link.onFailure(far, LinkFailure.RESET, ECHO));
            }
        }
    }

    @Override
    public void probe(int peer, byte[] address, int rail, Consumer<Boolean> listener) {
        listener.accept(random.nextInt(4) > 0);
    }

    @Override
    public Traits traits() {
        return new Traits(0, 0);
    }

    @Override
    public byte[] address() {
        return new byte[0];
    }

    @Override
    public int progress() {
        return 0;
    }

    @Override
    public boolean prepareToSleep() {
        return true;
    }

    @Override
    public boolean drain() {
        return true;
    }

    @Override
    public void close() {}

    /** An endpoint, with the frames that are on their way to it. */
    final class Wire extends Endpoint {
        private static final int MOST_IN_FLIGHT = 4;

        private final int index;
        private final ArrayDeque<Frame> incoming = new ArrayDeque<>();
        private FragmentSink sink;
        private PartSink taker;
        private int done;
        private boolean released;
        private boolean broken;

        Wire(int index) {
            this.index = index;
        }

        Wire farEnd() {
            return index < other.wires.size() ? other.wires.get(index) : null;
        }

        /** Some of the frames on their way still arrive. */
        void cut() {
            broken = true;
            for (int lost = random.nextInt(incoming.size() + 1); lost > 0; lost--) {
                incoming.removeLast();
            }
        }

        @Override
        public int send(int kind, long h0, long h1, long h2, Cursor data, int length) {
            Wire far = farEnd();
            if (far == null || far.incoming.size() >= MOST_IN_FLIGHT) {
                return REFUSED;
            }
            byte[] payload = new byte[Math.min(length, fragmentBytes)];
            data.copyTo(new Cursor().bindBytes(payload, 0, payload.length), payload.length, Region.EMPTY);
            if (!far.broken) {
                far.incoming.add(new Frame(kind, h0, h1, h2, payload));
            }
            return payload.length;
        }

        boolean hasIncoming() {
            return !incoming.isEmpty();
        }

        /** Hands up one frame, or any number of its bytes. */
        @Override
        public int poll() {
            sink = sink != null ? sink : owner.link.sinkFor(index % rails);
            Frame frame = incoming.element();
            int length = frame.payload.length;
            scratch.bytes().put(0, frame.payload);
            if (taker == null) {
                taker = deliversInParts && length > 1 && random.nextBoolean() ? sink.partsFor(frame.kind) : null;
                done = 0;
                if (taker == null) {
                    incoming.remove();
                    sink.deliver(owner.link.peer(), frame.kind, frame.h0, frame.h1, frame.h2, scratch, 0, length);
                } else {
                    taker.start(owner.link.peer(), frame.kind, frame.h0, frame.h1, frame.h2);
                }
                return 1;
            }
            PartSink into = taker;
            int step = random.nextBoolean() ? length - done : 1 + random.nextInt(length - done);
            if (done + step == length) {
                incoming.remove();
                taker = null;
                sink.deliveredInParts(owner.link.peer(), frame.kind);
            }
            into.part(owner.link.peer(), frame.kind, frame.h0, frame.h1, done, scratch, done, step);
            done += step;
            return 1;
        }
    }
}
