package org.braidmpi.runtime.service;

import java.util.function.UnaryOperator;
import org.braidmpi.base.CollectiveKind;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.collectives.Collective;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.CollectiveCalls;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.comm.Requests;
import org.jspecify.annotations.Nullable;

/**
 * Collective calls, on the terms of {@link CollectiveCalls} and {@link ReductionCalls}. The request says which form a
 * call has: it is null for a blocking call, and otherwise a new one, which the call fills.
 */
public final class CollectiveService<E extends Exception> {
    private final Api<E> api;

    public CollectiveService(Api<E> api) {
        this.api = api;
    }

    public void barrier(String call, Communicator comm, @Nullable RequestHandle request) throws E {
        Rank rank = api.enter(comm, call);
        try {
            Requests.attach(request, comm, rank.collectives().barrier(Requests.form(request), comm));
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    public void bcast(
            String call,
            Communicator comm,
            @Nullable RequestHandle request,
            @Nullable Object buffer,
            long offset,
            long count,
            @Nullable Type type,
            int root)
            throws E {
        Rank rank = api.enter(comm, call);
        try {
            CallForm form = Requests.form(request);
            Requests.attach(request, comm, rank.collectives().bcast(form, comm, buffer, offset, count, type, root));
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /**
     * A gather, a scatter or an all-to-all, also among neighbours. A buffer whose blocks may differ in that kind of
     * call takes its counts and displacements from the arrays, and any other takes the single count.
     */
    public void move(
            String call,
            Communicator comm,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            @Nullable Object out,
            long outOffset,
            long outCount,
            int @Nullable [] outCounts,
            int @Nullable [] outDisplacements,
            @Nullable Type outType,
            @Nullable Object in,
            long inOffset,
            long inCount,
            int @Nullable [] inCounts,
            int @Nullable [] inDisplacements,
            @Nullable Type inType,
            int root)
            throws E {
        Rank rank = api.enter(comm, call);
        try {
            CollectiveCalls calls = rank.collectives();
            if (kind.isVector() && (kind.scatters() || kind.isAllToAll())) {
                calls.sending(out, outOffset, outCounts, outDisplacements, outType);
            } else {
                calls.sending(out, outOffset, outCount, outType);
            }
            if (kind.isVector() && !kind.scatters()) {
                calls.receiving(in, inOffset, inCounts, inDisplacements, inType);
            } else {
                calls.receiving(in, inOffset, inCount, inType);
            }
            Requests.attach(request, comm, calls.run(kind, Requests.form(request), comm, root));
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** An all-to-all with a type for each block. {@code buffers} names both buffers, inside the rank's lock. */
    public void moveTyped(
            String call,
            Communicator comm,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            UnaryOperator<CollectiveCalls> buffers)
            throws E {
        api.run(
                comm,
                call,
                () -> Requests.attach(
                        request,
                        comm,
                        buffers.apply(comm.rank().collectives()).run(kind, Requests.form(request), comm, 0)));
    }

    @SuppressWarnings("ReferenceEquality")
    public void reduce(
            String call,
            Communicator comm,
            @Nullable RequestHandle request,
            CollectiveKind kind,
            @Nullable Object out,
            long outOffset,
            @Nullable Object in,
            long inOffset,
            long count,
            int @Nullable [] shares,
            Type type,
            Reduction reduction,
            int root)
            throws E {
        Rank rank = api.enter(comm, call);
        try {
            if (count == 1
                    && kind == CollectiveKind.ALL_REDUCE
                    && request == null
                    && type == reduction.type()
                    && rank.reductions().tryAllReduceOne(comm, out, outOffset, in, inOffset, reduction)) {
                return;
            }
            CallForm form = Requests.form(request);
            Collective reduce = rank.reductions()
                    .run(kind, form, comm, out, outOffset, in, inOffset, count, shares, type, reduction, root);
            Requests.attach(request, comm, reduce);
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }
}
