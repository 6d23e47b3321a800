package org.braidmpi.launcher.job;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.BootstrapSettings;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether and why a job has failed. One death makes its peers abort, and the reports race, so a failure stands
 * only after a short wait for a deeper cause. Times are in milliseconds.
 */
final class JobOutcome {
    static final long NEVER = Long.MAX_VALUE;

    /** In place of a status. */
    static final int LOST_WITH_HOST = -1;

    private static final long FOR_DEEPER_CAUSE = 150;

    /** For the status of a rank that has gone, and for the last output of ranks that have finalized. */
    private static final long FOR_EXIT = 2000;

    private static final int SIGNALLED = 128;
    private static final List<String> SIGNALS =
            List.of("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM".split(" "));

    private enum Depth {
        NONE,
        /** May be the echo of a death. */
        ABORT,
        DEATH,
        OUTSIDE
    }

    private List<String> hostOfRank = List.of();
    private int[] inits = new int[0];
    private final BitSet active = new BitSet();
    private final BitSet exited = new BitSet();
    private final BitSet ready = new BitSet();
    private final BitSet finalizeIsOptional = new BitSet();
    private final BitSet vanished = new BitSet();
    private final Map<Integer, String> explanations = new HashMap<>();

    /** Set in a job that outlives its ranks. It takes a line for each death. */
    private @Nullable Consumer<String> obituaries;

    private String ofJob = "";
    private boolean someFinished;
    private int firstDeathStatus;
    private int mostInits;
    private int leastInitsOfExited = Integer.MAX_VALUE;
    private int leastExited;
    private Depth depth = Depth.NONE;
    private int diedInInit = -1;
    private long abortedAt;
    private int status;
    private String message = "";
    private long due = NEVER;

    void launched(List<String> hosts) {
        hostOfRank = hosts;
        inits = new int[hosts.size()];
    }

    /** From now on the death of a rank that is through Init is only news. */
    void tolerateDeaths(Consumer<String> lines, boolean spawned) {
        obituaries = lines;
        ofJob = spawned ? " of a spawned job" : "";
    }

    /** What the line about the rank's death is to say in place of its status. */
    void explainDeath(int rank, String fate) {
        explanations.put(rank, fate);
    }

    /** The processes that took the places of dead ranks count too. */
    void noteSpawnedSuccess() {
        someFinished = true;
    }

    /** At the end: a job in which nobody has finished has failed, as the lines about the deaths show. */
    void requireSurvivor(long now) {
        if (firstDeathStatus != 0 && !someFinished) {
            fail(Depth.ABORT, firstDeathStatus, "", now);
        }
    }

    boolean hasExited(int rank) {
        return exited.get(rank);
    }

    boolean hasVanished(int rank) {
        return vanished.get(rank);
    }

    /** When the job must be ended. */
    long due() {
        return due;
    }

    boolean failed() {
        return depth != Depth.NONE;
    }

    boolean allExited() {
        return inits.length > 0 && exited.cardinality() == inits.length;
    }

    int status() {
        return status;
    }

    String message() {
        return message;
    }

    /** Whether the rank has got through its latest Init, so that the others can go on without it. */
    boolean isReady(int rank) {
        return ready.get(rank);
    }

    /** A cause that lies outside the ranks: a time limit, a signal or a lost host. */
    void impose(int code, String reason, long now) {
        fail(Depth.OUTSIDE, code, reason, now);
    }

    void take(BootstrapFrame frame, long now) {
        int rank = frame.rank();
        switch (frame.kind()) {
            case BEGIN -> {
                if (vanished.get(rank)) {
                    fail(Depth.DEATH, 1, withoutFinalize(rank, 0) + ", and then called MPI.Init again", now);
                }
                active.set(rank);
                ready.clear(rank);
                mostInits = Math.max(mostInits, ++inits[rank]);
            }
            case READY -> {
                ready.set(rank);
                finalizeIsOptional.set(rank, frame.number() != 0);
            }
            case END -> active.clear(rank);
            case ABORT -> abortedAt = fail(Depth.ABORT, frame.number(), frame.text(), now) ? now : abortedAt;
            case VANISHED -> {
                vanished.set(rank);
                if (!ready.get(rank) && fail(Depth.DEATH, 1, withoutFinalize(rank, 0), now + FOR_EXIT)) {
                    diedInInit = rank;
                }
            }
            case EXITED -> exit(rank, frame.number(), now);
            default -> throw new IllegalArgumentException("an agent sent " + frame.kind());
        }
        if (depth == Depth.ABORT) {
            // The abort may be the echo of a death whose status has not come yet.
            due = abortedAt + (vanished.stream().allMatch(exited::get) ? FOR_DEEPER_CAUSE : FOR_EXIT);
        }
        if (leastInitsOfExited < mostInits && !failed()) {
            String call = leastInitsOfExited == 0 ? "MPI.Init" : "MPI.Init again";
            String text = who(leastExited) + " exited without calling " + call + ", for which other ranks wait";
            fail(Depth.DEATH, 1, text, now + FOR_DEEPER_CAUSE);
        }
    }

