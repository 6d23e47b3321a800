package org.braidmpi.collectives.algorithm;

import java.util.Locale;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.Place;
import org.braidmpi.collectives.call.Team;
import org.braidmpi.collectives.schedule.Schedule;
import org.braidmpi.collectives.schedule.ScheduleRunner;
import org.braidmpi.datatype.reduce.Reduction;

/** Every algorithm: its name, the calls that it can serve, and where it is written. */
public enum Algorithm {
    BARRIER_DISSEMINATION(Family.BARRIER),
    BARRIER_TREE(Family.BARRIER),
    BARRIER_TWO_LEVEL(Family.BARRIER),
    BCAST_BINOMIAL(Family.BCAST),
    BCAST_SCATTER_RING(Family.BCAST),
    BCAST_TWO_LEVEL(Family.BCAST),
    GATHER_LINEAR(Family.GATHER),
    GATHER_BINOMIAL(Family.GATHER),
    SCATTER_LINEAR(Family.SCATTER),
    SCATTER_BINOMIAL(Family.SCATTER),
    ALLGATHER_BRUCK(Family.ALLGATHER),
    ALLGATHER_RING(Family.ALLGATHER),
    ALLGATHER_TWO_LEVEL(Family.ALLGATHER),
    ALLTOALL_LINEAR(Family.ALLTOALL),
    ALLTOALL_BRUCK(Family.ALLTOALL),
    ALLTOALL_SWAP(Family.ALLTOALL),
    REDUCE_BINOMIAL(Family.REDUCE),
    REDUCE_HALVING(Family.REDUCE),
    REDUCE_TWO_LEVEL(Family.REDUCE),
    ALLREDUCE_DOUBLING(Family.ALLREDUCE),
    ALLREDUCE_HALVING(Family.ALLREDUCE),
    ALLREDUCE_RING(Family.ALLREDUCE),
    ALLREDUCE_TWO_LEVEL(Family.ALLREDUCE),
    REDUCE_SCATTER_DOUBLING(Family.REDUCE_SCATTER),
    REDUCE_SCATTER_PAIRWISE(Family.REDUCE_SCATTER),
    SCAN_DOUBLING(Family.SCAN),
    SCAN_CHAIN(Family.SCAN),
    NEIGHBOR_LINEAR(Family.NEIGHBOR);

    /** The most data that an algorithm may copy whole into scratch space. */
    static final long MOST_STAGED_BYTES = ScheduleRunner.MOST_TEMPORARY_BYTES / 8;

    private final Family family;

    Algorithm(Family family) {
        this.family = family;
    }

    public Family family() {
        return family;
    }

    /** Its name in the family's setting. */
    public String label() {
        return name().substring(family.name().length() + 1).toLowerCase(Locale.ROOT);
    }

    /** Whether it can serve a call of its family on an intracommunicator. All ranks give the same answer. */
    public boolean serves(Call call) {
        long bytes = call.agreedBytes();
        return switch (this) {
            case BARRIER_TWO_LEVEL, BCAST_TWO_LEVEL, ALLGATHER_TWO_LEVEL ->
                call.teams().hasLevels();
            case REDUCE_TWO_LEVEL, ALLREDUCE_TWO_LEVEL -> AlgorithmTable.reducesInTwoLevels(call);
            case ALLTOALL_BRUCK ->
                bytes == call.input().bytes(0)
                        && bytes <= MOST_STAGED_BYTES / call.team().size();
            case GATHER_BINOMIAL, SCATTER_BINOMIAL ->
                bytes >= 0 && bytes <= MOST_STAGED_BYTES / call.team().size();
            case ALLGATHER_BRUCK -> call.receive().isRegular() || bytes <= MOST_STAGED_BYTES;
            case REDUCE_SCATTER_DOUBLING -> bytes <= MOST_STAGED_BYTES;
            case ALLTOALL_LINEAR -> !call.inPlace();
            case ALLTOALL_SWAP -> call.inPlace();
            case ALLREDUCE_RING -> call.reduction().commutes();
            default -> true;
        };
    }

