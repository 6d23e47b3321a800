package org.braidmpi.runtime.diagnosis;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.braidmpi.bml.Progress;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.net.ControlPlane;
import org.braidmpi.runtime.Rank;
import org.jspecify.annotations.Nullable;

/**
 * Each rank's part in finding a deadlock. A rank that has stood still for a while says so to rank 0, once, and answers
 * if the {@link Judge} there asks again. A rank that computes, or is stopped, says nothing, and so counts as running.
 *
 * <p>A question is the number of its round. A statement is that number or 0, a {@link Standstill}, and, in an answer,
 * an {@link Account}.
 */
public final class DeadlockWatch implements Progress.IdleListener, ControlPlane.Handler {
    private static final int JUDGE = 0;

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
            rank.progress().setIdleListener(this);
        }
    }

    @Override
    public void beforeSleep(long idleNanos) {
        if (idleNanos >= patienceNanos || question != 0) {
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
        if (rank.layout().rank() == JUDGE) {
            hear(JUDGE, round, standstill, account);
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
            rank.bml().control().send(JUDGE, ControlPlane.Service.DIAGNOSIS, bytes.toByteArray());
        }
    }

    @Override
    public void onMessage(int peer, byte[] message) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(message))) {
            int round = in.readInt();
            if (rank.layout().rank() != JUDGE) {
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
        if (peer == JUDGE) {
            statementLost = true;
        }
    }

    /** From the judge's thread. */
    void ask(int peer, int round) {
        if (peer == JUDGE) {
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
