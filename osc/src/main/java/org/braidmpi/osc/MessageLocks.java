package org.braidmpi.osc;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.route.Route;
import org.jspecify.annotations.Nullable;

/** Locks that each rank keeps for its own part, and grants on request in the order of asking. */
final class MessageLocks implements Locks {
    private final Windows windows;
    private final Target[] targets;
    private final int ownRank;
    private final long context;
    private final List<Target> queue = new ArrayList<>();

    /** What each rank has asked of this one, or holds here. */
    private final Claim[] claims;

    private final ArrayDeque<Wait> idle = new ArrayDeque<>();
    private int readers;
    private boolean writer;

    private enum Claim {
        NONE,
        WANTS_SHARED,
        INSISTS_ON_SHARED,
        WANTS_EXCLUSIVE,
        SHARED,
        EXCLUSIVE
    }

    MessageLocks(Windows windows, Target[] targets, int ownRank, long context) {
        this.context = context;
        this.windows = windows;
        this.targets = targets;
        this.ownRank = ownRank;
        claims = new Claim[targets.length];
        Arrays.fill(claims, Claim.NONE);
    }

    @Override
    public void acquire(Target target, boolean exclusive) {
        Wait spare = idle.poll();
        Wait wait = spare != null ? spare : new Wait(targets[ownRank]);
        wait.target = target;
        wait.exclusive = exclusive;
        target.granted = false;
        tell(target, exclusive ? SyncMessages.LOCK_EXCLUSIVE : SyncMessages.LOCK_SHARED);
        if (!exclusive && !windows.progress.await(wait, COURTESY_NANOS)) {
            tell(target, SyncMessages.INSIST);
        }
        windows.progress.await(wait);
        idle.push(wait);
    }

    @Override
    public void release(Target target, boolean exclusive) {
        if (target.rank == ownRank) {
            onSignal(SyncMessages.UNLOCK, target);
        } else {
            windows.signals.sendAndWait(target, SyncMessages.UNLOCK, ownRank);
        }
    }

    private void tell(Target to, int type) {
        if (to.rank == ownRank) {
            onSignal(type, to);
        } else {
            windows.signals.send(to, type, ownRank);
        }
    }

    @Override
    public boolean needsTarget() {
        return true;
    }

    @Override
    public boolean onSignal(int type, Target from) {
        Claim claim = claims[from.rank];
        if (type == SyncMessages.GRANT) {
            from.granted = true;
            return from.hold == Target.Hold.CHANGING;
        } else if (type == SyncMessages.INSIST) {
            // The grant may have crossed it.
            claims[from.rank] = claim == Claim.WANTS_SHARED ? Claim.INSISTS_ON_SHARED : claim;
        } else if (type == SyncMessages.UNLOCK && (claim == Claim.SHARED || claim == Claim.EXCLUSIVE)) {
            readers -= claim == Claim.SHARED ? 1 : 0;
            writer = false;
            claims[from.rank] = Claim.NONE;
        } else if (claim == Claim.NONE && (type == SyncMessages.LOCK_SHARED || type == SyncMessages.LOCK_EXCLUSIVE)) {
            claims[from.rank] = type == SyncMessages.LOCK_SHARED ? Claim.WANTS_SHARED : Claim.WANTS_EXCLUSIVE;
            queue.add(from);
        } else {
            return false;
        }
        grant();
        return true;
    }

    private void grant() {
        for (int i = 0; i < queue.size() && !writer; ) {
            Claim claim = claims[queue.get(i).rank];
            boolean exclusive = claim == Claim.WANTS_EXCLUSIVE;
            if ((i == 0 || claim == Claim.INSISTS_ON_SHARED) && !(exclusive && readers > 0)) {
                Target next = queue.remove(i);
                claims[next.rank] = exclusive ? Claim.EXCLUSIVE : Claim.SHARED;
                writer = exclusive;
                readers += exclusive ? 0 : 1;
                tell(next, SyncMessages.GRANT);
            } else {
                i++;
            }
        }
    }

    private final class Wait implements Condition {
        Target target;
        boolean exclusive;

        Wait(Target target) {
            this.target = target;
        }

        @Override
        public boolean isDone() {
            return target.granted;
        }

        @Override
        public void tellNeeds(Needs needs) {
            needs.communicator(context);
            needs.peer(target.peer);
            needs.anyRank();
        }

        @Override
        public String awaited() {
            return Locks.describe(target, exclusive);
        }

        @Override
        public @Nullable Route awaitedRoute() {
            return target.rank == ownRank ? null : windows.bml.route(target.peer);
        }
    }
}
