package org.braidmpi.btl.ofi;

import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.base.ffi.SignalHandlers;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.btl.BtlContext;
import org.braidmpi.btl.ofi.fabric.Fi;
import org.braidmpi.btl.ofi.fabric.Method;
import org.braidmpi.btl.ofi.fabric.Nic;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.rdma.LockedMemory;
import org.braidmpi.rdma.RegistrationCache;
import org.braidmpi.rdma.Slab;
import org.jspecify.annotations.Nullable;

/** All that goes through one {@link Nic}: its buffers, and the endpoints that share it. */
final class Traffic {
    /** Longer messages become a rendezvous inside some providers, of which too many can deadlock. */
    static final int BUFFER_BYTES = 16 << 10;

    private static final int MOST_IN_A_PASS = 64;
    private static final long PATIENCE_NANOS = 1_000_000_000;

    final Nic nic;
    final Slots slots;
    final RegistrationCache registrations;

    /** Where a message is put together for an inject. */
    final Region staging;

    final long stagingAddress;

    /** Where a fragment that came early is handed up from. */
    final Region lateDelivery;

    private final BtlContext context;
    private final Completions completions;
    private final Watcher watcher;
    private final ArrayDeque<Slot> unposted = new ArrayDeque<>();
    private final List<@Nullable OfiEndpoint> links = new ArrayList<>();
    private final BitSet numbersInUse = new BitSet();

    /** The endpoints with work of their own that the library has refused. */
    private final ArrayDeque<OfiEndpoint> due = new ArrayDeque<>();

    private boolean closed;

    /** Takes the Nic over, also if it throws. */
    Traffic(Nic nic, BtlContext context) throws Unavailable {
        this.nic = nic;
        this.context = context;
        Settings settings = context.settings();
        int receives = (int)
                Math.min(settings.get(OfiSettings.RECEIVE_BUFFERS), nic.offer().receives());
        registrations = new RegistrationCache(nic, settings.get(OfiSettings.CACHE_BYTES), context::warn);
        Slots made = null;
        try {
            made = new Slots(nic, registrations, receives, settings.get(OfiSettings.SEND_BUFFERS));
            slots = made;
            completions = new Completions(nic, slots);
            staging = Slab.allocate(BUFFER_BYTES);
            lateDelivery = Slab.allocate(BUFFER_BYTES);
            unposted.addAll(slots.makeReceives());
            postReceives();
        } catch (NativeFailure e) {
            release(made);
            throw new Unavailable(e.getMessage(), e);
        }
        stagingAddress = nic.addressOf(staging.bytes());
        watcher = new Watcher(nic, completions, context, () -> progress(false));
        watcher.start();
    }

    /** Returns the number by which messages name the endpoint. */
    int add(OfiEndpoint endpoint) {
        int number = numbersInUse.nextClearBit(0);
        numbersInUse.set(number);
        if (number == links.size()) {
            links.add(null);
        }
        links.set(number, endpoint);
        return number;
    }

    void remove(int number) {
        links.set(number, null);
        numbersInUse.clear(number);
    }

    List<OfiEndpoint> endpoints() {
        return links.stream().filter(Objects::nonNull).toList();
    }

    /** The library has refused a caller's send. */
    void retrySoon() {
        watcher.retrySoon();
    }

    /** It has refused work that the endpoint does by itself. */
    void retrySoon(OfiEndpoint endpoint) {
        due.add(endpoint);
        watcher.retrySoon();
    }

    int progress(boolean oneFragment) {
        if (closed) {
            return 0;
        }
        int events = 0;
        try {
            // Now, and not on the way to the answer to the last fragment.
            postReceives();
            for (Slot slot = completions.next(true); slot != null; slot = completions.next(false)) {
                events++;
                if ((onCompleted(slot) && oneFragment) || events == MOST_IN_A_PASS || closed) {
                    break;
                }
            }
        } catch (NativeFailure e) {
            close(e.getMessage());
            return 1;
        }
        for (int left = due.size(); left > 0; left--) {
            events += due.remove().retry() ? 1 : 0;
        }
        return events;
    }

