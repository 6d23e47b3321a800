package org.braidmpi.btl.testkit;

import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.Btl;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.bml.btl.BtlProvider;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.btl.FragmentSink;
import org.braidmpi.bml.btl.LinkFailure;
import org.braidmpi.bml.btl.PartSink;
import org.braidmpi.bml.btl.Rdma;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;
import org.jspecify.annotations.Nullable;

/** A transport that misbehaves in every way that the contract allows. */
final class FaultyBtl implements Btl {
    private static final int LONGEST_DELAY_NANOS = 300_000;
    private static final int KILLED = 137;

    private final BtlContext context;
    private final Faults faults;
    private final SplittableRandom random;
    private final int self;
    private final double delayChance;
    private final double refusalChance;
    private final double shortChance;
    private final double resetChance;
    private final long dieAfter;
    private final long haltAfter;
    private final long oomAt;
    private final long overflowAt;
    private final Map<Endpoint, Endpoint> wrappers = new HashMap<>();
    private final Btl inner;
    private long heldUntil = System.nanoTime();
    private long sent;
    private long arrived;
    private boolean closed;

    FaultyBtl(BtlContext context, BtlProvider provider, Faults faults) throws Unavailable {
        this.context = context;
        this.faults = faults;
        self = context.peers().self();
        random = new SplittableRandom(faults.seed() * 31 + self);
        delayChance = faults.chance("delay", self);
        refusalChance = faults.chance("refuse", self);
        shortChance = faults.chance("short", self);
        resetChance = faults.chance("reset", self);
        dieAfter = faults.limit("die", self);
        haltAfter = faults.limit("halt", self);
        oomAt = faults.limit("oom", self);
        overflowAt = faults.limit("overflow", self);
        inner = provider.open(new InnerContext());
    }

    @Override
    public Traits traits() {
        return inner.traits();
    }

    @Override
    public byte[] address() {
        return inner.address();
    }

    @Override
    public boolean hostLocal() {
        return inner.hostLocal();
    }

    @Override
    public void attach() {
        inner.attach();
    }

    @Override
    public List<Endpoint> reach(int peer, byte[] address) throws Unavailable {
        if (faults.fails("reach", self)) {
            throw new Unavailable("an injected failure to reach");
        }
        List<Endpoint> endpoints = new ArrayList<>();
        for (Endpoint endpoint : inner.reach(peer, address)) {
            Endpoint wrapper = new FaultyEndpoint(peer, endpoint);
            wrappers.put(endpoint, wrapper);
            endpoints.add(wrapper);
        }
        return endpoints;
    }

    @Override
    public int progress() {
        return held() ? 0 : holdAfter(inner.progress());
    }

    private boolean held() {
        if (delayChance > 0 && heldUntil - System.nanoTime() > 0) {
            context.wakeUp();
            return true;
        }
        return false;
    }

    private int holdAfter(int events) {
        if (events > 0 && happens(delayChance)) {
            heldUntil = System.nanoTime() + random.nextInt(LONGEST_DELAY_NANOS);
        }
        return events;
    }

    private boolean happens(double chance) {
        return chance > 0 && random.nextDouble() < chance;
    }

    /** The rank is woken, since there is room as soon as it tries again. */
    private boolean refuses() {
        boolean refused = !closed && happens(refusalChance);
        if (refused) {
            context.wakeUp();
        }
        return refused;
    }

    @Override
    public boolean prepareToSleep() {
        return inner.prepareToSleep();
    }

    @Override
    public void awake() {
        inner.awake();
    }

    @Override
    public void onControl(int peer, byte[] address, byte[] message) {
        inner.onControl(peer, address, message);
    }

    @Override
    public void release(int peer) {
        wrappers.values().removeIf(wrapper -> ((FaultyEndpoint) wrapper).peer == peer);
        inner.release(peer);
    }

    @Override
    public void probe(int peer, byte[] address, int rail, Consumer<Boolean> listener) {
        inner.probe(peer, address, rail, listener);
    }

    @Override
    public boolean mayDeliver(int peer) {
        return inner.mayDeliver(peer);
    }

    @Override
    public void forget(int peer) {
        wrappers.values().removeIf(wrapper -> ((FaultyEndpoint) wrapper).peer == peer);
        inner.forget(peer);
    }

    @Override
    public boolean drain() {
        return inner.drain();
    }

    @Override
    public void close() {
        closed = true;
        inner.close();
    }

    private final class FaultyEndpoint extends Endpoint {
        private final int peer;
        private final Endpoint link;
        private final boolean neverConnects;
        private @Nullable Rdma rdma;
        private boolean reported;
        private boolean used;

        FaultyEndpoint(int peer, Endpoint link) {
            this.peer = peer;
            this.link = link;
            // No data may move in either direction, so the healthy end must fail too.
            neverConnects =
                    faults.fails("connect", self) || faults.fails("connect", peer) || faults.fails("reach", peer);
        }

