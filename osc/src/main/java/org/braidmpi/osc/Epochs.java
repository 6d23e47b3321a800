package org.braidmpi.osc;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.FragmentHandler;
import org.braidmpi.bml.btl.Protocol;
import org.braidmpi.bml.progress.KnownFailures;
import org.jspecify.annotations.Nullable;

/** The synchronisation calls of one window, and the rule of which rank may be accessed when. */
public final class Epochs {
    public static final int LOCK_EXCLUSIVE = 1;
    public static final int LOCK_SHARED = 2;
    static final int PROC_NULL = -2;

    final PendingAccesses traffic;

    private final Windows windows;
    private final Members members;
    private final Target[] targets;
    private final Locks locks;
    private final KnownFailures failures;
    private final Flavor flavor;
    private final ExposureEpoch exposure;
    private final Fence fence = new Fence();
    private int[] started = {};
    private boolean accessOpen;
    private int held;
    private boolean lockedAll;
    private boolean noLocks;

    /** A fence opens an epoch only if an access follows; until then another kind may start in its place. */
    private static final class Fence {
        boolean open;
        boolean used;
    }

    Epochs(Windows windows, Members members, Target[] targets, Locks locks, Flavor flavor) {
        this.windows = windows;
        this.members = members;
        this.targets = targets;
        this.locks = locks;
        this.flavor = flavor;
        exposure = new ExposureEpoch(targets, members.context());
        failures = windows.progress.failures();
        traffic = new PendingAccesses(windows, locks.needsTarget() && targets.length > 1);
    }

    /** Unless the user promises to take no locks, a window that needs its targets keeps them answering. */
    public void setNoLocks(boolean promised) {
        noLocks = promised;
        if (!promised && locks.needsTarget() && targets.length > 1) {
            windows.progress.startHelper();
        }
    }

    /** Whether locks and atomics work on shared memory. */
    public boolean isDirect() {
        return !locks.needsTarget();
    }

    Target target(String argument, int rank) {
        if (rank < 0 || rank >= targets.length) {
            throw noSuchRank(argument, rank);
        }
        return targets[rank];
    }

    private MpiError noSuchRank(String argument, int rank) {
        return new MpiError(
                ErrorClass.RANK, argument + " is " + rank + ", but the window has ranks 0 to " + (targets.length - 1));
    }

    private @Nullable MpiError death() {
        return failures.any() ? failures.ofContext(members.context()) : null;
    }

    /**
     * Once a member is dead, the window is good only for freeing: it may have held a lock, or been half way through a
     * put.
     */
    private void requireAlive() {
        MpiError death = death();
        if (death != null) {
            // The program may take the error for the end of its epoch, and use its buffers again.
            traffic.flushAll(false);
            windows.progress.catchUpAfter(death);
            throw death;
        }
    }

    /** Returns once the target may be accessed, which after {@link #start} is when it has posted. */
    void admit(Target target) {
        requireAlive();
        if (isHeld(target)) {
            return;
        }
        if (fence.open) {
            fence.used = true;
        } else if (target.started) {
            awaitPost(target);
        } else {
            throw outOfTurn("no epoch is open to rank " + target.rank + ", whose window has " + target.size + " bytes: "
                    + (accessOpen ? "it is not in the group of start" : "call fence, start, lock or lockAll first"));
        }
    }

    private static boolean isHeld(Target target) {
        return target.hold != Target.Hold.NONE && target.hold != Target.Hold.CHANGING;
    }

    public void fence(int assertion) {
        requireAlive();
        Assertions.require(
                assertion, Assertions.NOPRECEDE | Assertions.NOSUCCEED | Assertions.NOPUT | Assertions.NOSTORE);
        requireAllClosed();
        MpiError failure = traffic.flushAll(true);
        members.barrier();
        fence.open = (assertion & Assertions.NOSUCCEED) == 0;
        fence.used = false;
        throwIf(failure);
    }

