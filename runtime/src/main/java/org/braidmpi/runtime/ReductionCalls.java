package org.braidmpi.runtime;

import static org.braidmpi.runtime.CollectiveArguments.Side.RECEIVE;
import static org.braidmpi.runtime.CollectiveArguments.Side.SEND;

import java.util.ArrayDeque;
import org.braidmpi.collectives.Collective;
import org.braidmpi.collectives.Collectives;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.memory.BufferCheck;
import org.braidmpi.core.memory.Cursor;
import org.braidmpi.core.memory.Overlap;
import org.braidmpi.core.memory.PackedCopy;
import org.braidmpi.core.reduce.Reducer;
import org.braidmpi.core.reduce.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * The collectives that reduce, on the terms of {@link CollectiveCalls}. The same buffer and offset on both sides mean
 * "in place" too. {@code type} may be a derived type that is made of the reduction's.
 */
public final class ReductionCalls {
    private final Collectives engine;
    private final ArrayDeque<Reducer> idleReducers = new ArrayDeque<>();

    ReductionCalls(Collectives engine) {
        this.engine = engine;
    }

    public Collective reduce(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int count,
            Type type,
            Reduction reduction,
            int root) {
        Collective reduce = prepare(comm, CollectiveKind.REDUCE, reduction);
        Call call = reduce.call();
        if (!CollectiveArguments.root(call, comm, root)) {
            return engine.run(reduce, form);
        }
        if (!call.isRoot()) {
            boolean here = sendBuffer == CollectiveCalls.IN_PLACE;
            SEND.regular(call, here ? receiveBuffer : sendBuffer, here ? receiveOffset : sendOffset, count, type, 1);
        } else if (call.teams().isInter()) {
            RECEIVE.regular(call, receiveBuffer, receiveOffset, count, type, 1);
        } else {
            boolean separate = input(call, sendBuffer, sendOffset, receiveBuffer, receiveOffset, count, type);
            try {
                RECEIVE.regular(call, receiveBuffer, receiveOffset, count, type, 1);
            } catch (MpiError e) {
                if (separate) {
                    engine.skip(reduce, form);
                }
                throw e;
            }
        }
        return engine.run(reduce, form);
    }

    /** A null send buffer means "in place" too. */
    public Collective allReduce(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int count,
            Type type,
            Reduction reduction) {
        Collective reduce = prepare(comm, CollectiveKind.ALL_REDUCE, reduction);
        Call call = reduce.call();
        Object input = sendBuffer == null && !call.teams().isInter() ? CollectiveCalls.IN_PLACE : sendBuffer;
        input(call, input, sendOffset, receiveBuffer, receiveOffset, count, type);
        RECEIVE.regular(call, receiveBuffer, receiveOffset, count, type, 1);
        return engine.run(reduce, form);
    }

    public Collective scan(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int count,
            Type type,
            Reduction reduction) {
        Collective scan = prepare(comm, CollectiveKind.SCAN, reduction);
        CollectiveArguments.withinOneGroup(scan.call(), ErrorClass.COMM, "");
        input(scan.call(), sendBuffer, sendOffset, receiveBuffer, receiveOffset, count, type);
        RECEIVE.regular(scan.call(), receiveBuffer, receiveOffset, count, type, 1);
        return engine.run(scan, form);
    }

    /** Rank 0 gets no result: its receive buffer is left alone, and may be null. */
    public Collective exScan(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int count,
            Type type,
            Reduction reduction) {
        Collective scan = prepare(comm, CollectiveKind.EX_SCAN, reduction);
        Call call = scan.call();
        CollectiveArguments.withinOneGroup(call, ErrorClass.COMM, "");
        boolean separate = input(call, sendBuffer, sendOffset, receiveBuffer, receiveOffset, count, type);
        if (separate && comm.ownRank() == 0 && receiveBuffer == null) {
            call.receive().setRegular(null, 0, count, type, 1);
        } else {
            RECEIVE.regular(call, receiveBuffer, receiveOffset, count, type, 1);
        }
        return engine.run(scan, form);
    }

    public Collective reduceScatter(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int @Nullable [] receiveCounts,
            Type type,
            Reduction reduction) {
        Collective reduce = prepare(comm, CollectiveKind.REDUCE_SCATTER, reduction);
        Call call = reduce.call();
        int size = comm.local().size();
        int[] counts = CollectiveArguments.counts("recvcounts", receiveCounts, size);
        long total = 0;
        call.shares().setIrregular(null, size);
        for (int i = 0; i < size; i++) {
            call.shares().setBlock(i, 0, counts[i], type);
            total += counts[i];
        }
        boolean separate = input(call, sendBuffer, sendOffset, receiveBuffer, receiveOffset, total, type);
        RECEIVE.regular(call, receiveBuffer, receiveOffset, separate ? counts[comm.ownRank()] : total, type, 1);
        return engine.run(reduce, form);
    }

    public Collective reduceScatterBlock(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int receiveCount,
            Type type,
            Reduction reduction) {
        Collective reduce = prepare(comm, CollectiveKind.REDUCE_SCATTER_BLOCK, reduction);
        Call call = reduce.call();
        int size = comm.local().size();
        long total = receiveCount < 0 ? receiveCount : (long) receiveCount * size;
        call.shares().setRegular(null, 0, receiveCount, type, size);
        boolean separate = input(call, sendBuffer, sendOffset, receiveBuffer, receiveOffset, total, type);
        RECEIVE.regular(call, receiveBuffer, receiveOffset, separate ? receiveCount : total, type, 1);
        return engine.run(reduce, form);
    }

    /** Sets {@code inOut} to {@code in op inOut}, on this rank alone. */
    public void reduceLocal(
            @Nullable Object in,
            long inOffset,
            @Nullable Object inOut,
            long inOutOffset,
            int count,
            Type type,
            Reduction reduction) {
        BufferCheck.readable("inBuf", in, inOffset, count, type);
        BufferCheck.writable("inOutBuf", inOut, inOutOffset, count, type);
        reduction.checkOrder("inBuf", in);
        reduction.checkOrder("inOutBuf", inOut);
        Cursor target = new Cursor().bind(inOut, inOutOffset, count, type);
        Cursor source = new Cursor().bind(in, inOffset, count, type);
        PackedCopy copy = engine.newCopy();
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

    private Collective prepare(Communicator comm, CollectiveKind kind, Reduction reduction) {
        Collective collective = engine.prepare(comm.collectiveScope(), kind);
        CollectiveArguments.reduction(collective.call(), reduction);
        return collective;
    }

    /** Returns whether the input has a buffer of its own. */
    private static boolean input(
            Call call,
            @Nullable Object sendBuffer,
            long sendOffset,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            long count,
            Type type) {
        if (sendBuffer == CollectiveCalls.IN_PLACE
                || (sendBuffer == receiveBuffer
                        && sendOffset == receiveOffset
                        && !call.teams().isInter())) {
            CollectiveArguments.inPlace(call);
            return false;
        }
        SEND.regular(call, sendBuffer, sendOffset, count, type, 1);
        return true;
    }
}
