package org.braidmpi.btl.ofi;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.braidmpi.base.ffi.NativeFailure;
import org.braidmpi.btl.ofi.fabric.Fi;
import org.braidmpi.btl.ofi.fabric.Nic;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.rdma.RegistrationCache;
import org.braidmpi.rdma.Slab;
import org.jspecify.annotations.Nullable;

/** The slots of one {@link Nic}. Those for sending get their memory when they are first needed. */
final class Slots {
    private static final int IN_A_SLAB = 32;

    /** A peer may have so many under way even when they run short, so that a stopped one cannot starve the others. */
    private static final int ALWAYS_ALLOWED = 2;

    private final Nic nic;
    private final Region contexts;
    private final long firstContext;
    private final List<Slab> slabs = new ArrayList<>();
    private final @Nullable Slot[] all;
    private final ArrayDeque<Slot> free = new ArrayDeque<>();
    private final RegistrationCache registrations;
    private int mostSends;
    private int made;
    private int taken;

    Slots(Nic nic, RegistrationCache registrations, int receives, int sends) throws NativeFailure {
        this.registrations = registrations;
        this.nic = nic;
        mostSends = sends;
        all = new Slot[receives + sends];
        contexts = Slab.allocate(all.length * Fi.CONTEXT_BYTES);
        firstContext = nic.addressOf(contexts.bytes());
    }

    /** Makes these first. */
    List<Slot> makeReceives() throws NativeFailure {
        List<Slot> receives = make(all.length - mostSends, true);
        free.addAll(make(Math.min(IN_A_SLAB, mostSends), false));
        return receives;
    }

    private List<Slot> make(int count, boolean receiving) throws NativeFailure {
        Slab slab = new Slab(nic, count, Traffic.BUFFER_BYTES);
        slabs.add(slab);
        List<Slot> slots = new ArrayList<>();
        synchronized (nic) {
            for (int buffer = 0; buffer < count; buffer++) {
                slots.add(new Slot(firstContext + (long) made * Fi.CONTEXT_BYTES, receiving, slab, buffer));
                all[made++] = slots.get(buffer);
            }
        }
        return slots;
    }

    /** Null if the endpoint, which has so many of this sort under way, must wait. */
    @Nullable
    Slot take(OfiEndpoint owner, int underWay) {
        if ((2 * taken >= mostSends && underWay >= ALWAYS_ALLOWED) || (free.isEmpty() && !grow())) {
            return null;
        }
        Slot slot = free.pop();
        slot.owner = owner;
        slot.completed = false;
        taken++;
        return slot;
    }

    private boolean grow() {
        try {
            return taken < mostSends && free.addAll(make(Math.min(IN_A_SLAB, mostSends - taken), false));
        } catch (NativeFailure e) {
            if (!registrations.evictIdle()) {
                // There is no memory for more, so those that there are must be shared fairly.
                mostSends = taken;
            }
            return false;
        }
    }

    void give(Slot slot) {
        slot.owner = null;
        slot.transfer = null;
        free.push(slot);
        taken--;
    }

    /** Null for a context that is none of ours, as in the error of an inject. */
    @Nullable
    Slot of(long context) {
        long index = (context - firstContext) / Fi.CONTEXT_BYTES;
        return context >= firstContext && index < made ? all[(int) index] : null;
    }

    /** How many of those that are taken pass the test. The caller holds the monitor of the Nic. */
    long count(Predicate<Slot> test) {
        return Arrays.stream(all)
                .filter(slot -> slot != null && slot.owner != null && test.test(slot))
                .count();
    }

    int mostSends() {
        return mostSends;
    }

    void close(Consumer<? super NativeFailure> failures) {
        for (Slab slab : slabs) {
            try {
                slab.close();
            } catch (NativeFailure e) {
                failures.accept(e);
            }
        }
    }
}
