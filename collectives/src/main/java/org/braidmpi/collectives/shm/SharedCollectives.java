package org.braidmpi.collectives.shm;

import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.collectives.algorithm.Algorithm;
import org.braidmpi.collectives.algorithm.AlgorithmTable;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Reducer;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.shm.SegmentPool;
import org.jspecify.annotations.Nullable;

/**
 * The collectives of one communicator that run on its shared segment: whole calls if it has one host, and otherwise the
 * {@linkplain HostStages stages} within this host. One call at a time, except in {@linkplain Lane lanes}.
 */
public final class SharedCollectives {
    /** Keeps the number of a record within its bits, with room to spare. */
    private static final long MOST_RECORDS = 1L << (SegmentLayout.INDEX_BITS - 1);

    /** Nonblocking calls use these lanes by turns. Each of the others belongs to one persistent call. */
    private static final int COMMON_LANES = 4;

    private final SharedCollectiveSegment sharedSegment;
    private final Reducer reducer;
    private final Chunks chunks;
    private final InputExchange inputs;
    private final Cursor output = new Cursor();
    private final SharedExchange exchange;
    private final SharedReduction reduction;
    private final OneNumber oneNumber;
    private final @Nullable Lane[] lanes = new Lane[SegmentLayout.LANES];
    private int nextCommonLane;
    private int nextOwnLane = COMMON_LANES;
    private @Nullable SharedBlocks blocks;
    private @Nullable HostStages stages;

    /** {@code crowded} says that the ranks outnumber the cores. All must pass the same. */
    public SharedCollectives(
            SharedCollectiveSegment sharedSegment,
            SegmentPool pool,
            Reducer reducer,
            Settings settings,
            boolean crowded) {
        this.sharedSegment = sharedSegment;
        this.reducer = reducer;
        this.chunks = new Chunks(sharedSegment, settings, crowded);
        this.inputs = new InputExchange(sharedSegment, pool);
        this.exchange = new SharedExchange(sharedSegment, chunks, reducer, inputs, output);
        this.oneNumber = new OneNumber(sharedSegment, settings.get(SharedCollectiveSettings.WHOLE_LIMIT));
        this.reduction = new SharedReduction(sharedSegment, chunks, reducer, settings, inputs, output, oneNumber);
    }

    public static boolean offers(CollectiveKind kind) {
        return !kind.isAmongNeighbors() && kind != CollectiveKind.SCAN && kind != CollectiveKind.EX_SCAN;
    }

    public OneNumber oneNumber() {
        return oneNumber;
    }

    public SharedCollectiveSegment sharedSegment() {
        return sharedSegment;
    }

    /**
     * Whether a blocking call on one host, of a kind that is {@linkplain #offers offered}, fits the shared segment. All
     * ranks give the same answer.
     */
    public boolean serves(Call call, AlgorithmTable table) {
        long most = MOST_RECORDS * (chunks.share() / 2);
        return switch (call.kind()) {
            case BARRIER, BCAST, ALL_GATHER, ALL_TO_ALL -> call.agreedBytes() < most;
            case REDUCE, ALL_REDUCE -> call.reduction().itemBytes() <= chunks.share() && call.agreedBytes() < most;
            case ALL_GATHERV -> blocks().holds(call.agreedBytes());
            case ALL_TO_ALLV, ALL_TO_ALLW -> !call.inPlace();
            case REDUCE_SCATTER, REDUCE_SCATTER_BLOCK ->
                blocks().holds(call.agreedBytes())
                        && (sharedSegment.ranks() == 2 || table.pick(call) == Algorithm.REDUCE_SCATTER_DOUBLING);
            default -> true;
        };
    }

    /**
     * Returns what is left for messages, if anything. {@code table} says in which order messages would reduce, so that
     * the bits are the same either way.
     */
    public @Nullable Remainder run(Call call, AlgorithmTable table) {
        CollectiveKind kind = call.kind();
        switch (kind) {
            case BARRIER, BCAST, ALL_GATHER, ALL_TO_ALL, REDUCE, ALL_REDUCE -> {
                runRegular(call, table, false);
                return null;
            }
            default -> {
                SharedBlocks uneven = blocks();
                try {
                    if (call.reductionIfAny() == null) {
                        return uneven.exchange(call);
                    }
                    uneven.reduceScatter(call);
                    return null;
                } finally {
                    sharedSegment.end();
                    uneven.release();
                }
            }
        }
    }

    /** As a stage, a barrier is only the ranks' arrival at rank 0. */
    long runStage(Call stage, AlgorithmTable table) {
        return runRegular(stage, table, true);
    }

    private long runRegular(Call call, AlgorithmTable table, boolean isStage) {
        boolean inStep = false;
        long brought = 0;
        try {
            switch (call.kind()) {
                case BARRIER -> {
                    if (isStage) {
                        exchange.arrive();
                    } else {
                        exchange.barrier();
                    }
                }
                case BCAST -> brought = exchange.bcast(call);
                case ALL_GATHER -> exchange.allToAll(call, true);
                case ALL_TO_ALL -> exchange.allToAll(call, false);
                default -> reduction.run(call, table);
            }
            inputs.verify();
            inStep = true;
        } catch (MpiError e) {
            inputs.withdraw(e);
            throw e;
        } finally {
            sharedSegment.end();
            output.release();
            inputs.release(inStep);
        }
        reduction.throwIfFailed();
        return brought;
    }

    /** The most bytes that a stage of this call may have, or -1 if it can have none. */
    public long longestStage(Call call) {
        Reduction operation = call.reductionIfAny();
        return operation != null && operation.itemBytes() > chunks.share()
                ? -1
                : (long) (SharedCollectiveSegment.STAGE_RECORDS / 2) * (chunks.share() / 2);
    }

    public HostStages stages() {
        if (stages == null) {
            stages = new HostStages(this);
        }
        return stages;
    }

    /** The lane for a nonblocking or persistent call on one host, or null. All ranks give the same answer. */
    public @Nullable Lane laneFor(Call call, CallForm form) {
        boolean suits = call.kind() == CollectiveKind.BARRIER
                || (call.kind() == CollectiveKind.ALL_REDUCE
                        && call.reduction().operator() != null
                        && call.agreedBytes() > 0
                        && call.agreedBytes() <= Lane.BYTES);
        if (!suits || (form == CallForm.PERSISTENT && nextOwnLane == lanes.length)) {
            return null;
        }
        // Ranks free persistent calls at different times, so they could not agree to use such a lane again.
        int number = form == CallForm.PERSISTENT ? nextOwnLane++ : nextCommonLane++ & (COMMON_LANES - 1);
        Lane lane = lanes[number];
        if (lane == null) {
            lane = new Lane(sharedSegment, reducer, number);
            lanes[number] = lane;
        }
        return lane;
    }

    private SharedBlocks blocks() {
        if (blocks == null) {
            blocks = new SharedBlocks(sharedSegment, reducer);
        }
        return blocks;
    }
}
