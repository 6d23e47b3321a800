package org.braidmpi.runtime.diagnosis;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.JobBarrier;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Waiter;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Rank;
import org.jspecify.annotations.Nullable;

/** Decides whether this rank stands still, and on whom it depends. Whatever it is unsure of counts as running. */
final class BlockedCheck implements Needs {
    private final Rank rank;
    private final Set<Integer> needs = new HashSet<>();
    private boolean unsure;

    private BlockedCheck(Rank rank) {
        this.rank = rank;
    }

    /**
     * Call it inside the rank's lock, after a pass that found nothing to do. Null means that the rank may yet go on.
     */
    static @Nullable BlockedState examine(Rank rank, Bml bml) {
        return new BlockedCheck(rank).examine(bml);
    }

    private @Nullable BlockedState examine(Bml bml) {
        List<Waiter> waiters = rank.progress().waiters();
        List<Operation> behindFutures = rank.awaitedInBackground();
        if ((waiters.isEmpty() && behindFutures.isEmpty())
                || rank.progress().hasBacklog()
                || rank.pml().isReceiving()) {
            return null;
        }
        boolean finalizing = !waiters.isEmpty();
        for (Waiter waiter : waiters) {
            finalizing &= waiter.condition() instanceof JobBarrier;
            unsure |= waiter.timed();
            add(waiter.condition());
        }
        behindFutures.forEach(this::add);
        // While the lock is not shared, no other thread may call MPI, so none can send.
        long wakeUps =
                !unsure && rank.progress().lock().admitsThreads() ? ApplicationThreads.wakeUps(rank, waiters) : 0;
        if (unsure || wakeUps == ApplicationThreads.RUNNING) {
            return null;
        }
        addNeedsOfBackgroundWork();
        Map<Integer, Long> sent = new HashMap<>();
        Map<Integer, Long> received = new HashMap<>();

        long activity = rank.progress().activity() + bml.exits().count() + wakeUps;
        for (int peer = 0; peer < bml.peers().count(); peer++) {
            activity += bml.fragmentsSent(peer) + bml.fragmentsReceived(peer);
            if (bml.exits().contains(peer)) {
                unsure |= !bml.exits().isGone(peer);
            } else if (bml.fragmentsSent(peer) + bml.fragmentsReceived(peer) > 0) {
                sent.put(peer, bml.fragmentsSent(peer));
                received.put(peer, bml.fragmentsReceived(peer));
            }
        }
        for (int peer : needs) {
            if (peer >= rank.layout().size()) {
                return null;
            }
        }
        return unsure
                ? null
                : new BlockedState(
                        activity,
                        bml.exits().count(),
                        finalizing,
                        rank.failures().isClosing(),
                        needs,
                        sent,
                        received);
    }

    /** The end of one of these starts something else, such as the next round of a nonblocking collective. */
    private void addNeedsOfBackgroundWork() {
        for (RecvRequest receive : rank.pml().postedReceives()) {
            if (receive.hasListener()) {
                receive.tellNeeds(this);
            }
        }
        for (SendRequest send : rank.pml().unansweredSends()) {
            if (send.hasListener()) {
                needs.add(send.peer());
            }
        }
    }

    private void add(Condition condition) {
        if (condition.isDone()) {
            unsure = true;
        } else {
            condition.tellNeeds(this);
        }
    }

    @Override
    public void peer(int peer) {
        needs.add(peer);
    }

    @Override
    public void anySender(long context) {
        Communicator comm = rank.communicatorTable().find(context);
        if (comm == null || comm.remote().size() == rank.layout().size() && !rank.hasMetOtherJob()) {
            anyRank();
        } else {
            addAll(comm.remote());
        }
    }

    /** In a job that outlives its ranks, any member may yet end the wait by a revocation. */
    @Override
    public void communicator(long context) {
        Communicator comm = rank.outlivesDeaths() ? rank.communicatorTable().find(context & -Rank.CONTEXT_STEP) : null;
        if (comm != null) {
            addAll(comm.local());
            addAll(comm.remote());
        }
    }

    @Override
    public void anyOf(List<? extends Condition> choices) {
        choices.forEach(this::add);
    }

    @Override
    public void unknown() {
        unsure = true;
    }

    private void addAll(Group group) {
        for (int member = 0; member < group.size(); member++) {
            needs.add(group.peer(member));
        }
    }

    /** The processes of other jobs are not examined, so whatever may depend on one counts as running. */
    @Override
    public void anyRank() {
        needs.add(rank.hasMetOtherJob() ? rank.layout().size() : BlockedState.EVERYBODY);
    }
}