        @Override
        public int send(int kind, long h0, long h1, long h2, Cursor data, int length) {
            if (sent >= haltAfter) {
                Runtime.getRuntime().halt(KILLED);
            }
            if (neverConnects) {
                return fail(LinkFailure.NO_CONNECTION, "an injected failure to connect");
            } else if (sent >= dieAfter) {
                return fail(LinkFailure.CUT, "an injected death of the link");
            } else if (reported || (used && happens(resetChance))) {
                return fail(LinkFailure.RESET, "an injected reset");
            }
            if (refuses()) {
                return REFUSED;
            }
            int offered = length;
            if (length > WHOLE_BYTES && happens(shortChance)) {
                offered = random.nextInt(WHOLE_BYTES, Math.min(length, 64 * WHOLE_BYTES)) & -SPLIT_ALIGNMENT;
            }
            int taken = link.send(kind, h0, h1, h2, data, offered);
            sent += taken == REFUSED ? 0 : 1;
            used |= taken != REFUSED;
            return taken;
        }

        private int fail(LinkFailure how, String reason) {
            if (!reported) {
                reported = true;
                context.linkFailed(peer, this, how, reason);
            }
            return REFUSED;
        }

        @Override
        public void carryOrder() {
            link.carryOrder();
        }

        @Override
        public boolean copyLastPayload(int from, Region to, int offset, int length) {
            return link.copyLastPayload(from, to, offset, length);
        }

        @Override
        public boolean flushed() {
            return link.flushed();
        }

        @Override
        public boolean sharesMemory() {
            return link.sharesMemory();
        }

        @Override
        public void nudge() {
            link.nudge();
        }

        @Override
        public int poll() {
            return held() ? 0 : holdAfter(link.poll());
        }

        @Override
        public @Nullable Rdma rdma() {
            Rdma real = link.rdma();
            if (rdma == null && real != null) {
                rdma = new FaultyRdma(real);
            }
            return real == null ? null : rdma;
        }
    }

    private final class FaultyRdma implements Rdma {
        private final Rdma real;

        FaultyRdma(Rdma real) {
            this.real = real;
        }

        @Override
        public long threshold() {
            return real.threshold();
        }

        @Override
        public boolean usesProcessor() {
            return real.usesProcessor();
        }

        @Override
        public @Nullable Exposure expose(Cursor data, boolean writable) {
            return real.expose(data, writable);
        }

        @Override
        public boolean get(long address, long key, Cursor into, long length, Listener listener) {
            return !refuses() && real.get(address, key, into, length, listener);
        }

        @Override
        public boolean put(long address, long key, Cursor from, long length, Listener listener) {
            return !refuses() && real.put(address, key, from, length, listener);
        }
    }

    /** Passes everything on, but names endpoints as the BML knows them. */
    private final class InnerContext implements BtlContext {
        @Override
        public Settings settings() {
            return context.settings();
        }

        @Override
        public Peers peers() {
            return context.peers();
        }

        @Override
        public ControlPlane control() {
            return context.control();
        }

        @Override
        public SegmentPool segments() {
            return context.segments();
        }

        @Override
        public void deliver(int peer, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
            onArrival();
            context.deliver(peer, kind, h0, h1, h2, data, offset, length);
        }

        private void onArrival() {
            if (++arrived == oomAt) {
                throw new OutOfMemoryError("injected");
            } else if (arrived == overflowAt) {
                throw new StackOverflowError("injected");
            }
        }

        @Override
        public FragmentSink sinkFor(int peer, int rail) {
            FragmentSink sink = context.sinkFor(peer, rail);
            return new FragmentSink() {
                @Override
                public void deliver(
                        int from, int kind, long h0, long h1, long h2, Region data, int offset, int length) {
                    onArrival();
                    sink.deliver(from, kind, h0, h1, h2, data, offset, length);
                }

                @Override
                public @Nullable PartSink partsFor(int kind) {
                    return sink.partsFor(kind);
                }

                @Override
                public void deliveredInParts(int from, int kind) {
                    sink.deliveredInParts(from, kind);
                }
            };
        }

        @Override
        public void meet(int peer) {
            context.meet(peer);
        }

        @Override
        public void linkFailed(int peer, Endpoint endpoint, LinkFailure how, String reason) {
            context.linkFailed(peer, wrappers.getOrDefault(endpoint, endpoint), how, reason);
        }

        @Override
        public void peerFinished(int peer) {
            context.peerFinished(peer);
        }

        @Override
        public void sendControl(int peer, byte[] message) {
            context.sendControl(peer, message);
        }

        @Override
        public SelectionKey wakeOn(SelectableChannel channel, int interest) throws ClosedChannelException {
            return context.wakeOn(channel, interest);
        }

        @Override
        public void wakeUp() {
            context.wakeUp();
        }

        @Override
        public void post(Runnable task) {
            context.post(task);
        }

        @Override
        public void warn(String message) {
            context.warn(message);
        }
    }
}