    private void postReceives() throws NativeFailure {
        for (Slot slot = unposted.peek(); slot != null; slot = unposted.peek()) {
            int status = nic.receive(slot.address, BUFFER_BYTES, slot.localKey, slot.context);
            if (status == -NativeFailure.EAGAIN) {
                return;
            } else if (status != 0) {
                throw nic.failure(Method.RECV, status);
            }
            unposted.remove();
        }
    }

    /** Returns whether it was a receive. */
    private boolean onCompleted(Slot slot) {
        OfiEndpoint owner = slot.owner;
        if (owner != null) {
            owner.onCompleted(slot);
            return false;
        }
        unposted.add(slot);
        // What is too long, too short or has no link's token is a stranger's, or is of a link that has gone.
        if (slot.error == 0 && slot.length >= Header.BYTES && slot.length <= BUFFER_BYTES) {
            int link = slot.region.getInt(slot.offset + Header.LINK);
            int number = link < 0 ? ~link : link;
            OfiEndpoint endpoint = number < links.size() ? links.get(number) : null;
            if (endpoint != null) {
                endpoint.onMessage(slot.region, slot.offset, slot.length, link >= 0);
            }
        }
        return true;
    }

    boolean prepareToSleep() {
        if (!closed) {
            watcher.setRankSleeps(true);
        }
        return closed || !completions.hasNews();
    }

    void awake() {
        watcher.setRankSleeps(false);
    }

    /**
     * Makes sure that no get or put of the endpoint, which is over, goes on. None can be withdrawn, so if they do not
     * end, everything closes and all links start afresh. That also frees buffers that lost peers have kept.
     */
    @SuppressWarnings("ReferenceEquality")
    void quiesce(OfiEndpoint endpoint) {
        long start = System.nanoTime();
        while (!closed && underWay(slot -> slot.owner == endpoint && slot.transfer != null) > 0) {
            if (System.nanoTime() - start > PATIENCE_NANOS) {
                close("it was closed to stop the transfers to "
                        + context.peers().describe(endpoint.peer()));
            } else if (!completions.gather()) {
                LockSupport.parkNanos(50_000);
            }
        }
        if (!closed && 2 * underWay(slot -> slot.owner != null && slot.owner.isOver()) > slots.mostSends()) {
            close("it was closed to free the buffers of lost messages");
        }
    }

    /** After {@link #quiesce}: whether a put of the endpoint has neither arrived nor been withdrawn. */
    @SuppressWarnings("ReferenceEquality")
    boolean hasPutsInDoubt(OfiEndpoint endpoint) {
        synchronized (nic) {
            return slots.count(slot -> slot.owner == endpoint
                            && slot.transfer != null
                            && slot.transfer.isWriting()
                            && (!slot.completed || slot.error != 0))
                    > 0;
        }
    }

    private long underWay(Predicate<Slot> test) {
        synchronized (nic) {
            return slots.count(slot -> !slot.completed && test.test(slot));
        }
    }

    boolean isClosed() {
        return closed;
    }

    /** @param reason why the links break, or null if the rank is ending */
    void close(@Nullable String reason) {
        if (closed) {
            return;
        }
        closed = true;
        due.clear();
        watcher.finish();
        release(slots);
        for (OfiEndpoint endpoint : endpoints()) {
            endpoint.onClosed(reason);
        }
    }

    /** Closing in another order can crash: a region that is bound to the endpoint goes before it, any other after. */
    private void release(@Nullable Slots buffers) {
        Consumer<@Nullable NativeFailure> complaint = failure -> {
            if (failure != null) {
                LockedMemory.leak(this);
                context.warn("ofi keeps some memory for good, because " + failure.getMessage());
            }
        };
        if (buffers != null
                && nic.crashesIfClosedDuringARead()
                && buffers.count(slot -> !slot.completed && slot.transfer != null && !slot.transfer.isWriting()) > 0) {
            nic.abandon();
            LockedMemory.leak(this);
        }
        SignalHandlers.keep(() -> {
            if (!nic.offer().needs(Fi.MR_ENDPOINT)) {
                complaint.accept(nic.closeEndpoint());
            }
            registrations.close();
            if (buffers != null) {
                buffers.close(complaint);
            }
            try {
                complaint.accept(nic.close());
            } finally {
                Reference.reachabilityFence(buffers);
            }
            return this;
        });
    }
}
