package org.braidmpi.runtime.diagnosis;

import java.util.List;
import java.util.Map;
import org.braidmpi.bml.ExitedRanks;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Needs;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Waiter;
import org.braidmpi.rte.report.WaitGraph;
import org.braidmpi.rte.report.WaitReport;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Group;
import org.braidmpi.runtime.comm.Rank;
import org.jspecify.annotations.Nullable;

/** Ends the job when a wait or a test needs a rank that has exited without Finalize. Use it inside the rank's lock. */
final class ExitWatch implements Needs {
    private static final int NOBODY = -1;

    private final Rank rank;
    private final ExitedRanks exits;
    private final boolean mayServeItself;
    private int missed = NOBODY;

    private ExitWatch(Rank rank, ExitedRanks exits, boolean mayServeItself) {
        this.rank = rank;
        this.exits = exits;
        this.mayServeItself = mayServeItself;
    }

    /** Call it after a pass that found nothing to do. */
    static void checkWaits(Rank rank, ExitedRanks exits) {
        List<Waiter> waiters = rank.progress().waiters();
        boolean mayServeItself = waiters.stream().anyMatch(Waiter::timed)
                || (rank.progress().lock().admitsThreads()
                        && ApplicationThreads.wakeUps(rank, waiters) == ApplicationThreads.RUNNING);
        for (Waiter waiter : waiters) {
            new ExitWatch(rank, exits, mayServeItself).check(waiter.condition(), waiter.thread());
        }
        for (Operation operation : rank.awaitedInBackground()) {
            new ExitWatch(rank, exits, mayServeItself).check(operation, null);
        }
    }

    /** As {@link #checkWaits}, for a thread that only tests. */
    static void checkTest(Rank rank, ExitedRanks exits, Condition condition) {
        new ExitWatch(rank, exits, true).check(condition, Thread.currentThread());
    }

    private void check(Condition condition, @Nullable Thread waiter) {
        if (!condition.isDone()) {
            condition.tellNeeds(this);
        }
        if (missed != NOBODY) {
            WaitReport.Stop stop = WaitDescriber.describe(rank, condition, waiter);
            throw rank.failures()
                    .abortForLostPeer(rank.peers().describe(missed) + " exited without calling MPI.Finalize, but "
                            + rank.describe() + " needs it"
                            + WaitGraph.of(Map.of(rank.layout().rank(), new WaitReport(List.of(stop), List.of()))));
        }
    }

    @Override
    public void peer(int peer) {
        missed = exits.isGone(peer) ? peer : missed;
    }

    @Override
    public void anySender(long context) {
        Communicator comm = rank.communicatorTable().find(context);
        if (comm != null) {
            needAnyOf(comm.remote());
        }
    }

    @Override
    public void anyRank() {
        if (!rank.hasMetOtherJob()) {
            needAnyOf(rank.world().local());
        }
    }

    private void needAnyOf(Group members) {
        int last = NOBODY;
        for (int member = 0; member < members.size(); member++) {
            int peer = members.peer(member);
            if (exits.isGone(peer)) {
                last = peer;
            } else if (peer != rank.layout().rank() || mayServeItself) {
                return;
            }
        }
        missed = last == NOBODY ? missed : last;
    }

    @Override
    public void anyOf(List<? extends Condition> choices) {
        int last = NOBODY;
        for (Condition choice : choices) {
            ExitWatch one = new ExitWatch(rank, exits, mayServeItself);
            choice.tellNeeds(one);
            if (one.missed == NOBODY) {
                return;
            }
            last = one.missed;
        }
        missed = last == NOBODY ? missed : last;
    }

    @Override
    public void unknown() {}
}
