package org.braidmpi.runtime.diagnosis;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import org.braidmpi.bml.Condition;
import org.braidmpi.bml.Progress;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.net.ControlPlane;
import org.braidmpi.runtime.Rank;
import org.jspecify.annotations.Nullable;

/**
 * Each rank's part in finding a deadlock. A rank that has stood still for a while says so, once, to the lowest rank
 * that has not exited, and answers if the {@link Judge} there asks again. A rank that computes, or is stopped, says
 * nothing, and so counts as running.
 *
 * <p>A question is the number of its round. A statement is that number or 0, a {@link Standstill}, and, in an answer,
 * an {@link Account}. A verdict is {@link #LET_GO} and the report.
 */
public final class DeadlockWatch implements Progress.IdleListener, ControlPlane.Handler, Consumer<Condition> {
    private static final int LET_GO = -1;

    private final Rank rank;
    private final long patienceNanos;
    private @Nullable Judge judge;
    private boolean closed;
    private int question;
    private long statedActivity = -1;
    private volatile boolean statementLost;

    public DeadlockWatch(Rank rank) {
        this.rank = rank;
        patienceNanos = rank.bml().settings().get(DiagnosisSettings.DEADLOCK_MILLIS) * 1_000_000L;
    }

    public void start() {
        if (patienceNanos > 0) {
            rank.bml().control().listen(ControlPlane.Service.DIAGNOSIS, this);
        }
        rank.progress().setIdleListener(this);
        rank.progress().setNeedsChecker(this);
    }

    /** A test has found its condition unmet, after some rank has exited. */
    @Override
    public void accept(Condition tested) {
        ExitWatch.checkTest(rank, tested);
    }

    private int judgesRank() {
        return rank.bml().exits().all().nextClearBit(0);
    }

    @Override
    public void beforeSleep(long idleNanos) {
        if (rank.bml().exits().count() > 0) {
            ExitWatch.checkWaits(rank);
        }
        if (patienceNanos > 0 && (idleNanos >= patienceNanos || question != 0)) {
            examine();
        }
    }

    private void examine() {
        int round = question;
        question = 0;
        String mismatch = CollectiveAudit.findMismatch(rank);
        if (mismatch != null) {
            throw rank.abort(ErrorClass.NOT_SAME.code(), mismatch);
        }
        Standstill standstill = Examiner.examine(rank);
        if (standstill == null) {
            statedActivity = -1;
        } else if (round != 0 || standstill.activity() != statedActivity || statementLost) {
            statedActivity = standstill.activity();
            statementLost = false;
            state(round, standstill, round == 0 ? null : Narrator.describe(rank));
        }
    }

    private void state(int round, Standstill standstill, @Nullable Account account) {
        int judgesRank = judgesRank();
        if (rank.layout().rank() == judgesRank) {
            hear(judgesRank, round, standstill, account);
            return;
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(round);
            standstill.write(out);
            if (account != null) {
                account.write(out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (bytes.size() <= ControlPlane.MAX_MESSAGE) {
            rank.bml().control().send(judgesRank, ControlPlane.Service.DIAGNOSIS, bytes.toByteArray());
        }
    }

    @Override
    public void onMessage(int peer, byte[] message) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(message))) {
            int round = in.readInt();
            if (round == LET_GO) {
                rank.failures().letGo(1, new String(in.readAllBytes(), StandardCharsets.UTF_8));
            } else if (message.length == Integer.BYTES) {
                askHere(round);
            } else if (peer < rank.layout().size()) {
                hear(peer, round, Standstill.read(in), round == 0 ? null : Account.read(in));
            }
        } catch (IOException e) {
            rank.bml()
                    .warn("ignored a damaged diagnosis from "
                            + rank.bml().peers().describe(peer) + ": " + e);
        }
    }

    @Override
    public void onUnreachable(int peer, String reason) {
        if (peer == judgesRank()) {
            statementLost = true;
        }
    }

    /** From the judge's thread. */
    void ask(int peer, int round) {
        if (peer == rank.layout().rank()) {
            askHere(round);
        } else {
            rank.bml()
                    .control()
                    .send(
                            peer,
                            ControlPlane.Service.DIAGNOSIS,
                            ByteBuffer.allocate(Integer.BYTES).putInt(round).array());
        }
    }

    /** From the judge's thread: the deadlock is proven, and the peer's call may hide an exception. */
    void letGo(int peer, String report) {
        if (peer == rank.layout().rank()) {
            rank.failures().letGo(1, report);
            return;
        }
        byte[] text = report.getBytes(StandardCharsets.UTF_8);
        int length = Math.min(text.length, ControlPlane.MAX_MESSAGE - Integer.BYTES);
        byte[] verdict = ByteBuffer.allocate(Integer.BYTES + length)
                .putInt(LET_GO)
                .put(text, 0, length)
                .array();
        rank.bml().control().send(peer, ControlPlane.Service.DIAGNOSIS, verdict);
    }

    /** Through progress, so that the answer comes after a whole pass that began later than the question. */
    private void askHere(int round) {
        rank.progress().post(() -> question = round);
    }

    private synchronized void hear(int peer, int round, Standstill standstill, @Nullable Account account) {
        if (closed) {
            return;
        }
        if (judge == null) {
            judge = Judge.start(this, rank);
        }
        judge.hear(peer, round, standstill, account);
    }

    public synchronized void close() {
        closed = true;
        if (judge != null) {
            judge.stop();
        }
    }
}