    /** The group is in ranks of the window, and is kept. */
    public void post(int[] group, int assertion) {
        requireAlive();
        Assertions.require(assertion, Assertions.NOCHECK | Assertions.NOPUT | Assertions.NOSTORE);
        if (exposure.isOpen()) {
            throw outOfTurn("the window is already exposed by post; call waitFor first");
        }
        exposure.open(group);
        for (int rank : group) {
            if (rank == members.ownRank()) {
                targets[rank].posts++;
            } else {
                windows.signals.send(targets[rank], SyncMessages.POST, members.ownRank());
            }
        }
    }

    /** Does not wait for the posts, unless the program may go on to store to a neighbour's memory by itself. */
    public void start(int[] group, int assertion) {
        requireAlive();
        Assertions.require(assertion, Assertions.NOCHECK);
        requireNoLock();
        leaveActiveEpochs();
        accessOpen = true;
        started = group;
        for (int rank : group) {
            targets[rank].started = true;
        }
        for (int i = 0; flavor == Flavor.SHARED && i < group.length; i++) {
            if (group[i] != members.ownRank()) {
                awaitPost(targets[group[i]]);
            }
        }
    }

    private void awaitPost(Target target) {
        if (target.posts == 0) {
            windows.progress.await(target.posted);
        }
    }

    public void complete() {
        requireAlive();
        if (!accessOpen) {
            throw outOfTurn("no epoch was opened with start");
        }
        int[] group = started;
        accessOpen = false;
        MpiError failure = traffic.flushAll(true);
        for (int rank : group) {
            Target target = targets[rank];
            awaitPost(target);
            target.posts--;
            target.started = false;
            if (rank == members.ownRank()) {
                exposure.onComplete(target);
            } else {
                windows.signals.sendAndWait(target, SyncMessages.COMPLETE, members.ownRank());
            }
        }
        throwIf(failure);
    }

    /** MPI's wait, or with {@code blocking} false its test. Returns whether the exposure is over. */
    public boolean endExposure(boolean blocking) {
        requireAlive();
        if (!exposure.isOpen()) {
            throw outOfTurn("the window was not exposed with post");
        }
        if (blocking) {
            windows.progress.await(exposure);
        }
        boolean over = windows.progress.test(exposure);
        if (over) {
            exposure.close();
        }
        return over;
    }

    public void lock(int lockType, int rank, int assertion) {
        requireAlive();
        if (lockType != LOCK_EXCLUSIVE && lockType != LOCK_SHARED) {
            throw new MpiError(
                    ErrorClass.LOCKTYPE, "lockType is " + lockType + ", but must be LOCK_EXCLUSIVE or LOCK_SHARED");
        }
        Assertions.require(assertion, Assertions.NOCHECK);
        if (rank == PROC_NULL) {
            return;
        }
        Target target = target("rank", rank);
        if (lockedAll || target.hold != Target.Hold.NONE) {
            throw outOfTurn("this rank has already locked rank " + rank + (lockedAll ? " with lockAll" : ""));
        }
        enterPassiveEpoch();
        acquire(target, lockType == LOCK_EXCLUSIVE, assertion);
    }

    /** In the order of the ranks, so that it cannot deadlock with a program that locks in that order. */
    public void lockAll(int assertion) {
        requireAlive();
        Assertions.require(assertion, Assertions.NOCHECK);
        requireNoLock();
        enterPassiveEpoch();
        lockedAll = true;
        for (Target target : targets) {
            acquire(target, false, assertion);
        }
    }

    private void enterPassiveEpoch() {
        if (noLocks) {
            throw outOfTurn("the window's info has no_locks=true");
        }
        leaveActiveEpochs();
    }

    private void acquire(Target target, boolean exclusive, int assertion) {
        held++;
        if (assertion == Assertions.NOCHECK) {
            target.hold = Target.Hold.UNCHECKED;
        } else {
            target.hold = Target.Hold.CHANGING;
            locks.acquire(target, exclusive);
            target.hold = exclusive ? Target.Hold.EXCLUSIVE : Target.Hold.SHARED;
        }
    }

