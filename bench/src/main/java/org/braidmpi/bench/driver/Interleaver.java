package org.braidmpi.bench.driver;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.braidmpi.bench.results.Cell;
import org.braidmpi.bench.results.Series;
import org.braidmpi.bench.results.Subject;

/**
 * Keeps one job of each contender alive, and lets them take turns of some milliseconds. The compiler's warm-up is thus
 * paid once, and the figures that are compared come from the same moment.
 */
public final class Interleaver implements AutoCloseable {
    /** Braid's ranks poll for a moment after their answer. */
    private static final int SETTLE_MILLIS = 3;

    /** A JVM reads its CPU time in ticks of 10 ms, so this resolves half a percent. */
    private static final int IDLE_MILLIS = 2000;

    /** Above this, only one contender at a time holds its buffers. */
    private static final long SHARED_FOOTPRINT_BYTES = 512L << 20;

    private final List<Contender> contenders;
    private final Budget budget;
    private final Map<Contender, Session> sessions = new HashMap<>();
    private final Set<Contender> opened = new HashSet<>();

    private interface Turn {
        void take(Session session) throws IOException, InterruptedException;
    }

    public Interleaver(List<Contender> contenders, Budget budget) {
        this.contenders = contenders;
        this.budget = budget;
    }

    /** The mean time of an operation. */
    public Cell measure(Subject subject) throws InterruptedException {
        return measure(subject, "run " + budget.millis(), "value");
    }

    /** The 99th percentile of that time. */
    public Cell measureTail(Subject subject) throws InterruptedException {
        return measure(subject, "sample " + budget.millis(), "p99");
    }

    private Cell measure(Subject subject, String command, String figure) throws InterruptedException {
        CellFigures measured = new CellFigures();
        boolean huge = 2L * subject.size() * subject.ranks() * subject.ranks() > SHARED_FOOTPRINT_BYTES;
        List<Contender> running = new ArrayList<>(contenders);
        running.removeIf(contender -> !contender.knows(subject.operation()));
        for (Contender contender : running) {
            turn(contender, measured, session -> {
                if (!huge) {
                    open(contender, session, subject);
                    session.ask("warm " + budget.warmMillis());
                }
            });
        }
        long start = System.nanoTime();
        for (int round = 0; round < budget.rounds() && System.nanoTime() - start < budget.cellNanos(); round++) {
            for (Contender contender : running) {
                turn(contender, measured, session -> {
                    open(contender, session, subject);
                    Map<String, Double> figures = session.ask(command);
                    measured.add(contender, figures.getOrDefault(figure, 0.0));
                    measured.detail(contender, figures);
                    if (huge) {
                        close(contender, session);
                    }
                });
            }
            List<Contender> peers =
                    running.stream().filter(one -> !one.isJava()).toList();
            running.removeAll(peers.stream()
                    .filter(peer -> measured.isHopeless(peer, peers))
                    .toList());
            Collections.reverse(running); // No one always follows the same other.
        }
        finish(subject, measured);
        return measured.cell(subject, Cell.NANOS);
    }

    /** The resident memory of a rank. Ask before anything else, for that of a fresh one. */
    public Cell memory(Subject subject) throws InterruptedException {
        return askAll(subject, "memory", Cell.BYTES);
    }

    /** The share of a core that a waiting rank uses. */
    public Cell idle(Subject subject) throws InterruptedException {
        return askAll(subject, "idle " + IDLE_MILLIS, Cell.PERCENT);
    }

    @Override
    public void close() {
        sessions.values().forEach(Session::dismiss);
        sessions.values().forEach(Session::close);
    }

    private Cell askAll(Subject subject, String command, String unit) throws InterruptedException {
        CellFigures measured = new CellFigures();
        for (Contender contender : contenders) {
            if (contender.isJava() || !contender.name().contains("/")) {
                turn(
                        contender,
                        measured,
                        job -> measured.add(contender, job.ask(command).getOrDefault("value", 0.0)));
            }
        }
        return measured.cell(subject, unit);
    }

    /** Takes the percentiles of Braid and of its hardest rival, and frees everyone's buffers. */
    private void finish(Subject subject, CellFigures measured) throws InterruptedException {
        String rival = measured.cell(subject, Cell.NANOS)
                .hardestMatch()
                .map(match -> match.rival().name())
                .orElse("");
        for (Contender contender : contenders) {
            if (opened.contains(contender)) {
                turn(contender, measured, session -> {
                    boolean shown = contender.name().equals(Series.BRAID)
                            || contender.name().equals(rival);
                    if (shown && measured.valuesOf(contender).get(0) < budget.millis() * 1e6) {
                        measured.detail(contender, session.ask("sample " + 2 * budget.millis()));
                    }
                    close(contender, session);
                });
            }
        }
    }

    private void open(Contender contender, Session session, Subject subject) throws IOException, InterruptedException {
        if (opened.add(contender)) {
            session.open(subject);
        }
    }

    private void close(Contender contender, Session session) throws IOException, InterruptedException {
        opened.remove(contender);
        session.ask("close");
    }

    /** A contender that fails sits out the rest of the cell, and is started again for the next. */
    private void turn(Contender contender, CellFigures measured, Turn turn) throws InterruptedException {
        if (measured.hasFailed(contender)) {
            return;
        }
        try {
            Session session = sessions.get(contender);
            if (session == null) {
                session = new Session(contender.workerCommand(), contender.variables(), budget.patienceSeconds());
                sessions.put(contender, session);
                session.reply();
            }
            turn.take(session);
            if (contender.isJava()) {
                Thread.sleep(SETTLE_MILLIS);
            }
        } catch (IOException e) {
            measured.fail(contender, String.valueOf(e.getMessage()));
            opened.remove(contender);
            Session broken = sessions.remove(contender);
            if (broken != null) {
                broken.stop();
                broken.close();
            }
        }
    }
}
