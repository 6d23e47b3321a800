package org.braidmpi.collectives.algorithm;

import org.braidmpi.base.settings.Settings;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.schedule.Schedule;
import org.jspecify.annotations.Nullable;

/**
 * Picks the algorithm for a call and has it write the schedule. A pick depends only on what all ranks know alike, never
 * on timing, so every run with the same ranks on the same hosts sums in the same order. For one thread at a time.
 */
public final class AlgorithmTable {
    /** Keeps a reduction's scratch space small enough to be recycled. */
    private static final long MOST_SEGMENT_BYTES = 4 << 20;

    private final @Nullable Algorithm[] forced = new Algorithm[Family.values().length];
    private final long segment;
    private final int window;
    private final int treeRanks;
    private final long gatherLimit;
    private final long allToAllLimit;
    private final long allGatherLimit;
    private final long bcastLimit;
    private final long reduceLimit;
    private final long allReduceLimit;
    private final long halvingLimit;
    private final long reduceScatterLimit;
    private final long scanLimit;
    private long[] scratch = {};

    public AlgorithmTable(Settings settings) {
        segment = settings.get(AlgorithmSettings.SEGMENT);
        window = settings.get(AlgorithmSettings.WINDOW);
        treeRanks = settings.get(AlgorithmSettings.TREE_RANKS);
        gatherLimit = settings.get(AlgorithmSettings.GATHER_LIMIT);
        allToAllLimit = settings.get(AlgorithmSettings.ALLTOALL_LIMIT);
        allGatherLimit = Math.min(Algorithm.MOST_STAGED_BYTES, settings.get(AlgorithmSettings.ALLGATHER_LIMIT));
        bcastLimit = settings.get(AlgorithmSettings.BCAST_LIMIT);
        reduceLimit = settings.get(AlgorithmSettings.REDUCE_LIMIT);
        allReduceLimit = settings.get(AlgorithmSettings.ALLREDUCE_LIMIT);
        halvingLimit = settings.get(AlgorithmSettings.ALLREDUCE_HALVING_LIMIT);
        reduceScatterLimit = settings.get(AlgorithmSettings.REDUCE_SCATTER_LIMIT);
        scanLimit = settings.get(AlgorithmSettings.SCAN_LIMIT);
        for (Family family : Family.values()) {
            if (settings.given().containsKey(AlgorithmSettings.forcingName(family))) {
                String label = settings.get(AlgorithmSettings.forcing(family));
                for (Algorithm algorithm : Algorithm.values()) {
                    if (algorithm.family() == family && algorithm.label().equals(label)) {
                        forced[family.ordinal()] = algorithm;
                    }
                }
            }
        }
    }

    public boolean isForced(Family family) {
        return forced[family.ordinal()] != null;
    }

    /** Writes this rank's steps. */
    public void build(Schedule schedule, Call call) {
        schedule.clear();
        if (call.agreedBytes() == 0) {
            return;
        }
        if (call.teams().isInter()) {
            buildBetweenGroups(schedule, call);
        } else {
            pick(call).build(schedule, this, call);
        }
    }

    /** The algorithm for a call on an intracommunicator. */
    public Algorithm pick(Call call) {
        Family family = Family.of(call.kind());
        Algorithm chosen = forced[family.ordinal()];
        if (chosen != null && chosen.serves(call)) {
            return chosen;
        }
        int size = call.team().size();
        long bytes = call.agreedBytes();
        boolean levels = call.teams().hasLevels();
        return switch (family) {
            case BARRIER -> levels ? Algorithm.BARRIER_TWO_LEVEL : Algorithm.BARRIER_DISSEMINATION;
            case BCAST -> levels ? Algorithm.BCAST_TWO_LEVEL : bcast(size, bytes);
            case GATHER ->
                either(
                        call,
                        size >= treeRanks && bytes <= gatherLimit,
                        Algorithm.GATHER_BINOMIAL,
                        Algorithm.GATHER_LINEAR);
            case SCATTER ->
                either(
                        call,
                        size >= treeRanks && bytes <= gatherLimit,
                        Algorithm.SCATTER_BINOMIAL,
                        Algorithm.SCATTER_LINEAR);
            case ALLGATHER -> levels ? Algorithm.ALLGATHER_TWO_LEVEL : allGather(size, bytes);
            case ALLTOALL -> {
                Algorithm direct = call.inPlace() ? Algorithm.ALLTOALL_SWAP : Algorithm.ALLTOALL_LINEAR;
                yield either(call, size >= treeRanks && bytes <= allToAllLimit, Algorithm.ALLTOALL_BRUCK, direct);
            }
            case REDUCE -> reducesInTwoLevels(call) ? Algorithm.REDUCE_TWO_LEVEL : reduce(size, bytes);
            case ALLREDUCE ->
                reducesInTwoLevels(call)
                        ? Algorithm.ALLREDUCE_TWO_LEVEL
                        : allReduce(
                                size,
                                bytes,
                                call.reduction().commutes() && !call.teams().isOneHost());
            case REDUCE_SCATTER ->
                either(
                        call,
                        size > 2 && bytes <= reduceScatterLimit,
                        Algorithm.REDUCE_SCATTER_DOUBLING,
                        Algorithm.REDUCE_SCATTER_PAIRWISE);
            case SCAN -> size > 2 && bytes / size <= scanLimit ? Algorithm.SCAN_DOUBLING : Algorithm.SCAN_CHAIN;
            case NEIGHBOR -> Algorithm.NEIGHBOR_LINEAR;
        };
    }

