package org.braidmpi.runtime;

import static org.braidmpi.runtime.CollectiveArguments.Side.RECEIVE;
import static org.braidmpi.runtime.CollectiveArguments.Side.SEND;

import org.braidmpi.collectives.Collective;
import org.braidmpi.collectives.Collectives;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.collectives.call.Neighbors;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.jspecify.annotations.Nullable;

/** The collectives among the neighbours of a topology, on the terms of {@link CollectiveCalls}. */
public final class NeighborCalls {
    private final Collectives engine;

    NeighborCalls(Collectives engine) {
        this.engine = engine;
    }

    public Collective allGather(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            int sendCount,
            @Nullable Type sendType,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int receiveCount,
            @Nullable Type receiveType) {
        Collective gather = prepare(comm, CollectiveKind.NEIGHBOR_ALL_GATHER);
        Call call = gather.call();
        SEND.regular(call, sendBuffer, sendOffset, sendCount, sendType, Math.min(1, outgoing(call)));
        RECEIVE.regular(call, receiveBuffer, receiveOffset, receiveCount, receiveType, incoming(call));
        return engine.run(gather, form);
    }

    public Collective allGatherv(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            int sendCount,
            @Nullable Type sendType,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int @Nullable [] receiveCounts,
            int @Nullable [] receiveDisplacements,
            @Nullable Type receiveType) {
        Collective gather = prepare(comm, CollectiveKind.NEIGHBOR_ALL_GATHERV);
        Call call = gather.call();
        SEND.regular(call, sendBuffer, sendOffset, sendCount, sendType, Math.min(1, outgoing(call)));
        RECEIVE.irregular(
                call, receiveBuffer, receiveOffset, receiveCounts, receiveDisplacements, receiveType, incoming(call));
        return engine.run(gather, form);
    }

    public Collective allToAll(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            int sendCount,
            @Nullable Type sendType,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int receiveCount,
            @Nullable Type receiveType) {
        Collective exchange = prepare(comm, CollectiveKind.NEIGHBOR_ALL_TO_ALL);
        Call call = exchange.call();
        SEND.regular(call, sendBuffer, sendOffset, sendCount, sendType, outgoing(call));
        RECEIVE.regular(call, receiveBuffer, receiveOffset, receiveCount, receiveType, incoming(call));
        return engine.run(exchange, form);
    }

    public Collective allToAllv(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            int @Nullable [] sendCounts,
            int @Nullable [] sendDisplacements,
            @Nullable Type sendType,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int @Nullable [] receiveCounts,
            int @Nullable [] receiveDisplacements,
            @Nullable Type receiveType) {
        Collective exchange = prepare(comm, CollectiveKind.NEIGHBOR_ALL_TO_ALLV);
        Call call = exchange.call();
        SEND.irregular(call, sendBuffer, sendOffset, sendCounts, sendDisplacements, sendType, outgoing(call));
        RECEIVE.irregular(
                call, receiveBuffer, receiveOffset, receiveCounts, receiveDisplacements, receiveType, incoming(call));
        return engine.run(exchange, form);
    }

    /** The displacements are in bytes. */
    public Collective allToAllw(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            int @Nullable [] sendCounts,
            int @Nullable [] sendDisplacements,
            @Nullable Type @Nullable [] sendTypes,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int @Nullable [] receiveCounts,
            int @Nullable [] receiveDisplacements,
            @Nullable Type @Nullable [] receiveTypes) {
        Collective exchange = prepare(comm, CollectiveKind.NEIGHBOR_ALL_TO_ALLW);
        Call call = exchange.call();
        SEND.typed(call, sendBuffer, sendOffset, sendCounts, sendDisplacements, sendTypes, outgoing(call));
        RECEIVE.typed(
                call, receiveBuffer, receiveOffset, receiveCounts, receiveDisplacements, receiveTypes, incoming(call));
        return engine.run(exchange, form);
    }

    private Collective prepare(Communicator comm, CollectiveKind kind) {
        Neighbors neighbors = comm.neighbors();
        if (neighbors == null) {
            throw new MpiError(ErrorClass.TOPOLOGY, comm + " has no topology, so its ranks have no neighbours");
        }
        Collective collective = engine.prepare(comm.collectiveScope(), kind);
        collective.call().setNeighbors(neighbors);
        return collective;
    }

    private static int incoming(Call call) {
        return call.neighbors().sources().length;
    }

    private static int outgoing(Call call) {
        return call.neighbors().destinations().length;
    }
}
