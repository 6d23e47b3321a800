package org.braidmpi.runtime.service;

import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.CollectiveCalls;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.values.Label;
import org.braidmpi.runtime.values.Load;
import org.braidmpi.runtime.values.Memory;
import org.braidmpi.runtime.values.MemoryBlocks;
import org.braidmpi.runtime.values.Packer;
import org.braidmpi.runtime.values.Sequences;
import org.braidmpi.runtime.values.ValueExchange;
import org.braidmpi.runtime.values.Workbench;
import org.jspecify.annotations.Nullable;

/**
 * The typed API's collectives that move data, on one communicator. The request is null for a blocking call, and
 * otherwise a new one, which the call fills. A kind is a broadcast, or the plain form of a gather, a scatter or an
 * all-to-all.
 */
public final class TypedCollectives {
    private final Api<? extends RuntimeException> api;
    private final CollectiveService<? extends RuntimeException> plain;
    private final Communicator comm;
    private final Packer packer;

    public TypedCollectives(Api<? extends RuntimeException> api, Communicator comm, Packer packer) {
        this.api = api;
        this.comm = comm;
        this.packer = packer;
        plain = new CollectiveService<>(api);
    }

    public void barrier(String call, @Nullable RequestHandle request) {
        plain.barrier(call, comm, request);
    }

    /** Each rank gives one value, or the root of a broadcast. The outcome is that value, or a list of them. */
    public Outcome values(
            String call, @Nullable RequestHandle request, CollectiveKind kind, @Nullable Object value, int root) {
        try {
            Sequences.refuseSlice(value);
            boolean isRoot = kind.hasRoot() && comm.isRoot(root);
            boolean broadcast = kind == CollectiveKind.BCAST;
            Load load =
                    broadcast && !isRoot ? Load.NOTHING : Load.of(packer, "value", Collections.singletonList(value));
            ValueExchange exchange = exchange(call, request, kind, root, load, false);
            return () -> {
                List<@Nullable Object> values = exchange.values();
                return !broadcast ? values : isRoot ? value : values.get(0);
            };
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        }
    }

    /** Broadcasts what the root works out. If that fails, the call fails at every rank. */
    @Nullable
    Object broadcastResult(String call, Outcome work, int root) {
        if (!comm.isRoot(root)) {
            Object result = values(call, null, CollectiveKind.BCAST, null, root).get();
            if (result instanceof Failure failure) {
                throw new MpiError(ErrorClass.OP, "rank " + root + " could not combine the values: " + failure.why());
            }
            return result;
        }
        Object result;
        Load load;
        try {
            result = work.get();
            load = Load.of(packer, "the result", Collections.singletonList(result));
        } catch (RuntimeException | Error e) {
            values(call, null, CollectiveKind.BCAST, new Failure(e.toString()), root);
            throw e;
        }
        exchange(call, null, CollectiveKind.BCAST, root, load, false).values();
        return result;
    }

    private record Failure(String why) implements Serializable {}

    /** A rank, or a scatter's root, gives a value for each rank. The outcome is the one from the root, or a list. */
    public Outcome valueForEach(
            String call, @Nullable RequestHandle request, CollectiveKind kind, @Nullable List<?> values, int root) {
        try {
            Load load = Load.NOTHING;
            if (!kind.hasRoot() || comm.isRoot(root)) {
                int wanted = ValueExchange.blocksSent(comm, kind);
                List<?> given = Arguments.given("values", values);
                if (given.size() != wanted) {
                    throw new MpiError(
                            ErrorClass.COUNT,
                            "values has " + given.size() + " entries, but needs one for each of " + wanted + " ranks");
                }
                given.forEach(Sequences::refuseSlice);
                load = Load.of(packer, "values", given);
            }
            ValueExchange exchange = exchange(call, request, kind, root, load, false);
            return () -> kind.scatters() ? exchange.values().get(0) : exchange.values();
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        }
    }

    /** A rank gives a sequence, which a scatter or an all-to-all cuts by the counts. The outcome is one sequence. */
    public Outcome joined(
            String call,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            @Nullable Object values,
            long @Nullable [] counts,
            int root) {
        try {
            Sequences.refuseSlice(values);
            if (kind.isAllToAll() || (kind.scatters() && comm.isRoot(root))) {
                Arguments.given("counts", counts);
            }
            return sequences(call, request, kind, values, counts, root)::joined;
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        }
    }

    private ValueExchange sequences(
            String call,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            @Nullable Object values,
            long @Nullable [] counts,
            int root) {
        boolean isRoot = kind.hasRoot() && comm.isRoot(root);
        Load load = Load.NOTHING;
        if (kind.isAllToAll() || (kind.scatters() && isRoot)) {
            load = Load.cut(packer, values, counts, ValueExchange.blocksSent(comm, kind));
        } else if (!kind.scatters() && (isRoot || kind != CollectiveKind.BCAST)) {
            load = Load.cut(packer, values, null, 1);
        }
        return exchange(call, request, kind, root, load, !kind.isAmongNeighbors());
    }

    private ValueExchange exchange(
            String call, @Nullable RequestHandle request, CollectiveKind kind, int root, Load load, boolean joins) {
        ValueExchange exchange = new ValueExchange(comm, packer, kind, root, load, joins);
        api.run(comm, call, () -> {
            if (request == null) {
                exchange.run();
            } else {
                Requests.attach(request, comm, exchange.start());
            }
        });
        return exchange;
    }

