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
import org.braidmpi.runtime.Rank;
import org.jspecify.annotations.Nullable;

/**
 * The lowest rank's thread that declares a deadlock. Statements are made at different times, so when they suggest one,
 * it asks those ranks again. If nothing has happened in any of them, there was a moment at which all stood still
 * together.
 */
final class Judge implements Runnable {

    private static final long ANSWER_NANOS = 3_000_000_000L;

    private final DeadlockWatch watch;
    private final Rank rank;
    private final Thread thread = new Thread(this, "braid-deadlock");
    private final Map<Integer, Standstill> statements = new HashMap<>();
    private final Map<Integer, Standstill> answers = new HashMap<>();
    private final Map<Integer, Account> accounts = new HashMap<>();
    /** The deadlocked ranks whose calls may hide an exception. */
    private final Set<Integer> closing = new TreeSet<>();

    private boolean news;
    private int round;

    private Judge(DeadlockWatch watch, Rank rank) {
        this.watch = watch;
        this.rank = rank;
    }

    static Judge start(DeadlockWatch watch, Rank rank) {
        Judge judge = new Judge(watch, rank);
        judge.thread.setDaemon(true);
        judge.thread.start();
        return judge;
    }

    void stop() {
        thread.interrupt();
    }

    synchronized void hear(int peer, int inRound, Standstill standstill, @Nullable Account account) {
        statements.put(peer, standstill);
        if (inRound == round && account != null) {
            answers.put(peer, standstill);
            accounts.put(peer, account);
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
                Thread.sleep(rank.bml().settings().get(DiagnosisSettings.DEADLOCK_MILLIS) / 2);
                report = judge();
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

    private @Nullable String judge() throws InterruptedException {
        BitSet exited = rank.bml().exits().all();
        Map<Integer, Standstill> suspects = beginRound();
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

    private Set<Integer> stuck(Map<Integer, Standstill> living, BitSet exited) {
        Map<Integer, Standstill> all = new HashMap<>(living);
        exited.stream().forEach(member -> all.put(member, Standstill.EXITED));
        return Standstill.stuck(all, rank.layout().size());
    }

    private synchronized Map<Integer, Standstill> beginRound() {
        news = false;
        round++;
        answers.clear();
        accounts.clear();
        return new HashMap<>(statements);
    }

    private synchronized @Nullable String endRound(Map<Integer, Standstill> suspects, BitSet exited)
            throws InterruptedException {
        long deadline = System.nanoTime() + ANSWER_NANOS;
        while (answers.size() < suspects.size() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        Map<Integer, Standstill> unchanged = new HashMap<>();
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

    private String report(Set<Integer> stuck, Map<Integer, Standstill> standstills, BitSet exited) {
        accounts.keySet().retainAll(stuck);
        standstills.keySet().retainAll(stuck);
        Set<Integer> waiting = new TreeSet<>();
        Set<Integer> finished = new TreeSet<>();
        standstills.forEach((member, standstill) -> (standstill.finalizing() ? finished : waiting).add(member));
        standstills.keySet().stream()
                .filter(member ->
                        Objects.requireNonNull(standstills.get(member)).closing())
                .forEach(closing::add);
        Set<Integer> needed = new TreeSet<>();
        standstills.values().stream()
                .filter(standstill -> !standstill.finalizing())
                .forEach(standstill -> needed.addAll(standstill.needs()));
        accounts.keySet().removeAll(finished);
        StringBuilder text = new StringBuilder(
                "deadlock: " + RankList.of(waiting) + " can never go on, and no message is on its way");
        text.append(Picture.of(accounts));
        if (!finished.isEmpty()) {
            boolean missed = needed.contains(Standstill.EVERYBODY) || !Collections.disjoint(needed, finished);
            text.append("\n  ")
                    .append(Picture.subject(finished, "has", "have"))
                    .append(" already called Finalize")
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
                    .append(Picture.subject(others, "was", "were"))
                    .append(" still running, but could not have helped");
        }
        return text.toString();
    }
}
