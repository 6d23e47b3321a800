package org.braidmpi.launcher.job;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapFrame.Kind;

/**
 * For a job that outlives its ranks: what mpirun does about ranks that have not simply died. It is the one authority on
 * who is dead, so it must make sure of each death before it lists it. Times are in milliseconds.
 */
final class Casualties {
    /** For a rank that is dying anyway, and for the other complaints about the same broken network. */
    private static final long HEARING = 1500;

    /** An agent that has lost mpirun takes this much longer than mpirun to notice, and to end its ranks. */
    private static final long LEASE_MARGIN = 3000;

    private final JobOutcome outcome;
    private final List<AgentLink> linkOfRank;
    private final Consumer<String> notice;
    private final List<BootstrapFrame> accusations = new ArrayList<>();
    private final BitSet condemned = new BitSet();
    private final Map<AgentLink, Long> lostSince = new LinkedHashMap<>();
    private long hearingEnds = JobOutcome.NEVER;

    Casualties(JobOutcome outcome, List<AgentLink> linkOfRank, Consumer<String> notice) {
        this.outcome = outcome;
        this.linkOfRank = linkOfRank;
        this.notice = notice;
    }

    /** When {@link #judge} must next be called. */
    long due() {
        return lostSince.isEmpty()
                ? hearingEnds
                : Math.min(hearingEnds, lostSince.values().iterator().next() + LEASE_MARGIN);
    }

    void onAccusation(BootstrapFrame frame, long now) {
        if (frame.number() >= 0 && frame.number() < linkOfRank.size()) {
            accusations.add(frame);
            hearingEnds = Math.min(hearingEnds, now + HEARING);
        }
    }

    /** Returns false if the job cannot go on, because a rank of the host was still in Init. */
    boolean onHostLost(AgentLink link, String message, long now) {
        if (!ranksOf(link).allMatch(outcome::isReady)) {
            return false;
        }
        notice.accept(message);
        ranksOf(link).forEach(condemned::set);
        lostSince.put(link, now);
        return true;
    }

    /** Kills whom the accusations call for, and gives the frames that the agent of a lost host would have sent. */
    void judge(long now, BiConsumer<AgentLink, BootstrapFrame> inPlaceOfAgent) {
        if (now >= hearingEnds) {
            hearingEnds = JobOutcome.NEVER;
            settleAccusations();
        }
        for (AgentLink link : List.copyOf(lostSince.keySet())) {
            if (now >= Objects.requireNonNull(lostSince.get(link)) + LEASE_MARGIN) {
                lostSince.remove(link);
                for (int rank :
                        ranksOf(link).filter(rank -> !outcome.hasExited(rank)).toArray()) {
                    inPlaceOfAgent.accept(link, BootstrapFrame.of(Kind.VANISHED, rank, 1));
                    inPlaceOfAgent.accept(link, BootstrapFrame.of(Kind.EXITED, rank, JobOutcome.LOST_WITH_HOST));
                }
                inPlaceOfAgent.accept(link, BootstrapFrame.of(Kind.IDLE, 0, 0));
            }
        }
    }

    /**
     * One rank of each pair that has no way must go. The one in the most such pairs goes first, to spare the others.
     */
    private void settleAccusations() {
        while (true) {
            accusations.removeIf(frame -> isDoomed(frame.rank()) || isDoomed(frame.number()));
            if (accusations.isEmpty()) {
                return;
            }
            int[] blame = new int[linkOfRank.size()];
            for (BootstrapFrame frame : accusations) {
                // An accuser has at least reached mpirun.
                blame[frame.rank()] += 2;
                blame[frame.number()] += 3;
            }
            int worst = IntStream.range(0, blame.length)
                    .reduce((one, other) -> blame[one] > blame[other] ? one : other)
                    .orElseThrow();
            BootstrapFrame example = accusations.stream()
                    .filter(frame -> frame.rank() == worst || frame.number() == worst)
                    .findFirst()
                    .orElseThrow();
            condemned.set(worst);
            outcome.explainDeath(
                    worst, "was killed by mpirun, after rank " + example.rank() + " had said: " + example.text());
            linkOfRank.get(worst).send(BootstrapFrame.of(Kind.KILL, worst, 0));
        }
    }

    private boolean isDoomed(int rank) {
        return condemned.get(rank) || outcome.hasVanished(rank) || outcome.hasExited(rank);
    }

    private IntStream ranksOf(AgentLink link) {
        return IntStream.range(0, linkOfRank.size())
                .filter(rank -> linkOfRank.get(rank).equals(link));
    }
}
