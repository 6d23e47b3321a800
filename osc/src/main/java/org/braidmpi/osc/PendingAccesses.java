package org.braidmpi.osc;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.osc.remote.MemoryAccess;
import org.braidmpi.osc.remote.PeerMemory;
import org.jspecify.annotations.Nullable;

/** The accesses of one window that are not complete when their call returns, and the waits that complete them. */
final class PendingAccesses {
    /** A program may poll a window in a loop that never waits; other messages, and other ranks, must still get on. */
    private static final int FLUSHES_PER_POLL = 1024;

    private static final int FLUSHES_PER_YIELD = 32;

    private final Windows windows;
    private final List<PeerMemory> reached = new ArrayList<>();
    private final boolean servesOthers;
    private final int flushesPerPoll;
    private int flushesLeft;

    /** With {@code servesOthers}, what the program polls for may be waiting in a transport. */
    PendingAccesses(Windows windows, boolean servesOthers) {
        this.windows = windows;
        this.servesOthers = servesOthers;
        flushesPerPoll = windows.progress.isYielding() ? FLUSHES_PER_YIELD : FLUSHES_PER_POLL;
    }

    MemoryAccess copies(Target target) {
        MemoryAccess known = target.copies;
        return known != null ? known : reach(target);
    }

    MemoryAccess atomics(Target target) {
        MemoryAccess known = target.atomics;
        return known != null ? known : reach(target);
    }

    private MemoryAccess reach(Target target) {
        PeerMemory remote = windows.remote.reach(target.peer, target.rank, target.area, target.fixedSize());
        reached.add(remote);
        target.remote = remote;
        target.atomics = remote;
        if (target.copies == null) {
            target.copies = remote;
        }
        return remote;
    }

    /** Returns the first error that the target has reported and no request has taken, or null. */
    @Nullable
    MpiError flush(Target target, boolean atTarget) {
        PeerMemory remote = target.remote;
        if (remote != null) {
            remote.flush(atTarget);
        }
        settle(remote == null && servesOthers && target.atomics != null);
        return remote == null ? null : remote.takeFailure();
    }

    /** As {@link #flush}, for all targets at once. */
    @Nullable
    MpiError flushAll(boolean atTarget) {
        for (int i = 0; atTarget && i < reached.size(); i++) {
            reached.get(i).beginFlush();
        }
        MpiError first = null;
        for (int i = 0; i < reached.size(); i++) {
            reached.get(i).flush(atTarget);
            MpiError failure = reached.get(i).takeFailure();
            first = first != null ? first : failure;
        }
        settle(servesOthers && reached.isEmpty());
        return first;
    }

    void sync() {
        settle(servesOthers);
    }

    /** The fence keeps a put, or a store of the program's own, from being passed by a later load. */
    private void settle(boolean poll) {
        VarHandle.fullFence();
        if (poll || --flushesLeft < 0) {
            flushesLeft = flushesPerPoll;
            windows.progress.pollOrYield();
        }
    }
}