    public Outcome broadcastInto(String call, @Nullable RequestHandle request, @Nullable Object memory, int root) {
        int kind = Storage.kindOf(memory);
        if (memory != null && Storage.isArray(kind)) {
            plain.bcast(call, comm, request, memory, 0, Memory.lengthOf(kind, memory), Label.typeOf(kind), root);
            return Outcome.NOTHING;
        }
        Workbench bench = Workbench.take(request);
        try {
            Memory own = bench.received;
            if (!own.bindOrSequence("memory", memory)) {
                return objectsInto(call, request, CollectiveKind.BCAST, memory, null, memory, root);
            } else if (own.isReadOnly() && !comm.isRoot(root)) {
                skip(call, request, CollectiveKind.BCAST, root);
                own.bindWritable("memory", memory);
            }
            plain.bcast(call, comm, request, own.buffer(), own.offset(), own.count(), own.type(), root);
            return Outcome.NOTHING;
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } finally {
            bench.give();
        }
    }

    /** For a call that this rank alone refuses, and that the others complete without it. */
    void skip(String call, @Nullable RequestHandle request, CollectiveKind kind, int root) {
        api.run(comm, call, () -> comm.rank().collectives().skip(kind, Requests.form(request), comm, root));
    }

    /**
     * Fills the memory. With {@code uneven} the blocks have the lengths of the counts, which a rank needs for the
     * buffers of its own that hold several blocks. An all-to-all whose two buffers are one is in place.
     */
    @SuppressWarnings("ReferenceEquality")
    public Outcome into(
            String call,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            boolean uneven,
            @Nullable Object values,
            long @Nullable [] sendCounts,
            @Nullable Object memory,
            long @Nullable [] receiveCounts,
            int root) {
        int element = Storage.kindOf(values);
        if (!uneven
                && values != null
                && memory != null
                && Storage.isArray(element)
                && values.getClass() == memory.getClass()
                && values != memory
                && !kind.scatters()
                && !kind.isAmongNeighbors()) {
            // The short way for two plain arrays, which need no description.
            int ranks = comm.local().size();
            int count = Memory.lengthOf(element, values);
            long block = kind.isAllToAll() ? count / ranks : count;
            if ((block == count || block * ranks == count) && block * ranks <= Memory.lengthOf(element, memory)) {
                Type type = Label.typeOf(element);
                plain.move(
                        call, comm, request, kind, values, 0, block, null, null, type, memory, 0, block, null, null,
                        type, root);
                return Outcome.NOTHING;
            }
        }
        return intoOther(call, request, kind, uneven, values, sendCounts, memory, receiveCounts, root);
    }

    private Outcome intoOther(
            String call,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            boolean uneven,
            @Nullable Object values,
            long @Nullable [] sendCounts,
            @Nullable Object memory,
            long @Nullable [] receiveCounts,
            int root) {
        Workbench bench = Workbench.take(request);
        CollectiveKind exact = uneven ? ValueExchange.withCounts(kind) : kind;
        boolean othersGoOn = false;
        try {
            boolean isRoot = kind.hasRoot() && comm.isRoot(root);
            boolean sends = isRoot || !kind.scatters();
            boolean receives = isRoot || kind != CollectiveKind.GATHER;
            boolean sendsNumbers = sends && bench.sent.bindOrSequence("values", values);
            othersGoOn = kind == CollectiveKind.GATHER && isRoot && sendsNumbers;
            // A root that gathers objects looks at its memory once they have come.
            boolean checks = receives && (sendsNumbers || kind != CollectiveKind.GATHER);
            boolean receivesNumbers = checks && bench.received.bindWritable("memory", memory);
            if (sends && checks && sendsNumbers != receivesNumbers) {
                throw new MpiError(
                        ErrorClass.TYPE,
                        "values is " + Sequences.describe(values) + ", but memory is " + Sequences.describe(memory));
            } else if (!sendsNumbers && !receivesNumbers) {
                return objectsInto(call, request, kind, values, sendCounts, memory, root);
            }
            @SuppressWarnings("ReferenceEquality")
            boolean inPlace = kind == CollectiveKind.ALL_TO_ALL && values == memory && !uneven;
            Rank rank = api.enter(comm, call);
            try {
                CollectiveCalls calls = rank.collectives();
                Memory out = sends ? bench.sent : bench.received;
                Memory in = receives ? bench.received : bench.sent;
                if (uneven) {
                    MemoryBlocks.uneven(calls, comm, kind, isRoot, out, sendCounts, in, receiveCounts);
                } else {
                    MemoryBlocks.even(calls, comm, kind, isRoot, out, in, inPlace);
                }
                othersGoOn = false;
                Requests.attach(request, comm, calls.run(exact, Requests.form(request), comm, root));
            } catch (Error e) {
                rank.escaped = e;
                throw e;
            } finally {
                rank.leave();
            }
            return Outcome.NOTHING;
        } catch (MpiError e) {
            if (othersGoOn) {
                skip(call, request, exact, root);
            }
            throw api.raise(comm, call, e);
        } finally {
            bench.give();
        }
    }

    private Outcome objectsInto(
            String call,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            @Nullable Object values,
            long @Nullable [] counts,
            @Nullable Object memory,
            int root) {
        ValueExchange exchange = sequences(call, request, kind, values, counts, root);
        return () -> {
            if (kind.isAmongNeighbors()) {
                Sequences.copyBlocks(exchange.values(), "memory", memory);
                return null;
            }
            Object arrived = exchange.joined();
            if (arrived != null) {
                Sequences.copy(
                        kind.hasRoot() && kind != CollectiveKind.GATHER ? "the root" : "the ranks",
                        arrived,
                        "memory",
                        memory);
            }
            return null;
        };
    }
}
