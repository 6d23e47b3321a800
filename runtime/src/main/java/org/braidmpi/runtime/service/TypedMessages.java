package org.braidmpi.runtime.service;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Overlap;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.pml.Landing;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.CompletedOperation;
import org.braidmpi.runtime.comm.PointToPoint;
import org.braidmpi.runtime.comm.PointToPoint.Buffering;
import org.braidmpi.runtime.comm.Probe;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.comm.SendMode;
import org.braidmpi.runtime.values.Arrival;
import org.braidmpi.runtime.values.Filling;
import org.braidmpi.runtime.values.Label;
import org.braidmpi.runtime.values.Memory;
import org.braidmpi.runtime.values.Packer;
import org.braidmpi.runtime.values.Parcel;
import org.braidmpi.runtime.values.Workbench;
import org.jspecify.annotations.Nullable;

/**
 * The typed API's point-to-point calls on one communicator. The request is null for a blocking call, and otherwise a
 * new one, which the call fills.
 */
public final class TypedMessages {
    private final Api<? extends RuntimeException> api;
    private final Communicator comm;
    private final Packer packer;

    public TypedMessages(Api<? extends RuntimeException> api, Communicator comm, Packer packer) {
        this.api = api;
        this.comm = comm;
        this.packer = packer;
    }

    public void send(String call, @Nullable RequestHandle request, @Nullable Object value, int dest, int tag) {
        int kind = Storage.kindOf(value);
        if (value != null && Storage.isArray(kind)) {
            sendNumbers(
                    call,
                    request,
                    value,
                    0,
                    Memory.lengthOf(kind, value),
                    Label.typeOf(kind),
                    dest,
                    tag,
                    Label.of(kind, 1));
        } else {
            sendOther(call, request, value, dest, tag);
        }
    }

    private void sendOther(String call, @Nullable RequestHandle request, @Nullable Object value, int dest, int tag) {
        Workbench bench = Workbench.take(request);
        try {
            Memory out = bench.sent;
            Parcel parcel = describe(out, value);
            sendNumbers(call, request, out.buffer(), out.offset(), out.count(), out.type(), dest, tag, out.sentLabel());
            if (parcel != null && request == null) {
                packer.reuse(parcel);
            }
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } finally {
            bench.give();
        }
    }

    /** Makes the memory stand for the whole message. Returns the parcel, if the value had to be packed. */
    private @Nullable Parcel describe(Memory out, @Nullable Object value) {
        Parcel parcel = out.bind("value", value) ? null : packer.pack("value", value);
        out.becomeMessage(parcel);
        return parcel;
    }

