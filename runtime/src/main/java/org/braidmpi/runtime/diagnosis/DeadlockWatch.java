package org.braidmpi.runtime.diagnosis;

import java.util.BitSet;
import java.util.function.Consumer;
import org.braidmpi.base.Warnings;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.bml.Bml;
import org.braidmpi.bml.progress.Condition;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.rte.control.ControlPlane;
import org.braidmpi.rte.report.DiagnosisSettings;
import org.braidmpi.rte.report.WaitReport;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RankPart;
import org.jspecify.annotations.Nullable;

/**
 * Each rank's part in finding a deadlock. A rank that has stood still for a while says so, once, to the lowest rank
 * that has not exited, and answers if the {@link DeadlockCoordinator} there asks again. A rank that computes, or is
 * stopped, says nothing, and so counts as running.
 *
 * <p>A question is the number of its round. A statement is that number or 0, a {@link BlockedState}, and, in an answer,
 * a {@link WaitReport}. The news of a proven deadlock is {@link #LET_GO} and the report.
 */
public final class DeadlockWatch implements RankPart, Progress.IdleListener, ControlPlane.Handler, Consumer<Condition> {
    private static final int LET_GO = -1;

    private final Rank rank;
    private final Bml bml;
    private final CollectiveAudit audit;
    private final long patienceNanos;
    private @Nullable DeadlockCoordinator coordinator;
    private boolean closed;
    private int question;
    private long statedActivity = -1;
    private volatile boolean statementLost;

    public DeadlockWatch(Rank rank, Bml bml, CollectiveAudit audit) {
        this.bml = bml;
        this.audit = audit;
        this.rank = rank;
        patienceNanos = rank.settings().get(DiagnosisSettings.DEADLOCK_MILLIS) * 1_000_000L;
    }

    public void start() {
        if (patienceNanos > 0) {
            bml.control().listen(ControlPlane.Service.DIAGNOSIS, this);
        }
        rank.progress().setIdleListener(this);
        rank.progress().setNeedsChecker(this);
    }

    /** A test has found its condition unmet, after some rank has exited. */
    @Override
    public void accept(Condition tested) {
        ExitWatch.checkTest(rank, bml.exits(), tested);
    }

    BitSet exited() {
        return bml.exits().all();
    }

    private int coordinatorRank() {
        return exited().nextClearBit(0);
    }

    @Override
    public void beforeSleep(long idleNanos) {
        if (bml.exits().count() > 0 && !rank.outlivesDeaths()) {
            ExitWatch.checkWaits(rank, bml.exits());
        }
        if (patienceNanos > 0 && (idleNanos >= patienceNanos || question != 0)) {
            examine();
        }
    }

    private void examine() {
        int round = question;
        question = 0;
        String mismatch = audit.findMismatch();
        if (mismatch != null) {
            throw rank.abort(ErrorClass.NOT_SAME.code(), mismatch);
        }
        BlockedState state = BlockedCheck.examine(rank, bml);
        if (state == null) {
            statedActivity = -1;
        } else if (round != 0 || state.activity() != statedActivity || statementLost) {
            statedActivity = state.activity();
            statementLost = false;
            tell(round, state, round == 0 ? null : WaitDescriber.describe(rank));
        }
    }

    private void tell(int round, BlockedState state, @Nullable WaitReport report) {
        int target = coordinatorRank();
        if (rank.layout().rank() == target) {
            hear(target, round, state, report);
            return;
        }
        FieldWriter message = new FieldWriter().integer(round);
        state.writeTo(message);
        if (report != null) {
            report.writeTo(message);
        }
        send(target, message);
    }

    private void send(int peer, FieldWriter message) {
        byte[] bytes = message.toBytes();
        if (bytes.length <= ControlPlane.MAX_MESSAGE) {
            bml.control().send(peer, ControlPlane.Service.DIAGNOSIS, bytes);
        }
    }

    @Override
    public void onMessage(int peer, byte[] message) {
        try {
            FieldReader in = new FieldReader(message);
            int round = in.integer();
            if (round == LET_GO) {
                rank.failures().letGo(1, in.text());
            } else if (!in.hasMore()) {
                askHere(round);
            } else if (peer < rank.layout().size()) {
                hear(peer, round, BlockedState.readFrom(in), round == 0 ? null : WaitReport.readFrom(in));
            }
        } catch (IllegalArgumentException e) {
            Warnings.print(rank.describe() + ": ignored a damaged diagnosis from "
                    + rank.peers().describe(peer) + ": " + e);
        }
    }

    @Override
    public void onUnreachable(int peer, String reason) {
        if (peer == coordinatorRank()) {
            statementLost = true;
        }
    }

    /** From the coordinator's thread. */
    void ask(int peer, int round) {
        if (peer == rank.layout().rank()) {
            askHere(round);
        } else {
            send(peer, new FieldWriter().integer(round));
        }
    }

    /** From the coordinator's thread: the deadlock is proven, and the peer's call may hide an exception. */
    void letGo(int peer, String report) {
        if (peer == rank.layout().rank()) {
            rank.failures().letGo(1, report);
        } else {
            // A character takes at most three bytes.
            int length = Math.min(report.length(), ControlPlane.MAX_MESSAGE / 4);
            send(peer, new FieldWriter().integer(LET_GO).text(report.substring(0, length)));
        }
    }

    /** Through progress, so that the answer comes after a whole pass that began later than the question. */
    private void askHere(int round) {
        rank.progress().post(() -> question = round);
    }

    private synchronized void hear(int peer, int round, BlockedState blockedState, @Nullable WaitReport waitReport) {
        if (closed) {
            return;
        }
        if (coordinator == null) {
            coordinator = DeadlockCoordinator.start(this, rank);
        }
        coordinator.hear(peer, round, blockedState, waitReport);
    }

    @Override
    public void afterLastMessage() {
        audit.finish();
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (coordinator != null) {
            coordinator.stop();
        }
    }
}
