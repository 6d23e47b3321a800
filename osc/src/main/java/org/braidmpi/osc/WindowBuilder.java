package org.braidmpi.osc;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Supplier;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.bml.Bml;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Views;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.shm.Segment;
import org.braidmpi.datatype.shm.SegmentPool;
import org.braidmpi.datatype.shm.SharedHeap;
import org.braidmpi.osc.remote.ExposedMemory;
import org.braidmpi.osc.remote.MemoryAccess;
import org.jspecify.annotations.Nullable;

/**
 * Makes one window, together with the other members. They exchange offers, map what they can, and vote. Only if all
 * have mapped everything do locks and atomics work on shared memory; otherwise each rank applies all those on its own
 * part, so that near and far origins never use two mechanisms on one value.
 */
final class WindowBuilder {

    private final Windows windows;
    private final Members members;
    private final WindowRequest request;
    private final WindowResources resources;
    private final Target[] targets;
    private final boolean mayMap;
    private Object memory = Region.EMPTY;
    private String segment = "";
    private int offset;
    private @Nullable Region lockMemory;

    WindowBuilder(Windows windows, Members members, WindowRequest request) {
        this.windows = windows;
        this.members = members;
        this.request = request;
        resources = new WindowResources(windows);
        targets = new Target[members.size()];
        mayMap = windows.bml.settings().get(WindowSettings.DIRECT);
    }

    Window build() {
        try {
            byte[][] offers = members.allGather(tryTo(this::offer));
            PartDescription[] all = new PartDescription[offers.length];
            for (int rank = 0; rank < all.length; rank++) {
                all[rank] = PartDescription.decode(rank, offers[rank]);
            }
            byte[][] votes = members.allGather(tryTo(() -> PartDescription.encodeVote(map(all))));
            boolean direct = true;
            for (int rank = 0; rank < all.length; rank++) {
                direct &= PartDescription.decodeVote(rank, votes[rank]);
            }
            Window window = assemble(direct ? lockMemory : null);
            // Nobody may send to a window that a member has not yet assembled.
            members.barrier();
            return window;
        } catch (MpiError e) {
            if (e.errorClass().isSurvivable()) {
                // Other members may have got their window, and use this one's memory until they hear of the death.
                resources.closeArea();
                members.part(resources::release);
            } else {
                resources.release();
            }
            throw e;
        }
    }

    private static byte[] tryTo(Supplier<byte[]> step) {
        try {
            return step.get();
        } catch (JobFailed e) {
            throw e;
        } catch (MpiError e) {
            return PartDescription.encode(e);
        }
    }

    private byte[] offer() {
        request.check();
        int near = 0;
        for (int rank = 0; rank < members.size(); rank++) {
            near += isNear(rank) ? 1 : 0;
            if (request.flavor() == Flavor.SHARED && !windows.bml.peers().sameHost(members.peer(rank))) {
                throw new MpiError(
                        ErrorClass.RMA_SHARED,
                        "a shared window needs all its ranks on one host, but rank " + rank + " is on "
                                + windows.bml.peers().hostName(members.peer(rank))
                                + "; use splitType(Comm.TYPE_SHARED, ...) first");
            }
        }
        if (request.bytes() > 0 && request.flavor() == Flavor.CREATED) {
            adopt(Objects.requireNonNull(request.base()));
        } else if (request.bytes() > 0) {
            allocate((int) request.bytes(), near > 0);
        }
        boolean mayBeDirect = near > 0
                && near == members.size() - 1
                && request.flavor() != Flavor.DYNAMIC
                && (request.bytes() == 0 || !segment.isEmpty());
        String lockSegment = mayBeDirect && members.ownRank() == 0 ? makeLocks() : "";
        int area = resources.area.id();
        return new PartDescription(
                        request.flavor(),
                        area,
                        request.bytes(),
                        request.unitBytes(),
                        BufferCheck.isInOtherOrder(memory),
                        segment,
                        offset,
                        lockSegment)
                .encode();
    }

    /** Only a link through shared memory can wake a neighbour that sleeps on a lock. */
    private boolean isNear(int rank) {
        int peer = members.peer(rank);
        return mayMap
                && rank != members.ownRank()
                && windows.bml.peers().sameHost(peer)
                && windows.bml.route(peer).sharesMemory();
    }

    private void adopt(Object base) {
        Views.View place = windows.bml.segments().heap().locate(base);
        memory = base;
        // After a death, free waits for nobody, and a neighbour could not be kept from memory that it has mapped.
        if (place != null && !windows.bml.deaths().areTolerated()) {
            segment = SharedHeap.segmentOf(place).name();
            offset = (int) place.offset();
        }
    }

