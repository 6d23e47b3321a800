package org.braidmpi.collectives.shm;

import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.collectives.algorithm.AlgorithmTable;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Reducer;
import org.braidmpi.datatype.shm.SegmentPool;

/** The collectives of one communicator that run on its shared segment. One call at a time. */
public final class SharedCollectives {
    /** Keeps the number of a record within its bits, with room to spare. */
    private static final long MOST_RECORDS = 1L << (SegmentLayout.INDEX_BITS - 1);

    private final SharedCollectiveSegment sharedSegment;
    private final Chunks chunks;
    private final InputExchange inputs;
    private final Cursor output = new Cursor();
    private final SharedExchange exchange;
    private final SharedReduction reduction;
    private final OneNumber oneNumber;

    /** {@code crowded} says that the ranks outnumber the cores. All must pass the same. */
    public SharedCollectives(
            SharedCollectiveSegment sharedSegment,
            SegmentPool pool,
            Reducer reducer,
            Settings settings,
            boolean crowded) {
        this.sharedSegment = sharedSegment;
        this.chunks = new Chunks(sharedSegment, settings, crowded);
        this.inputs = new InputExchange(sharedSegment, pool);
        this.exchange = new SharedExchange(sharedSegment, chunks, reducer, inputs, output);
        this.oneNumber = new OneNumber(sharedSegment, settings.get(SharedCollectiveSettings.WHOLE_LIMIT));
        this.reduction = new SharedReduction(sharedSegment, chunks, reducer, settings, inputs, output, oneNumber);
    }

    public static boolean offers(CollectiveKind kind) {
        return switch (kind) {
            case BARRIER, BCAST, REDUCE, ALL_REDUCE, ALL_GATHER, ALL_TO_ALL -> true;
            default -> false;
        };
    }

    public OneNumber oneNumber() {
        return oneNumber;
    }

    public SharedCollectiveSegment sharedSegment() {
        return sharedSegment;
    }

    /**
     * Whether a call of a kind that is {@linkplain #offers offered} fits the shared segment. All ranks give the same
     * answer.
     */
    public boolean serves(Call call) {
        CollectiveKind kind = call.kind();
        boolean reduces = kind == CollectiveKind.REDUCE || kind == CollectiveKind.ALL_REDUCE;
        long share = chunks.share();
        return (!reduces || call.reduction().itemBytes() <= share) && call.agreedBytes() < MOST_RECORDS * (share / 2);
    }

    /** {@code table} says in which order messages would reduce, so that the bits are the same either way. */
    public void run(Call call, AlgorithmTable table) {
        boolean inStep = false;
        try {
            switch (call.kind()) {
                case BARRIER -> exchange.barrier();
                case BCAST -> exchange.bcast(call);
                case ALL_GATHER -> exchange.allToAll(call, true);
                case ALL_TO_ALL -> exchange.allToAll(call, false);
                default -> reduction.run(call, table);
            }
            inStep = true;
        } finally {
            sharedSegment.end();
            output.release();
            inputs.release(inStep);
        }
        reduction.throwIfFailed();
    }
}