    void build(Schedule s, AlgorithmTable table, Call call) {
        Team team = call.team();
        long bytes = call.agreedBytes();
        switch (this) {
            case BARRIER_DISSEMINATION -> DisseminationBarrier.append(s, team);
            case BARRIER_TREE -> TreeBarrier.append(s, team);
            case BARRIER_TWO_LEVEL -> TwoLevelBarrier.build(s, call.teams().levels());
            case BCAST_BINOMIAL -> {
                if (bytes <= table.segment() || team.size() == 2) {
                    s.setShortfall(Schedule.Shortfall.PASSED_ON);
                }
                BinomialBcast.append(s, team, call.root(), Place.RECEIVE, bytes, table.segment());
            }
            case BCAST_SCATTER_RING -> ScatterRingBcast.append(s, team, call.root(), Place.RECEIVE, bytes);
            case BCAST_TWO_LEVEL -> {
                if (bytes <= table.segment() && table.bcast(team.size(), bytes) == BCAST_BINOMIAL) {
                    s.setShortfall(Schedule.Shortfall.PASSED_ON);
                }
                TwoLevelBcast.append(s, table, call.teams().levels(), call.root(), Place.RECEIVE, bytes);
            }
            case GATHER_LINEAR -> LinearGather.build(s, call);
            case GATHER_BINOMIAL -> BinomialGather.build(s, call);
            case SCATTER_LINEAR -> LinearScatter.build(s, call, table.window());
            case SCATTER_BINOMIAL -> BinomialScatter.build(s, call);
            case ALLGATHER_BRUCK -> BruckAllGather.build(s, table, call);
            case ALLGATHER_RING -> RingAllGather.build(s, call);
            case ALLGATHER_TWO_LEVEL -> TwoLevelAllGather.build(s, table, call);
            case ALLTOALL_LINEAR -> LinearAllToAll.build(s, call, table.window(), false);
            case ALLTOALL_BRUCK -> BruckAllToAll.build(s, call);
            case ALLTOALL_SWAP -> SwapAllToAll.build(s, call, table.segment());
            case REDUCE_SCATTER_DOUBLING -> DoublingReduceScatter.build(s, table, call);
            case REDUCE_SCATTER_PAIRWISE -> PairwiseReduceScatter.build(s, call, wholeItems(table.segment(), call));
            case NEIGHBOR_LINEAR ->
                NeighborExchange.build(s, call, call.kind().compareTo(CollectiveKind.NEIGHBOR_ALL_GATHERV) <= 0);
            default -> reduceInSegments(s, table, call, bytes);
        }
    }

    /** The largest size up to {@code bytes} at which the call's data may be cut, and at least one item. */
    static long wholeItems(long bytes, Call call) {
        long item = call.reduction().itemBytes();
        return Math.max(item, bytes - bytes % item);
    }

    /** Segments bound the scratch space, stay in the cache, and let the levels of a tree work at once. */
    private void reduceInSegments(Schedule s, AlgorithmTable table, Call call, long total) {
        Team team = call.team();
        Reduction reduction = call.reduction();
        long item = reduction.itemBytes();
        boolean narrow = this == REDUCE_BINOMIAL || this == ALLREDUCE_DOUBLING || family == Family.SCAN;
        long most = narrow ? table.segment() : table.wideSegment(team.size());
        long segment = total <= most ? total : wholeItems(most, call);
        boolean exclusive = call.kind() == CollectiveKind.EX_SCAN;
        for (long at = 0; at < total; at += segment) {
            long bytes = Math.min(segment, total - at);
            long in = call.input().place(0) + at;
            long out = family == Family.REDUCE && !call.isRoot() ? Place.NOWHERE : Place.RECEIVE + at;
            switch (this) {
                case REDUCE_BINOMIAL ->
                    BinomialReduce.append(s, team, call.root(), reduction.commutes(), in, out, bytes);
                case REDUCE_HALVING -> HalvingReduce.append(s, team, call.root(), in, out, bytes, item);
                case REDUCE_TWO_LEVEL -> TwoLevelReduce.append(s, table, call, in, out, bytes);
                case ALLREDUCE_TWO_LEVEL ->
                    TwoLevelAllReduce.append(s, table, call.teams().levels(), reduction, in, out, bytes);
                case SCAN_DOUBLING -> DoublingScan.append(s, team, exclusive, in, out, bytes);
                case SCAN_CHAIN -> ChainScan.append(s, team, exclusive, in, out, bytes);
                default -> allReduce(s, team, in, out, bytes, item);
            }
            s.releaseTo(0);
        }
    }

    /** One segment of an allReduce within a team, which may be one level of several. */
    void allReduce(Schedule s, Team team, long in, long out, long bytes, long item) {
        switch (this) {
            case ALLREDUCE_DOUBLING -> DoublingAllReduce.append(s, team, in, out, bytes);
            case ALLREDUCE_HALVING -> HalvingAllReduce.append(s, team, in, out, bytes, item);
            case ALLREDUCE_RING -> RingAllReduce.append(s, team, in, out, bytes, item);
            default -> throw new IllegalStateException(this + " is no reduction");
        }
    }
}