    Algorithm bcast(int size, long bytes) {
        return size <= 2 || bytes / size <= bcastLimit ? Algorithm.BCAST_BINOMIAL : Algorithm.BCAST_SCATTER_RING;
    }

    Algorithm reduce(int size, long bytes) {
        // With up to three ranks a tree's root receives no more than it would after halving.
        return size <= 3 || bytes <= reduceLimit ? Algorithm.REDUCE_BINOMIAL : Algorithm.REDUCE_HALVING;
    }

    /**
     * The ring sums in an order of its own. On one host that would show, when a communicator gets its shared segment.
     */
    Algorithm allReduce(int size, long bytes, boolean mayUseRing) {
        // Two ranks that swap all their data send as much as two that halve it, and in one round.
        if (size <= 2 || bytes <= allReduceLimit) {
            return Algorithm.ALLREDUCE_DOUBLING;
        }
        boolean ringIsShorter = Integer.bitCount(size) != 1 && Math.min(bytes, wideSegment(size)) / size > halvingLimit;
        return mayUseRing && ringIsShorter ? Algorithm.ALLREDUCE_RING : Algorithm.ALLREDUCE_HALVING;
    }

    boolean gathersInFewRounds(long bytes) {
        return bytes <= allGatherLimit;
    }

    static boolean reducesInTwoLevels(Call call) {
        return call.teams().hasLevels()
                && (call.reduction().commutes() || call.teams().levels().inRankOrder());
    }

    long segment() {
        return segment;
    }

    /** The segment for an algorithm that cuts each into a piece for every rank. */
    long wideSegment(int size) {
        return Math.max(segment, Math.min(segment * size, MOST_SEGMENT_BYTES));
    }

    int window() {
        return window;
    }

    /** Room for an algorithm's sums while it writes its steps. */
    long[] scratch(int length) {
        if (scratch.length < length) {
            scratch = new long[length];
        }
        return scratch;
    }

    private Algorithm allGather(int size, long bytes) {
        return size > 3 && gathersInFewRounds(bytes) ? Algorithm.ALLGATHER_BRUCK : Algorithm.ALLGATHER_RING;
    }

    private static Algorithm either(Call call, boolean small, Algorithm forSmall, Algorithm otherwise) {
        return small && forSmall.serves(call) ? forSmall : otherwise;
    }

    private void buildBetweenGroups(Schedule s, Call call) {
        switch (Family.of(call.kind())) {
            case BARRIER -> BetweenGroups.barrier(s, call.teams());
            case BCAST -> BetweenGroups.bcast(s, this, call);
            case GATHER -> LinearGather.build(s, call);
            case SCATTER -> LinearScatter.build(s, call, window);
            case ALLGATHER -> LinearAllToAll.build(s, call, window, true);
            case ALLTOALL -> LinearAllToAll.build(s, call, window, false);
            default -> {
                long total = call.agreedBytes();
                long most = Algorithm.wholeItems(
                        wideSegment(Math.max(
                                call.team().size(), call.teams().others().size())),
                        call);
                for (long at = 0; at < total; at += most) {
                    BetweenGroups.reduce(s, this, call, at, Math.min(most, total - at));
                    s.releaseTo(0);
                }
            }
        }
    }
}
