package org.braidmpi.runtime.comm;

import java.util.ArrayDeque;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.Collective;
import org.braidmpi.collectives.Collectives;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.memory.BlockPool;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.pack.Overlap;
import org.braidmpi.datatype.pack.PackedCopy;
import org.braidmpi.datatype.reduce.Reducer;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * The collectives that reduce, on the terms of {@link CollectiveCalls}. The same buffer and offset on both sides mean
 * "in place" too. {@code type} may be a derived type that is made of the reduction's.
 */
public final class ReductionCalls {
    private final Collectives engine;
    private final ArrayDeque<Reducer> idleReducers = new ArrayDeque<>();

    private final BlockPool blocks;

    ReductionCalls(Collectives engine, BlockPool blocks) {
        this.engine = engine;
        this.blocks = blocks;
    }

    /**
     * In an allReduce a null send buffer means "in place" too. Rank 0 of an exScan gets no result, so its receive
     * buffer may be null.
     *
     * @param count of the whole; in a reduceScatterBlock, of each rank's share
     * @param shares each rank's count in a reduceScatter, and otherwise null
     */
    public Collective run(
            CollectiveKind kind,
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            long count,
            int @Nullable [] shares,
            Type type,
            Reduction reduction,
            int root) {
        Collective collective = engine.prepare(comm.collectiveScope(), kind);
        Call call = collective.call();
        CollectiveChecks.reduction(call, reduction);
        boolean inter = call.teams().isInter();
        boolean inPlace = sendBuffer == CollectiveCalls.IN_PLACE
                || (!inter
                        && (sendBuffer == null
                                ? kind == CollectiveKind.ALL_REDUCE
                                : sendBuffer == receiveBuffer && sendOffset == receiveOffset));
        long total = count;
        long own = count;
        if (kind == CollectiveKind.REDUCE) {
            if (!CollectiveChecks.root(call, comm, root)) {
                return engine.run(collective, form);
            } else if (!call.isRoot() || inter) {
                boolean second = inPlace || call.isRoot();
                fill(
                        call,
                        !call.isRoot(),
                        second ? receiveBuffer : sendBuffer,
                        second ? receiveOffset : sendOffset,
                        count,
                        type);
                return engine.run(collective, form);
            }
        } else if (kind == CollectiveKind.SCAN || kind == CollectiveKind.EX_SCAN) {
            CollectiveChecks.withinOneGroup(call, ErrorClass.COMM, "");
        } else if (kind != CollectiveKind.ALL_REDUCE) {
            total = divide(call, count, shares, type);
            own = inPlace ? total : shares == null ? count : shares[comm.ownRank()];
        }
        if (inPlace) {
            CollectiveChecks.inPlace(call);
        } else {
            fill(call, true, sendBuffer, sendOffset, total, type);
        }
        if (kind == CollectiveKind.EX_SCAN && !inPlace && comm.ownRank() == 0 && receiveBuffer == null) {
            call.receive().setRegular(null, 0, count, type, 1);
            return engine.run(collective, form);
        }
        try {
            fill(call, false, receiveBuffer, receiveOffset, own, type);
        } catch (MpiError e) {
            if (kind == CollectiveKind.REDUCE && !inPlace) {
                // The other ranks complete a reduce without their root.
                engine.skip(collective, form);
            }
            throw e;
        }
        return engine.run(collective, form);
    }

    /**
     * The short way for the commonest reduction, a blocking allReduce of one number in an array. It returns false, and
     * has done nothing, unless the arguments are right and the ranks share a segment.
     */
    public boolean tryAllReduceOne(
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            Reduction reduction) {
        boolean inPlace = sendBuffer == null || sendBuffer == CollectiveCalls.IN_PLACE;
        return engine.tryAllReduceOne(
                comm.collectiveScope(),
                inPlace ? receiveBuffer : sendBuffer,
                inPlace ? receiveOffset : sendOffset,
                receiveBuffer,
                receiveOffset,
                reduction);
    }

    private static void fill(Call call, boolean sends, @Nullable Object data, long offset, long count, Type type) {
        CollectiveBuffer.fillRegular(call, sends, data, offset, count, type, 1);
        if (count > 0) {
            call.reduction().checkOrder(sends ? "sendbuf" : "recvbuf", data);
        }
    }

    /** Notes the ranks' shares of a reduceScatter of either form, and returns their sum. */
    private static long divide(Call call, long count, int @Nullable [] shares, Type type) {
        int size = call.team().size();
        if (call.kind() == CollectiveKind.REDUCE_SCATTER_BLOCK) {
            call.shares().setRegular(null, 0, count, type, size);
            return count < 0 ? count : count * size;
        }
        int[] counts = CollectiveChecks.counts("recvcounts", shares, size);
        long total = 0;
        call.shares().setIrregular(null, size);
        for (int i = 0; i < size; i++) {
            call.shares().setBlock(i, 0, counts[i], type);
            total += counts[i];
        }
        return total;
    }

    /** Sets {@code inOut} to {@code in op inOut}, on this rank alone. */
    public void reduceLocal(
            @Nullable Object in,
            long inOffset,
            @Nullable Object inOut,
            long inOutOffset,
            long count,
            Type type,
            Reduction reduction) {
        BufferCheck.readable("inBuf", in, inOffset, count, type);
        BufferCheck.writable("inOutBuf", inOut, inOutOffset, count, type);
        reduction.checkOrder("inBuf", in);
        reduction.checkOrder("inOutBuf", inOut);
        Cursor target = new Cursor().bind(inOut, inOutOffset, count, type);
        Cursor source = new Cursor().bind(in, inOffset, count, type);
        PackedCopy copy = new PackedCopy(blocks);
        if (Overlap.isPossible(in, inOffset, count, type, inOut, inOutOffset, count, type)) {
            copy.reserve(source.length()).fill(0, source);
            copy.bind(source);
        }
        // A user's operation may call this, so each call in progress needs a reducer of its own.
        Reducer reducer = idleReducers.isEmpty() ? new Reducer() : idleReducers.pop();
        try {
            reducer.combine(reduction, source, target, target.length());
        } finally {
            copy.release();
            idleReducers.push(reducer);
        }
    }
}
