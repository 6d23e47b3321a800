package org.braidmpi;

import java.util.function.Function;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.instance.Instance;
import org.braidmpi.runtime.service.Outcome;
import org.braidmpi.runtime.service.TypedCollectives;
import org.braidmpi.runtime.service.TypedMessages;
import org.braidmpi.runtime.service.TypedReductions;
import org.braidmpi.runtime.survival.Survival;
import org.braidmpi.runtime.values.ElementOp;
import org.braidmpi.runtime.values.Packer;
import org.braidmpi.runtime.values.Sequences;
import org.jspecify.annotations.Nullable;

/** The service layer for one communicator, which its blocking and its nonblocking calls share. */
final class Services {
    private final Communicator comm;
    private final Packer packer;
    private final TypedMessages messages;
    private final TypedCollectives collectives;
    private final TypedReductions reductions;
    private boolean closed;

    Services(Communicator comm, Packer packer) {
        this.comm = comm;
        this.packer = packer;
        messages = new TypedMessages(Calls.API, comm, packer);
        collectives = new TypedCollectives(Calls.API, comm, packer);
        reductions = new TypedReductions(Calls.API, comm, collectives);
    }

    Communicator comm() {
        return comm;
    }

    Packer packer() {
        return packer;
    }

    /** The communicator, for a call that needs it open. */
    Communicator open(String call) {
        if (closed) {
            throw Calls.API.raise(comm, call, new MpiError(ErrorClass.COMM, "the communicator has been closed"));
        }
        return comm;
    }

    void close() {
        if (!closed && !comm.isWorld()) {
            closed = true;
            if (comm.rank().isOpen()) {
                Calls.API.run(comm, "close", comm::free);
            }
        }
    }

    TypedMessages messages(String call) {
        open(call);
        return messages;
    }

    TypedCollectives collectives(String call) {
        open(call);
        return collectives;
    }

    /** Runs a call that is not hot inside the rank's lock. */
    <T extends @Nullable Object> T call(String call, Function<Communicator, T> body) {
        return Calls.API.<T>call(open(call), call, () -> body.apply(comm));
    }

    Survival survival() {
        return Instance.of(comm.rank()).survival();
    }

    @SuppressWarnings("unchecked")
    Outcome reduce(
            String call,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            @Nullable Object value,
            Op<?> op,
            long @Nullable [] counts,
            int root) {
        open(call);
        if (op instanceof Elementwise || kind == CollectiveKind.REDUCE_SCATTER) {
            ElementOp each = elementwise(call, op);
            if (value instanceof Slice) {
                throw Calls.API.raise(comm, call, Sequences.sliceRefused());
            }
            return reductions.elements(call, request, kind, value, each, counts, root);
        }
        return reductions.wholes(
                call, request, kind, value, ((Op<Object>) Calls.given(comm, call, "op", op))::combine, root);
    }

    Outcome reduceInto(
            String call,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            Object values,
            @Nullable Object memory,
            Op<?> op,
            long @Nullable [] counts,
            int root) {
        open(call);
        return reductions.into(call, request, kind, values, memory, elementwise(call, op), counts, root);
    }

    private ElementOp elementwise(String call, Op<?> op) {
        if (Calls.given(comm, call, "op", op) instanceof Elementwise known) {
            return known.each();
        }
        throw Calls.API.raise(
                comm,
                call,
                new MpiError(
                        ErrorClass.OP,
                        "op is a lambda on whole values, but this call works on each element;"
                                + " use Op.each, Op.eachDouble or Op.eachLong"));
    }
}