    public void unlock(int rank) {
        if (rank == PROC_NULL) {
            return;
        }
        Target target = locked(rank);
        if (lockedAll) {
            throw outOfTurn("rank " + rank + " was locked with lockAll; call unlockAll");
        }
        Target.Hold hold = target.hold;
        target.hold = Target.Hold.CHANGING;
        MpiError failure = traffic.flush(target, true);
        release(target, hold);
        throwIf(failure);
    }

    public void unlockAll() {
        requireAlive();
        if (!lockedAll || !isHeld(targets[0]) || !isHeld(targets[targets.length - 1])) {
            throw outOfTurn("the window was not locked with lockAll");
        }
        Target.Hold hold = targets[0].hold;
        for (Target target : targets) {
            target.hold = Target.Hold.CHANGING;
        }
        MpiError failure = traffic.flushAll(true);
        for (Target target : targets) {
            release(target, hold);
        }
        lockedAll = false;
        throwIf(failure);
    }

    private void release(Target target, Target.Hold hold) {
        if (hold != Target.Hold.UNCHECKED) {
            locks.release(target, hold == Target.Hold.EXCLUSIVE);
        }
        target.hold = Target.Hold.NONE;
        held--;
    }

    /** With {@code atTarget} false, MPI's local flush. */
    public void flush(int rank, boolean atTarget) {
        if (rank != PROC_NULL) {
            throwIf(traffic.flush(locked(rank), atTarget));
        }
    }

    public void flushAll(boolean atTarget) {
        requireAlive();
        if (held == 0) {
            throw outOfTurn("this rank holds no lock on the window; call lock or lockAll first");
        }
        throwIf(traffic.flushAll(atTarget));
    }

    public void sync() {
        traffic.sync();
        requireAlive();
    }

    private Target locked(int rank) {
        requireAlive();
        Target target = target("rank", rank);
        if (!isHeld(target)) {
            throw outOfTurn("this rank has not locked rank " + rank + "; call lock or lockAll first");
        }
        return target;
    }

    /** The collective part of freeing. Accesses since the last fence are completed rather than lost. */
    @Nullable
    MpiError finish(Runnable release) {
        if (death() == null) {
            requireAllClosed();
        }
        MpiError failure = traffic.flushAll(death() == null);
        members.part(release);
        return death() == null ? failure : null;
    }

    private void leaveActiveEpochs() {
        requireNoStart();
        if (fence.open && fence.used) {
            throw outOfTurn("accesses since the last fence are not complete; call fence first");
        }
        fence.open = false;
    }

    private void requireAllClosed() {
        requireNoLock();
        requireNoStart();
        if (exposure.isOpen()) {
            throw outOfTurn("the window is exposed by post; call waitFor first");
        }
    }

    private void requireNoStart() {
        if (accessOpen) {
            throw outOfTurn("an epoch opened with start is still open; call complete first");
        }
    }

    private void requireNoLock() {
        for (int rank = 0; held > 0; rank++) {
            if (targets[rank].hold != Target.Hold.NONE) {
                throw outOfTurn("this rank still holds a lock on rank " + rank + "; call "
                        + (lockedAll ? "unlockAll" : "unlock") + " first");
            }
        }
    }

    private static MpiError outOfTurn(String why) {
        return new MpiError(ErrorClass.RMA_SYNC, why);
    }

    private void throwIf(@Nullable MpiError failure) {
        requireAlive();
        if (failure != null) {
            throw failure;
        }
    }

    /** Takes the {@link SyncMessages} for this window. */
    FragmentHandler inbox() {
        return (peer, kind, sender, h1, h2, data, offset, length) -> {
            boolean member = sender >= 0 && sender < targets.length && targets[(int) sender].peer == peer;
            if (!member || !onSignal(Protocol.type(kind), targets[(int) sender])) {
                throw windows.bml.brokenProtocol(peer, "the window signal " + kind + " out of turn");
            }
        };
    }

    private boolean onSignal(int type, Target from) {
        if (type == SyncMessages.POST) {
            from.posts++;
            return true;
        }
        return type == SyncMessages.COMPLETE ? exposure.onComplete(from) : locks.onSignal(type, from);
    }
}
