package org.braidmpi.runtime.comm;

import java.nio.Buffer;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.Collective;
import org.braidmpi.collectives.Collectives;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.Neighbors;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * The collectives that move data, with their argument checks; see also {@link ReductionCalls}. Call them inside the
 * rank's lock. An offset is in bytes from element 0 of its buffer, and what MPI ignores at a rank may be null.
 *
 * <p>A call with two buffers takes three steps, which allocate nothing: {@code sending(...).receiving(...).run(...)}.
 * Each call serves all three {@linkplain CallForm forms}. Ignore what a blocking one returns, and give the result of
 * any other to {@link Requests#attach(RequestHandle, ErrorScope, Collective)}.
 */
public final class CollectiveCalls {
    /** As the root on an intercommunicator: this rank is it. */
    public static final int ROOT = -4;

    /**
     * As the send buffer, or a scatter's receive buffer: this rank's own data lies in the other buffer. Away from the
     * root of a gather, a scatter or a reduce, the other buffer's arguments then stand for this one's.
     */
    public static final Object IN_PLACE = new Object();

    private final Collectives engine;
    private final CollectiveBuffer send = new CollectiveBuffer(true);
    private final CollectiveBuffer receive = new CollectiveBuffer(false);

    CollectiveCalls(Collectives engine) {
        this.engine = engine;
    }

    public Collective barrier(CallForm form, Communicator comm) {
        return engine.run(engine.prepare(comm.collectiveScope(), CollectiveKind.BARRIER), form);
    }

    public Collective bcast(
            CallForm form,
            Communicator comm,
            @Nullable Object buffer,
            long offset,
            long count,
            @Nullable Type type,
            int root) {
        return engine.run(prepareBcast(form, comm, buffer, offset, count, type, root), form);
    }

    /** As {@link #prepare}. */
    public Collective prepareBcast(
            CallForm form,
            Communicator comm,
            @Nullable Object buffer,
            long offset,
            long count,
            @Nullable Type type,
            int root) {
        Collective bcast = engine.prepare(comm.collectiveScope(), CollectiveKind.BCAST);
        Call call = bcast.call();
        if (CollectiveChecks.root(call, comm, root)) {
            Type known = CollectiveChecks.require("type", type);
            BufferCheck.readable("buf", buffer, offset, count, known);
            if (!call.isRoot() && count > 0 && buffer instanceof Buffer nio && nio.isReadOnly()) {
                engine.skip(bcast, form);
                BufferCheck.writable("buf", buffer, offset, count, known);
            }
            call.receive().setRegular(buffer, offset, count, known, 1);
        }
        return bcast;
    }

    /** Keeps this rank in step with the others, which complete a call whose arguments it has refused. */
    public void skip(CollectiveKind kind, CallForm form, Communicator comm, int root) {
        Collective refused = engine.prepare(comm.collectiveScope(), kind);
        CollectiveChecks.root(refused.call(), comm, root);
        engine.skip(refused, form);
    }

    public CollectiveCalls sending(@Nullable Object buffer, long offset, long count, @Nullable Type type) {
        send.set(buffer, offset, count, type);
        return this;
    }

    public CollectiveCalls sending(
            @Nullable Object buffer,
            long offset,
            int @Nullable [] counts,
            int @Nullable [] displacements,
            @Nullable Type type) {
        send.set(buffer, offset, 0, type);
        send.setBlocks(counts, displacements, null);
        return this;
    }

    /** For a w form, whose displacements count bytes. */
    public CollectiveCalls sending(
            @Nullable Object buffer,
            int @Nullable [] counts,
            int @Nullable [] displacements,
            @Nullable Type @Nullable [] types) {
        send.set(buffer, 0, 0, null);
        send.setBlocks(counts, displacements, types);
        return this;
    }

    public CollectiveCalls receiving(@Nullable Object buffer, long offset, long count, @Nullable Type type) {
        receive.set(buffer, offset, count, type);
        return this;
    }

    public CollectiveCalls receiving(
            @Nullable Object buffer,
            long offset,
            int @Nullable [] counts,
            int @Nullable [] displacements,
            @Nullable Type type) {
        receive.set(buffer, offset, 0, type);
        receive.setBlocks(counts, displacements, null);
        return this;
    }

    /** For a w form, whose displacements count bytes. */
    public CollectiveCalls receiving(
            @Nullable Object buffer,
            int @Nullable [] counts,
            int @Nullable [] displacements,
            @Nullable Type @Nullable [] types) {
        receive.set(buffer, 0, 0, null);
        receive.setBlocks(counts, displacements, types);
        return this;
    }

    /** For a v form whose blocks follow each other, and have {@code unit} items for each in {@code counts}. */
    public CollectiveCalls sending(@Nullable Object buffer, long offset, long[] counts, long unit, Type type) {
        send.set(buffer, offset, unit, type);
        send.setConsecutive(counts);
        return this;
    }

    /** As the {@code sending} with the same parameters. */
    public CollectiveCalls receiving(@Nullable Object buffer, long offset, long[] counts, long unit, Type type) {
        receive.set(buffer, offset, unit, type);
        receive.setConsecutive(counts);
        return this;
    }

    /** Runs a gather, a scatter or an all-to-all of any sort. {@code root} counts only for a kind that has one. */
    public Collective run(CollectiveKind kind, CallForm form, Communicator comm, int root) {
        return engine.run(prepare(kind, form, comm, root), form);
    }

    /** As {@link #run}, but leaves it to the caller to hand the call to the {@link Collectives}. */
    public Collective prepare(CollectiveKind kind, CallForm form, Communicator comm, int root) {
        Collective collective = engine.prepare(comm.collectiveScope(), kind);
        Call call = collective.call();
        int others = comm.remote().size();
        try {
            if (kind.isAmongNeighbors()) {
                amongNeighbors(call, comm);
            } else if (kind.isAllToAll()) {
                allToAll(call, others);
            } else if (!kind.hasRoot() || CollectiveChecks.root(call, comm, root)) {
                if (kind.scatters()) {
                    scatter(call, others);
                } else {
                    gather(collective, form, others);
                }
            }
        } finally {
            send.release();
            receive.release();
        }
        return collective;
    }

    private void gather(Collective gather, CallForm form, int others) {
        Call call = gather.call();
        if (call.kind() == CollectiveKind.GATHER && send.isInPlace() && !call.isRoot()) {
            send.takeOver(receive);
        }
        if (hasOwnBlock(call, send)) {
            send.fill(call, 1);
        }
        if (call.isRoot() || !call.kind().hasRoot()) {
            try {
                receive.fill(call, others);
            } catch (MpiError e) {
                if (call.isRoot()) {
                    // The other ranks complete a gather without their root.
                    engine.skip(gather, form);
                }
                throw e;
            }
            if (!call.inPlace() && !call.teams().isInter()) {
                CollectiveChecks.ownBlock(call, 0, call.team().rank());
            }
        }
    }

    private void scatter(Call call, int others) {
        if (call.isRoot()) {
            send.fill(call, others);
        } else if (call.kind() == CollectiveKind.SCATTER && receive.isInPlace()) {
            receive.takeOver(send);
        }
        if (hasOwnBlock(call, receive)) {
            receive.fill(call, 1);
            if (call.isRoot()) {
                CollectiveChecks.ownBlock(call, call.root(), 0);
            }
        }
    }

    private void allToAll(Call call, int others) {
        if (!send.isInPlace()) {
            send.fill(call, others);
        }
        receive.fill(call, others);
        if (send.isInPlace()) {
            CollectiveChecks.inPlace(call);
        } else if (!call.teams().isInter()) {
            CollectiveChecks.ownBlock(call, call.team().rank(), call.team().rank());
        }
    }

    private void amongNeighbors(Call call, Communicator comm) {
        Topology topology = comm.topology();
        if (topology == null) {
            throw new MpiError(ErrorClass.TOPOLOGY, comm + " has no topology, so its ranks have no neighbours");
        }
        Neighbors neighbors = topology.neighbors();
        int outgoing = neighbors.destinations().length;
        call.setNeighbors(neighbors);
        send.fill(call, call.kind().isAllToAll() ? outgoing : Math.min(1, outgoing));
        receive.fill(call, neighbors.sources().length);
    }

    /** Whether the buffer for this rank's own block is used. */
    private static boolean hasOwnBlock(Call call, CollectiveBuffer buffer) {
        if (call.isRoot() && call.teams().isInter()) {
            return false;
        }
        if (!buffer.isInPlace()) {
            return true;
        }
        if (call.kind().hasRoot() && !call.isRoot()) {
            throw new MpiError(
                    ErrorClass.ARG,
                    "root is " + call.root() + ", and only the root may call the in-place form of "
                            + call.kind().methodName());
        }
        CollectiveChecks.inPlace(call);
        return false;
    }
}