    private void exit(int rank, int code, long now) {
        exited.set(rank);
        if (inits[rank] < leastInitsOfExited) {
            leastInitsOfExited = inits[rank];
            leastExited = rank;
        }
        if (obituaries != null && ready.get(rank) && isDeath(rank, code)) {
            active.clear(rank);
            firstDeathStatus = firstDeathStatus != 0 ? firstDeathStatus : Math.max(code, 1);
            if (vanished.get(rank) || !failed()) {
                obituaries.accept(obituary(rank, code));
            }
            return;
        }
        someFinished |= code == 0;
        if (rank == diedInInit && depth == Depth.DEATH) {
            depth = Depth.NONE;
        } else if (failed() && !(vanished.get(rank) && code != 0)) {
            return;
        }
        if (active.get(rank) && (code != 0 || !ready.get(rank))) {
            fail(Depth.DEATH, Math.max(code, 1), withoutFinalize(rank, code), now + FOR_DEEPER_CAUSE);
        } else if (code != 0) {
            fail(
                    Depth.DEATH,
                    code,
                    who(rank) + " " + fate(code),
                    now + (inits[rank] > 0 ? FOR_EXIT : FOR_DEEPER_CAUSE));
        } else if (allExited()) {
            requireFinalize(now);
        }
    }

    private boolean isDeath(int rank, int code) {
        return code == LOST_WITH_HOST
                || isSignal(code)
                || (active.get(rank) && (code != 0 || !finalizeIsOptional.get(rank)));
    }

    private String obituary(int rank, int code) {
        if (code == LOST_WITH_HOST) {
            return who(rank) + " was lost with its host";
        }
        String explanation = explanations.get(rank);
        return explanation == null ? withoutFinalize(rank, code) : who(rank) + " " + explanation;
    }

    /** Every rank has ended well, but some may have left Finalize out. */
    private void requireFinalize(long now) {
        BitSet atFault = (BitSet) active.clone();
        atFault.andNot(finalizeIsOptional);
        if (!atFault.isEmpty()) {
            int others = atFault.cardinality() - 1;
            String more = others == 0 ? "" : ", as did " + others + (others == 1 ? " other rank" : " other ranks");
            String advice = ". To allow that, give --mca " + BootstrapSettings.FINALIZE_IS_OPTIONAL.name() + " true";
            fail(Depth.DEATH, 1, withoutFinalize(atFault.nextSetBit(0), 0) + more + advice, now);
        }
    }

    private boolean fail(Depth found, int code, String reason, long at) {
        if (found.compareTo(depth) <= 0) {
            return false;
        }
        depth = found;
        status = code;
        message = reason;
        due = at;
        return true;
    }

    private String withoutFinalize(int rank, int code) {
        String fate = code == 0 ? "exited" : fate(code);
        return who(rank) + " " + fate + (isSignal(code) ? "" : " without calling MPI.Finalize");
    }

    private String who(int rank) {
        return "rank " + rank + ofJob + " on " + hostOfRank.get(rank);
    }

    private static boolean isSignal(int code) {
        return code > SIGNALLED && code < SIGNALLED + 32;
    }

    private static String fate(int code) {
        if (!isSignal(code)) {
            return "exited with status " + code;
        }
        int signal = code - SIGNALLED;
        String name = signal <= SIGNALS.size() ? " (SIG" + SIGNALS.get(signal - 1) + ")" : "";
        return "was killed by signal " + signal + name + ", status " + code;
    }
}