    private void sendNumbers(
            String call,
            @Nullable RequestHandle request,
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            int dest,
            int tag,
            int label) {
        Rank rank = api.enter(comm, call);
        try {
            PointToPoint messages = rank.pointToPoint();
            Buffering buffering = request == null ? Buffering.CALLER_WAITS : Buffering.NONE;
            Operation send = messages.startSend(
                    comm, SendMode.STANDARD, buffer, offset, count, type, dest, tag, label, buffering);
            if (request != null) {
                Requests.attach(request, comm, send);
            } else if (send != CompletedOperation.EMPTY) {
                messages.await(send).recycle();
            }
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Ask what it returns for the value, once the receive is done. */
    public Arrival receive(String call, @Nullable RequestHandle request, @Nullable Class<?> type, int source, int tag) {
        if (type == null) {
            throw api.raise(comm, call, new MpiError(ErrorClass.TYPE, "type is null"));
        }
        Arrival arrival = new Arrival(packer, type);
        transfer(call, request, null, 0, 0, null, arrival.elementType(), arrival, source, tag);
        return arrival;
    }

    /** Returns how many elements have come. */
    public long receiveInto(String call, @Nullable Object memory, int source, int tag, @Nullable Envelope envelope) {
        Workbench bench = Workbench.take(null);
        try {
            Filling filling = bench.filling.begin(packer, memory);
            transfer(call, null, null, 0, 0, bench.received, bench.received.type(), filling, source, tag);
            long count = filling.finish();
            if (envelope != null) {
                envelope.fill(filling.source(), filling.tag(), count);
            }
            return count;
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } finally {
            bench.give();
        }
    }

    /** What a receive tells of its message. An API's class for that extends it. */
    public abstract static class Envelope {
        protected abstract void fill(int source, int tag, long count);
    }

    /** Starts a receive. Finish what it returns once that is done. */
    public Filling startInto(String call, RequestHandle request, @Nullable Object memory, int source, int tag) {
        try {
            Filling filling = new Filling().begin(packer, memory);
            Memory in = filling.memory();
            transfer(call, request, null, 0, 0, in, in.type(), filling, source, tag);
            return filling;
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        }
    }

    public @Nullable Object sendReceive(String call, @Nullable Object value, int dest, int source, int tag) {
        Workbench bench = Workbench.take(null);
        try {
            Arrival arrival = new Arrival(packer, Arrival.typeLike(value));
            Parcel parcel = describe(bench.sent, value);
            transfer(call, null, bench.sent, dest, tag, null, arrival.elementType(), arrival, source, tag);
            if (parcel != null) {
                packer.reuse(parcel);
            }
            return arrival.value();
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } finally {
            bench.give();
        }
    }

    public long sendReceiveInto(
            String call, @Nullable Object value, int dest, @Nullable Object memory, int source, int tag) {
        Workbench bench = Workbench.take(null);
        try {
            Filling filling = bench.filling.begin(packer, memory);
            Parcel parcel = describe(bench.sent, value);
            transfer(call, null, bench.sent, dest, tag, bench.received, bench.received.type(), filling, source, tag);
            if (parcel != null) {
                packer.reuse(parcel);
            }
            return filling.finish();
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } finally {
            bench.give();
        }
    }

    /** Receives, and meanwhile sends {@code out} if there is one. Without {@code in}, the landing makes the room. */
    private void transfer(
            String call,
            @Nullable RequestHandle request,
            @Nullable Memory out,
            int dest,
            int sendTag,
            @Nullable Memory in,
            Type type,
            Landing landing,
            int source,
            int tag) {
        Object buffer = in == null ? null : in.buffer();
        long offset = in == null ? 0 : in.offset();
        long count = in == null ? 0 : in.count();
        Rank rank = api.enter(comm, call);
        try {
            PointToPoint messages = rank.pointToPoint();
            Operation send = out == null ? null : startBeside(out, dest, sendTag, buffer, offset, count, type, source);
            Operation receive = messages.startReceive(comm, buffer, offset, count, type, source, tag, false, landing);
            if (request != null) {
                Requests.attach(request, comm, receive);
            } else {
                (send == null ? messages.await(receive) : messages.awaitBoth(send, receive)).recycle();
            }
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    private Operation startBeside(
            Memory out, int dest, int tag, @Nullable Object in, long offset, long count, Type type, int source) {
        // Nothing may be sent if the receive is going to be refused.
        if (source != Communicator.PROC_NULL && source != Communicator.ANY_SOURCE) {
            comm.peer("source", source);
        }
        boolean overlap =
                Overlap.isPossible(out.buffer(), out.offset(), out.count(), out.type(), in, offset, count, type);
        return comm.rank()
                .pointToPoint()
                .startSend(
                        comm,
                        SendMode.STANDARD,
                        out.buffer(),
                        out.offset(),
                        out.count(),
                        out.type(),
                        dest,
                        tag,
                        out.sentLabel(),
                        overlap ? Buffering.COPY : Buffering.NONE);
    }

    /** Returns false if there is no such message and the call does not wait. */
    public boolean probe(String call, int source, int tag, boolean waiting, Envelope envelope) {
        Probe found = api.<@Nullable Probe>call(
                comm,
                call,
                () -> waiting ? Probe.await(comm, source, tag, false) : Probe.test(comm, source, tag, false));
        if (found != null) {
            envelope.fill(found.source(), found.tag(), Label.elementsIn(found.label(), found.bytes()));
        }
        return found != null;
    }
}
