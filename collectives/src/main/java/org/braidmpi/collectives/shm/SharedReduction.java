package org.braidmpi.collectives.shm;

import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.collectives.algorithm.Algorithm;
import org.braidmpi.collectives.algorithm.AlgorithmTable;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Operand;
import org.braidmpi.datatype.reduce.Reducer;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.shm.SharedHeap;
import org.jspecify.annotations.Nullable;

/** Reduce and allReduce on a shared segment, straight out of the other ranks' records. */
final class SharedReduction {
    private final SharedCollectiveSegment sharedSegment;
    private final Region memory;
    private final Chunks chunks;
    private final Reducer reducer;
    private final InputExchange inputs;
    private final Cursor output;
    private final long wholeLimit;
    private final int rank;
    private final int ranks;
    private final Operand[] operands;
    private final Operand result = new Operand();
    private final int[] payloads;
    private final OneNumber oneNumber;

    /** The order of the operands: the rank that comes first, and the pairs that are combined first. */
    private int first;

    private int paired;
    private @Nullable RuntimeException failure;

    SharedReduction(
            SharedCollectiveSegment sharedSegment,
            Chunks chunks,
            Reducer reducer,
            Settings settings,
            InputExchange inputs,
            Cursor output,
            OneNumber oneNumber) {
        this.sharedSegment = sharedSegment;
        this.memory = sharedSegment.memory();
        this.chunks = chunks;
        this.reducer = reducer;
        this.inputs = inputs;
        this.output = output;
        this.wholeLimit = settings.get(SharedCollectiveSettings.WHOLE_LIMIT);
        this.rank = sharedSegment.rank();
        this.ranks = sharedSegment.ranks();
        this.oneNumber = oneNumber;
        this.payloads = new int[ranks];
        this.operands = new Operand[ranks];
        for (int i = 0; i < ranks; i++) {
            operands[i] = new Operand();
        }
    }

    void run(Call call, AlgorithmTable table) {
        boolean toAll = call.kind() == CollectiveKind.ALL_REDUCE;
        boolean keeps = toAll || call.isRoot();
        long bytes = call.input().bytes(0);
        boolean binomial = !toAll && ranks > 2 && table.pick(call) == Algorithm.REDUCE_BINOMIAL;
        first = binomial && call.reduction().commutes() ? call.root() : 0;
        paired = binomial ? 0 : ranks - Integer.highestOneBit(ranks);
        if (!toAll && oneNumber.suits(call, bytes, keeps)) {
            oneNumber.reduce(call, keeps, first, paired);
        } else {
            reduceInChunks(call, bytes, toAll, keeps);
        }
    }

    private void reduceInChunks(Call call, long bytes, boolean toAll, boolean keeps) {
        boolean divides = ranks > 2 && bytes > wholeLimit;
        // A root that reduces alone posts nothing. In place, a piece is overwritten only after its one reader is done.
        inputs.bind(call.input(), InputExchange.ALL_BLOCKS, bytes, divides || (toAll ? !call.inPlace() : !keeps));
        if (keeps) {
            call.receive().bind(output);
            if (bytes >= SharedHeap.SMALLEST_BYTES) {
                inputs.bindToSegment(output);
            }
        }
        if (divides) {
            divided(call.reduction(), bytes, keeps);
        } else {
            whole(call.reduction(), bytes, toAll || !keeps, keeps);
        }
    }

    /** Throws what a user's operation threw, once the call has ended. */
    void throwIfFailed() {
        RuntimeException thrown = failure;
        if (thrown != null) {
            failure = null;
            throw thrown;
        }
    }

    /** Each rank that wants the result reduces all of it: one hand-over, and for two ranks no more bytes moved. */
    private void whole(Reduction reduction, long bytes, boolean gives, boolean keeps) {
        int chunk = chunks.ofItems(bytes, 1, reduction.itemBytes());
        int posted = 0;
        int index = 0;
        for (long at = 0; at < bytes; at += chunk, index++) {
            if (index > 0) {
                sharedSegment.doneWith(index - 1);
            }
            for (; gives && posted < index + chunks.ahead() && (long) posted * chunk < bytes; posted++) {
                int length = (int) Math.min(chunk, bytes - (long) posted * chunk);
                int payload = sharedSegment.claim(posted, inputs.room(length));
                inputs.give((long) posted * chunk, payload, length);
                sharedSegment.post(posted, payload, bytes);
            }
            if (keeps) {
                awaitPayloads(index, bytes);
                fold(reduction, 0, at, result.of(output, at), Math.min(chunk, bytes - at));
            }
        }
    }

    /**
     * Each rank reduces one piece of every segment. Record i holds the writer's operands for the others' pieces of
     * segment i, and in the place of its own piece, its result for segment i - 1. So a segment costs one hand-over.
     */
    private void divided(Reduction reduction, long bytes, boolean keeps) {
        long item = reduction.itemBytes();
        int piece = chunks.ofItems((bytes / item + ranks - 1) / ranks * item, ranks, item);
        long segment = (long) piece * ranks;
        int segments = (int) ((bytes + segment - 1) / segment);
        for (int index = 0; index <= segments + (keeps ? 1 : 0); index++) {
            int payload = index <= segments ? sharedSegment.claim(index, (int) segment) : 0;
            for (int other = 0; index < segments && other < ranks; other++) {
                long at = index * segment + (long) other * piece;
                if (other != rank && at < bytes) {
                    inputs.give(at, payload + other * piece, (int) Math.min(piece, bytes - at));
                }
            }
            if (index > 0) {
                awaitPayloads(index - 1, bytes);
            }
            if (index <= segments) {
                long at = (index - 1) * segment + (long) rank * piece;
                int length = index == 0 ? 0 : (int) Math.min(piece, bytes - at);
                fold(reduction, rank * piece, at, result.of(memory, payload + rank * piece), length);
                sharedSegment.post(index, payload, bytes);
                if (keeps) {
                    keep(at, payload + rank * piece, length);
                }
            }
            for (int other = 0; keeps && index > 1 && other < ranks; other++) {
                long at = (index - 2) * segment + (long) other * piece;
                if (other != rank) {
                    keep(at, payloads[other] + other * piece, (int) Math.min(piece, bytes - at));
                }
            }
            if (index > 0) {
                sharedSegment.doneWith(index - 1);
            }
        }
    }

    private void keep(long at, int from, int length) {
        if (length > 0) {
            output.seek(at);
            output.write(memory, from, length);
        }
    }

    private void awaitPayloads(int index, long bytes) {
        for (int other = 0; other < ranks; other++) {
            if (other != rank) {
                payloads[other] = sharedSegment.awaitPayload(other, index, bytes);
                if (index == 0) {
                    inputs.locate(other, bytes);
                }
            }
        }
        sharedSegment.allHavePosted();
    }

    /** Reduces this rank's input at {@code at} with what lies {@code within} the others' payloads. */
    private void fold(Reduction reduction, int within, long at, Operand out, long length) {
        if (length <= 0) {
            return;
        }
        for (int i = 0, other = first; i < ranks; i++, other = other + 1 == ranks ? 0 : other + 1) {
            if (other == rank) {
                operands[i].of(inputs.own(), at);
            } else {
                operands[i].of(inputs.region(other), inputs.offset(other, at, payloads[other] + within));
            }
        }
        try {
            reducer.fold(reduction, operands, ranks, paired, out, length);
        } catch (RuntimeException e) {
            // The others still need this rank's records.
            failure = failure == null ? e : failure;
        }
    }
}
