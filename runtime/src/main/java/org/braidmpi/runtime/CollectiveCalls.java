package org.braidmpi.runtime;

import static org.braidmpi.runtime.CollectiveArguments.Side.RECEIVE;
import static org.braidmpi.runtime.CollectiveArguments.Side.SEND;

import java.nio.Buffer;
import org.braidmpi.bml.Operation;
import org.braidmpi.collectives.Collective;
import org.braidmpi.collectives.Collectives;
import org.braidmpi.collectives.call.Call;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.collectives.call.CollectiveKind;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.memory.BufferCheck;
import org.jspecify.annotations.Nullable;

/**
 * The collectives that move data, with their argument checks; see also {@link ReductionCalls} and {@link
 * NeighborCalls}. Call them inside the rank's gate. An offset is in bytes from element 0 of its buffer, and what MPI
 * ignores at a rank may be null.
 *
 * <p>Each method serves all three {@linkplain CallForm forms}. Ignore what a blocking call returns. A nonblocking call
 * returns its request's operation, and a persistent call what {@link #starter} takes.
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

    CollectiveCalls(Collectives engine) {
        this.engine = engine;
    }

    public static Starter starter(Collective persistent) {
        return new Starter() {
            @Override
            public Operation start() {
                return persistent.start();
            }

            @Override
            public void free() {
                persistent.release();
            }
        };
    }

    public Collective barrier(CallForm form, Communicator comm) {
        return engine.run(prepare(comm, CollectiveKind.BARRIER), form);
    }

    public Collective bcast(
            CallForm form,
            Communicator comm,
            @Nullable Object buffer,
            long offset,
            int count,
            @Nullable Type type,
            int root) {
        Collective bcast = prepare(comm, CollectiveKind.BCAST);
        Call call = bcast.call();
        if (CollectiveArguments.root(call, comm, root)) {
            Type known = CollectiveArguments.require("type", type);
            BufferCheck.readable("buf", buffer, offset, count, known);
            if (!call.isRoot() && count > 0 && buffer instanceof Buffer nio && nio.isReadOnly()) {
                engine.skip(bcast, form);
                BufferCheck.writable("buf", buffer, offset, count, known);
            }
            call.receive().setRegular(buffer, offset, count, known, 1);
        }
        return engine.run(bcast, form);
    }

    public Collective gather(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            int sendCount,
            @Nullable Type sendType,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int receiveCount,
            @Nullable Type receiveType,
            int root) {
        Collective gather = prepare(comm, CollectiveKind.GATHER);
        Call call = gather.call();
        if (CollectiveArguments.root(call, comm, root)) {
            if (sendBuffer == IN_PLACE && !call.isRoot()) {
                SEND.regular(call, receiveBuffer, receiveOffset, receiveCount, receiveType, 1);
            } else {
                contribute(call, sendBuffer, sendOffset, sendCount, sendType);
            }
        }
        if (call.isRoot()) {
            try {
                RECEIVE.regular(call, receiveBuffer, receiveOffset, receiveCount, receiveType, others(comm));
            } catch (MpiError e) {
                engine.skip(gather, form);
                throw e;
            }
            checkOwnContribution(call);
        }
        return engine.run(gather, form);
    }

    public Collective gatherv(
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
            @Nullable Type receiveType,
            int root) {
        Collective gather = prepare(comm, CollectiveKind.GATHERV);
        Call call = gather.call();
        if (CollectiveArguments.root(call, comm, root)) {
            contribute(call, sendBuffer, sendOffset, sendCount, sendType);
        }
        if (call.isRoot()) {
            try {
                RECEIVE.irregular(
                        call,
                        receiveBuffer,
                        receiveOffset,
                        receiveCounts,
                        receiveDisplacements,
                        receiveType,
                        others(comm));
            } catch (MpiError e) {
                engine.skip(gather, form);
                throw e;
            }
            checkOwnContribution(call);
        }
        return engine.run(gather, form);
    }

    public Collective scatter(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            int sendCount,
            @Nullable Type sendType,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int receiveCount,
            @Nullable Type receiveType,
            int root) {
        Collective scatter = prepare(comm, CollectiveKind.SCATTER);
        Call call = scatter.call();
        if (CollectiveArguments.root(call, comm, root)) {
            if (call.isRoot()) {
                SEND.regular(call, sendBuffer, sendOffset, sendCount, sendType, others(comm));
            }
            if (receiveBuffer == IN_PLACE && !call.isRoot()) {
                RECEIVE.regular(call, sendBuffer, sendOffset, sendCount, sendType, 1);
            } else {
                takeShare(call, receiveBuffer, receiveOffset, receiveCount, receiveType);
            }
        }
        return engine.run(scatter, form);
    }

    public Collective scatterv(
            CallForm form,
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            int @Nullable [] sendCounts,
            int @Nullable [] sendDisplacements,
            @Nullable Type sendType,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int receiveCount,
            @Nullable Type receiveType,
            int root) {
        Collective scatter = prepare(comm, CollectiveKind.SCATTERV);
        Call call = scatter.call();
        if (CollectiveArguments.root(call, comm, root)) {
            if (call.isRoot()) {
                SEND.irregular(call, sendBuffer, sendOffset, sendCounts, sendDisplacements, sendType, others(comm));
            }
            takeShare(call, receiveBuffer, receiveOffset, receiveCount, receiveType);
        }
        return engine.run(scatter, form);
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
        Collective gather = prepare(comm, CollectiveKind.ALL_GATHER);
        Call call = gather.call();
        contribute(call, sendBuffer, sendOffset, sendCount, sendType);
        RECEIVE.regular(call, receiveBuffer, receiveOffset, receiveCount, receiveType, others(comm));
        checkOwnContribution(call);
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
        Collective gather = prepare(comm, CollectiveKind.ALL_GATHERV);
        Call call = gather.call();
        contribute(call, sendBuffer, sendOffset, sendCount, sendType);
        RECEIVE.irregular(
                call, receiveBuffer, receiveOffset, receiveCounts, receiveDisplacements, receiveType, others(comm));
        checkOwnContribution(call);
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
        Collective exchange = prepare(comm, CollectiveKind.ALL_TO_ALL);
        Call call = exchange.call();
        if (sendBuffer != IN_PLACE) {
            SEND.regular(call, sendBuffer, sendOffset, sendCount, sendType, others(comm));
        }
        RECEIVE.regular(call, receiveBuffer, receiveOffset, receiveCount, receiveType, others(comm));
        return exchange(exchange, form, sendBuffer == IN_PLACE);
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
        Collective exchange = prepare(comm, CollectiveKind.ALL_TO_ALLV);
        Call call = exchange.call();
        if (sendBuffer != IN_PLACE) {
            SEND.irregular(call, sendBuffer, sendOffset, sendCounts, sendDisplacements, sendType, others(comm));
        }
        RECEIVE.irregular(
                call, receiveBuffer, receiveOffset, receiveCounts, receiveDisplacements, receiveType, others(comm));
        return exchange(exchange, form, sendBuffer == IN_PLACE);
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
        Collective exchange = prepare(comm, CollectiveKind.ALL_TO_ALLW);
        Call call = exchange.call();
        if (sendBuffer != IN_PLACE) {
            SEND.typed(call, sendBuffer, sendOffset, sendCounts, sendDisplacements, sendTypes, others(comm));
        }
        RECEIVE.typed(
                call, receiveBuffer, receiveOffset, receiveCounts, receiveDisplacements, receiveTypes, others(comm));
        return exchange(exchange, form, sendBuffer == IN_PLACE);
    }

    private Collective exchange(Collective exchange, CallForm form, boolean inPlace) {
        Call call = exchange.call();
        if (inPlace) {
            CollectiveArguments.inPlace(call);
        } else if (!call.teams().isInter()) {
            CollectiveArguments.ownBlock(call, call.team().rank(), call.team().rank());
        }
        return engine.run(exchange, form);
    }

    private Collective prepare(Communicator comm, CollectiveKind kind) {
        return engine.prepare(comm.collectiveScope(), kind);
    }

    private static int others(Communicator comm) {
        return comm.remote().size();
    }

    /** The send side of a gather of any sort. */
    private static void contribute(Call call, @Nullable Object buffer, long offset, int count, @Nullable Type type) {
        if (hasOwnBlock(call, buffer)) {
            SEND.regular(call, buffer, offset, count, type, 1);
        }
    }

    private static void checkOwnContribution(Call call) {
        if (!call.inPlace() && !call.teams().isInter()) {
            CollectiveArguments.ownBlock(call, 0, call.team().rank());
        }
    }

    /** The receive side of a scatter. */
    private static void takeShare(Call call, @Nullable Object buffer, long offset, int count, @Nullable Type type) {
        if (hasOwnBlock(call, buffer)) {
            RECEIVE.regular(call, buffer, offset, count, type, 1);
            if (call.isRoot()) {
                CollectiveArguments.ownBlock(call, call.root(), 0);
            }
        }
    }

    /** Whether the buffer for this rank's own block is used. */
    private static boolean hasOwnBlock(Call call, @Nullable Object buffer) {
        if (call.isRoot() && call.teams().isInter()) {
            return false;
        }
        if (buffer != IN_PLACE) {
            return true;
        }
        if (call.kind().hasRoot() && !call.isRoot()) {
            throw new MpiError(
                    ErrorClass.ARG,
                    "root is " + call.root() + ", and only the root may call the in-place form of "
                            + call.kind().methodName());
        }
        CollectiveArguments.inPlace(call);
        return false;
    }
}
