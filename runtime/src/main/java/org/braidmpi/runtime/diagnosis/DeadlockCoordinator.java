package org.braidmpi.runtime.diagnosis;

import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.braidmpi.rte.report.DiagnosisSettings;
import org.braidmpi.rte.report.RankList;
import org.braidmpi.rte.report.WaitGraph;
import org.braidmpi.rte.report.WaitReport;
import org.braidmpi.runtime.comm.Rank;
import org.jspecify.annotations.Nullable;

/**
 * The lowest rank's thread that declares a deadlock. Statements are made at different times, so when they suggest one,
 * it asks those ranks again. If nothing has happened in any of them, there was a moment at which all stood still
 * together.
 */
final class DeadlockCoordinator implements Runnable {

    private static final long ANSWER_NANOS = 3_000_000_000L;

    private final DeadlockWatch watch;
    private final Rank rank;
    private final Thread thread = new Thread(this, "braid-deadlock");
    private final Map<Integer, BlockedState> statements = new HashMap<>();
    private final Map<Integer, BlockedState> answers = new HashMap<>();
    private final Map<Integer, WaitReport> waitReports = new HashMap<>();
    /** The deadlocked ranks whose calls may hide an exception. */
    private final Set<Integer> closing = new TreeSet<>();

    private boolean news;
    private int round;

    private DeadlockCoordinator(DeadlockWatch watch, Rank rank) {
        this.watch = watch;
        this.rank = rank;
    }

    static DeadlockCoordinator start(DeadlockWatch watch, Rank rank) {
        DeadlockCoordinator coordinator = new DeadlockCoordinator(watch, rank);
        coordinator.thread.setDaemon(true);
        coordinator.thread.start();
        return coordinator;
    }

    void stop() {
        thread.interrupt();
    }

    synchronized void hear(int peer, int inRound, BlockedState blockedState, @Nullable WaitReport waitReport) {
        statements.put(peer, blockedState);
        if (inRound == round && waitReport != null) {
            answers.put(peer, blockedState);
            waitReports.put(peer, waitReport);
        }
        news = true;
        notifyAll();
    }

    @Override
    public void run() {
        try {
            String report = null;
            while (report == null) {
                awaitNews();
                // Ranks block at slightly different times, and the report should have them all.
                Thread.sleep(rank.settings().get(DiagnosisSettings.DEADLOCK_MILLIS) / 2);
                report = coordinator();
            }
            if (closing.isEmpty()) {
                rank.abortJob(1, report);
            } else {
                for (int member : closing) {
                    watch.letGo(member, report);
                }
                rank.failures().abortAfterUnwinding(report);
            }
        } catch (InterruptedException e) {
            // The rank has closed.
        }
    }

    private synchronized void awaitNews() throws InterruptedException {
        while (!news) {
            wait();
        }
    }

    private @Nullable String coordinator() throws InterruptedException {
        BitSet exited = watch.exited();
        Map<Integer, BlockedState> suspects = beginRound();
        // A rank that has not yet heard of an exit may still get a message from it.
        suspects.entrySet()
                .removeIf(
                        entry -> exited.get(entry.getKey()) || entry.getValue().exits() != exited.cardinality());
        suspects.keySet().retainAll(stuck(suspects, exited));
        for (int suspect : suspects.keySet()) {
            watch.ask(suspect, round);
        }
        return endRound(suspects, exited);
    }

    private Set<Integer> stuck(Map<Integer, BlockedState> living, BitSet exited) {
        Map<Integer, BlockedState> all = new HashMap<>(living);
        exited.stream().forEach(member -> all.put(member, BlockedState.EXITED));
        return BlockedState.stuck(all, rank.layout().size());
    }

    private synchronized Map<Integer, BlockedState> beginRound() {
        news = false;
        round++;
        answers.clear();
        waitReports.clear();
        return new HashMap<>(statements);
    }

    private synchronized @Nullable String endRound(Map<Integer, BlockedState> suspects, BitSet exited)
            throws InterruptedException {
        long deadline = System.nanoTime() + ANSWER_NANOS;
        while (answers.size() < suspects.size() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        Map<Integer, BlockedState> unchanged = new HashMap<>();
        suspects.forEach((suspect, before) -> {
            if (before.equals(answers.get(suspect))) {
                unchanged.put(suspect, before);
            } else if (!answers.containsKey(suspect)) {
                statements.remove(suspect, before);
            }
        });
        Set<Integer> stuck = stuck(unchanged, exited);
        return stuck.isEmpty() ? null : report(stuck, unchanged, exited);
    }

    private String report(Set<Integer> stuck, Map<Integer, BlockedState> blockedStates, BitSet exited) {
        waitReports.keySet().retainAll(stuck);
        blockedStates.keySet().retainAll(stuck);
        Set<Integer> waiting = new TreeSet<>();
        Set<Integer> finished = new TreeSet<>();
        blockedStates.forEach((member, blockedState) -> (blockedState.finalizing() ? finished : waiting).add(member));
        blockedStates.keySet().stream()
                .filter(member ->
                        Objects.requireNonNull(blockedStates.get(member)).closing())
                .forEach(closing::add);
        Set<Integer> needed = new TreeSet<>();
        blockedStates.values().stream()
                .filter(blockedState -> !blockedState.finalizing())
                .forEach(blockedState -> needed.addAll(blockedState.needs()));
        waitReports.keySet().removeAll(finished);
        StringBuilder text = new StringBuilder(
                "deadlock: " + RankList.of(waiting) + " can never go on, and no message is on its way");
        text.append(WaitGraph.of(waitReports));
        if (!finished.isEmpty()) {
            boolean missed = needed.contains(BlockedState.EVERYBODY) || !Collections.disjoint(needed, finished);
            text.append("\n  ")
                    .append(WaitGraph.subject(finished, "has", "have"))
                    .append(" already called " + rank.peers().names().finalizer())
                    .append(missed ? ", and so will never send, receive or join a collective" : "");
        }
        if (!exited.isEmpty()) {
            text.append("\n  ")
                    .append(RankList.of(exited.stream().boxed().toList()))
                    .append(" exited without calling MPI.Finalize");
        }
        Set<Integer> others =
                new TreeSet<>(IntStream.range(0, rank.layout().size()).boxed().toList());
        others.removeAll(stuck);
        if (!others.isEmpty()) {
            text.append("\n  ")
                    .append(WaitGraph.subject(others, "was", "were"))
                    .append(" still running, but could not have helped");
        }
        return text.toString();
    }
}