    private void allocate(int bytes, boolean hasNeighbours) {
        boolean mustShare = request.flavor() == Flavor.SHARED && members.size() > 1;
        try {
            if (hasNeighbours || mustShare) {
                Segment taken = resources.takeSegment(
                        mustShare ? SegmentPool.Use.SHARED_WINDOW : SegmentPool.Use.WINDOW, bytes);
                memory = taken.region();
                segment = taken.name();
                return;
            }
        } catch (Unavailable e) {
            if (mustShare) {
                throw new MpiError(ErrorClass.NO_MEM, e.reason(), e);
            }
        }
        try {
            memory = Region.allocate(bytes);
        } catch (OutOfMemoryError e) {
            throw new MpiError(
                    ErrorClass.NO_MEM,
                    "cannot allocate " + bytes + " bytes (" + e.getMessage() + "); raise -XX:MaxDirectMemorySize",
                    e);
        }
    }

    private String makeLocks() {
        try {
            Segment taken = resources.takeSegment(SegmentPool.Use.LOCKS, SharedLocks.bytesFor(members.size()));
            lockMemory = taken.region();
            return taken.name();
        } catch (Unavailable e) {
            return "";
        }
    }

    /** Returns whether this rank has mapped every part, and the locks. */
    private boolean map(PartDescription[] offers) {
        boolean all = true;
        for (int rank = 0; rank < offers.length; rank++) {
            PartDescription offer = offers[rank];
            if (offer.flavor() != request.flavor()) {
                throw new MpiError(
                        ErrorClass.RMA_FLAVOR,
                        "the window is " + request.flavor() + ", but at rank " + rank + " it is " + offer.flavor());
            }
            Target target = new Target(rank, members.peer(rank), members.context(), offer);
            targets[rank] = target;
            if (rank == members.ownRank()) {
                mapOwn(target);
            } else if (request.flavor() == Flavor.SHARED || (request.flavor() != Flavor.DYNAMIC && isNear(rank))) {
                target.mapped = offer.size() == 0 ? Region.EMPTY : attach(offer.segment());
                target.mappedOffset = offer.offset();
            }
            all &= target.mapped != null && (rank == members.ownRank() || isNear(rank));
        }
        if (all && members.ownRank() != 0 && !offers[0].lockSegment().isEmpty()) {
            lockMemory = attach(offers[0].lockSegment());
        }
        return all && lockMemory != null;
    }

    private void mapOwn(Target own) {
        if (request.flavor() != Flavor.DYNAMIC) {
            // The user's own object, not the segment's region: a transport can expose it, and it must stay alive.
            resources.area.add(new ExposedMemory.Stretch(memory, 0, 0, request.bytes()));
            Views.View place = windows.bml.segments().heap().locate(memory);
            if (place != null) {
                own.mapped = SharedHeap.segmentOf(place).region();
                own.mappedOffset = (int) place.offset();
            } else if (memory instanceof Region region) {
                own.mapped = region;
            } else if (memory instanceof ByteBuffer buffer && buffer.isDirect()) {
                own.mapped = new Region(buffer);
            }
        }
    }

    private @Nullable Region attach(String name) {
        try {
            return name.isEmpty() ? null : windows.segments.attach(name, request.flavor() == Flavor.SHARED);
        } catch (Unavailable e) {
            if (request.flavor() == Flavor.SHARED) {
                throw new MpiError(ErrorClass.RMA_SHARED, e.reason(), e);
            }
            return null;
        }
    }

    /** For a rank that spins on a lock, and so makes no progress by which it would hear that the holder is dead. */
    private record MemberCheck(Bml bml, Members members) implements Runnable {
        @Override
        public void run() {
            for (int rank = 0; rank < members.size() && bml.deaths().areTolerated(); rank++) {
                if (bml.exits().isListed(members.peer(rank))) {
                    throw bml.deaths().errorFor(members.peer(rank));
                }
            }
        }
    }

    private Window assemble(@Nullable Region sharedLocks) {
        Runnable requireLivingMembers = new MemberCheck(windows.bml, members);
        int ownRank = members.ownRank();
        for (Target target : targets) {
            AtomicsLock lock = sharedLocks == null
                    ? null
                    : new AtomicsLock(sharedLocks, target.rank, windows.progress.isYielding(), requireLivingMembers);
            MemoryAccess near = target.rank == ownRank ? new OwnAccess(windows, resources.area, ownRank) : null;
            if (target.mapped != null) {
                near = new MappedAccess(windows, target.mapped, target.mappedOffset, lock);
            }
            target.copies = near;
            target.atomics = lock != null || target.rank == ownRank ? near : null;
        }
        Locks locks = sharedLocks == null
                ? new MessageLocks(windows, targets, ownRank, members.context())
                : new SharedLocks(windows, targets, sharedLocks, members.context());
        Epochs epochs = new Epochs(windows, members, targets, locks, request.flavor());
        resources.area.setOwner(epochs.inbox());

        return new Window(windows, request.flavor(), resources, targets, ownRank, epochs);
    }
}
