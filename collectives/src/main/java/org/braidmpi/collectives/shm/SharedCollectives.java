package org.braidmpi.collectives.shm;

import org.braidmpi.collectives.algorithm.Table;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.reduce.Reducer;
import org.braidmpi.core.settings.Settings;
import org.braidmpi.core.shm.SegmentPool;

/** The collectives of one communicator that run on its board. One call at a time. */
public final class SharedCollectives {
    /** Keeps the number of a record within its bits, with room to spare. */
    private static final long MOST_RECORDS = 1L << (BoardLayout.INDEX_BITS - 1);

    private final Board board;
    private final Chunks chunks;
    private final Inputs inputs;
    private final Cursor output = new Cursor();
    private final SharedExchange exchange;
    private final SharedReduction reduction;

    /** {@code crowded} says that the ranks outnumber the cores. All must pass the same. */
    public SharedCollectives(Board board, SegmentPool pool, Reducer reducer, Settings settings, boolean crowded) {
        this.board = board;
        this.chunks = new Chunks(board, settings, crowded);
        this.inputs = new Inputs(board, pool);
        this.exchange = new SharedExchange(board, chunks, reducer, inputs, output);
        this.reduction = new SharedReduction(board, chunks, reducer, settings, inputs, output);
    }

    public static boolean offers(CollectiveKind kind) {
        return switch (kind) {
            case BARRIER, BCAST, REDUCE, ALL_REDUCE, ALL_GATHER, ALL_TO_ALL -> true;
            default -> false;
        };
    }

    public Board board() {
        return board;
    }

    /** Whether a call of a kind that is {@linkplain #offers offered} fits the board. All ranks give the same answer. */
    public boolean serves(Call call) {
        CollectiveKind kind = call.kind();
        boolean reduces = kind == CollectiveKind.REDUCE || kind == CollectiveKind.ALL_REDUCE;
        long share = chunks.share();
        return (!reduces || call.reduction().itemBytes() <= share) && call.agreedBytes() < MOST_RECORDS * (share / 2);
    }

    /** {@code table} says in which order messages would reduce, so that the bits are the same either way. */
    public void run(Call call, Table table) {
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
            board.end();
            output.release();
            inputs.release(inStep);
        }
        reduction.throwIfFailed();
    }
}
