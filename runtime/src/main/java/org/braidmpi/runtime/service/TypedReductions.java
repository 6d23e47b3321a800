package org.braidmpi.runtime.service;

import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.values.ElementOp;
import org.braidmpi.runtime.values.Memory;
import org.braidmpi.runtime.values.Operands;
import org.braidmpi.runtime.values.Sequences;
import org.braidmpi.runtime.values.Workbench;
import org.jspecify.annotations.Nullable;

/** The typed API's reductions on one communicator, on the terms of {@link TypedCollectives}. */
public final class TypedReductions {
    private final Api<? extends RuntimeException> api;
    private final CollectiveService<? extends RuntimeException> plain;
    private final TypedCollectives moves;
    private final Communicator comm;

    public TypedReductions(Api<? extends RuntimeException> api, Communicator comm, TypedCollectives moves) {
        this.api = api;
        this.comm = comm;
        this.moves = moves;
        plain = new CollectiveService<>(api);
    }

    private boolean getsResult(CollectiveKind kind, int root) {
        return kind == CollectiveKind.REDUCE ? comm.isRoot(root) : kind != CollectiveKind.EX_SCAN || comm.ownRank() > 0;
    }

    /** Combines element by element. Only a reduceScatter has counts. The outcome is null at a rank that gets none. */
    public Outcome elements(
            String call,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            @Nullable Object value,
            ElementOp op,
            long @Nullable [] counts,
            int root) {
        try {
            boolean gets = getsResult(kind, root);
            long[] given = kind == CollectiveKind.REDUCE_SCATTER
                    ? Sequences.requireCover("counts", counts, comm.local().size(), Operands.itemsIn(value))
                    : null;
            Operands data = Operands.of(
                    value, op, given != null ? given[comm.ownRank()] : kind == CollectiveKind.REDUCE && !gets ? 0 : -1);
            int[] shares = given == null ? null : new Workbench().shares(given, data.itemSize());
            Reduction reduction = data.reduction();
            plain.reduce(
                    call,
                    comm,
                    request,
                    kind,
                    data.sent(),
                    data.sentOffset(),
                    data.received(),
                    0,
                    data.count(),
                    shares,
                    reduction.type(),
                    reduction,
                    root);
            return gets ? data.result()::get : Outcome.NOTHING;
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        }
    }

    /** As {@link #elements}, into memory that may be the values themselves. */
    public Outcome into(
            String call,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            @Nullable Object values,
            @Nullable Object memory,
            ElementOp op,
            long @Nullable [] counts,
            int root) {
        int element = Storage.kindOf(values);
        if (values != null
                && memory != null
                && Storage.isArray(element)
                && values.getClass() == memory.getClass()
                && kind == CollectiveKind.ALL_REDUCE) {
            // The short way for two plain arrays, which need no description.
            int count = Memory.lengthOf(element, values);
            Reduction known = op.ifKnownFor(element);
            if (known != null && count <= Memory.lengthOf(element, memory)) {
                plain.reduce(call, comm, request, kind, values, 0, memory, 0, count, null, known.type(), known, root);
                return Outcome.NOTHING;
            }
        }
        return intoOther(call, request, kind, values, memory, op, counts, root);
    }

    @SuppressWarnings("ReferenceEquality")
    private Outcome intoOther(
            String call,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            @Nullable Object values,
            @Nullable Object memory,
            ElementOp op,
            long @Nullable [] counts,
            int root) {
        Workbench bench = Workbench.take(request);
        boolean othersGoOn = false;
        try {
            Memory out = bench.sent;
            Memory in = bench.received;
            if (!out.bindOrSequence("values", values)) {
                return copied(elements(call, request, kind, values, op, counts, root), memory);
            }
            Reduction reduction = op.on(out.kind());
            int[] shares = kind == CollectiveKind.REDUCE_SCATTER
                    ? bench.shares(
                            Sequences.requireCover(
                                    "counts", counts, comm.local().size(), out.items()),
                            out.itemSize())
                    : null;
            boolean fills = kind != CollectiveKind.REDUCE || comm.isRoot(root);
            othersGoOn = fills && kind == CollectiveKind.REDUCE;
            if (fills && !in.bindWritable("memory", memory)) {
                throw new MpiError(
                        ErrorClass.TYPE,
                        "values is " + Sequences.describe(values) + ", but memory is " + Sequences.describe(memory));
            } else if (fills) {
                in.requireRoom("memory", out, shares == null ? out.count() : shares[comm.ownRank()]);
            }
            othersGoOn = false;
            if (shares != null && values != memory && in.buffer() == out.buffer() && in.offset() == out.offset()) {
                // The call would be taken as one in place, which writes to all of the values.
                throw new MpiError(
                        ErrorClass.BUFFER, "memory is a part of values; give them as a whole, or other memory");
            }
            Memory sent = fills && values == memory ? in : out;
            plain.reduce(
                    call,
                    comm,
                    request,
                    kind,
                    sent.buffer(),
                    sent.offset(),
                    fills ? in.buffer() : null,
                    in.offset(),
                    out.count(),
                    shares,
                    out.type(),
                    reduction,
                    root);
            return Outcome.NOTHING;
        } catch (MpiError e) {
            if (othersGoOn) {
                moves.skip(call, request, kind, root);
            }
            throw api.raise(comm, call, e);
        } finally {
            bench.give();
        }
    }

    private static Outcome copied(Outcome result, @Nullable Object memory) {
        return () -> {
            Object arrived = result.get();
            if (arrived != null) {
                Sequences.copy("the ranks", arrived, "memory", memory);
            }
            return null;
        };
    }

    /**
     * Combines whole values, from the lowest rank up. They may be of any class and length, so they are gathered first.
     * Only a blocking allReduce can leave that to one rank, since the program's code runs between its two steps.
     */
    @SuppressWarnings("unchecked")
    public Outcome wholes(
            String call,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            @Nullable Object value,
            BinaryOperator<@Nullable Object> op,
            int root) {
        boolean inTwoSteps = kind == CollectiveKind.ALL_REDUCE && request == null;
        CollectiveKind gather =
                kind == CollectiveKind.REDUCE || inTwoSteps ? CollectiveKind.GATHER : CollectiveKind.ALL_GATHER;
        Outcome gathered = moves.values(call, request, gather, value, root);
        Outcome combined = () -> {
            List<@Nullable Object> all = (List<@Nullable Object>) Objects.requireNonNull(gathered.get());
            int end = kind == CollectiveKind.SCAN
                    ? comm.ownRank() + 1
                    : kind == CollectiveKind.EX_SCAN ? comm.ownRank() : all.size();
            Object result = end == 0 ? null : all.get(0);
            for (int rank = 1; rank < end; rank++) {
                result = op.apply(result, all.get(rank));
            }
            return result;
        };
        return inTwoSteps ? () -> moves.broadcastResult(call, combined, root) : combined;
    }
}
