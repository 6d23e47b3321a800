package org.braidmpi.runtime.service;

import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.collectives.call.CallForm;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.CompletedOperation;
import org.braidmpi.runtime.comm.PersistentOperation;
import org.braidmpi.runtime.comm.PointToPoint;
import org.braidmpi.runtime.comm.PointToPoint.Buffering;
import org.braidmpi.runtime.comm.Probe;
import org.braidmpi.runtime.comm.Rank;
import org.braidmpi.runtime.comm.RequestHandle;
import org.braidmpi.runtime.comm.Requests;
import org.braidmpi.runtime.comm.SendMode;
import org.braidmpi.runtime.comm.StatusHandle;
import org.jspecify.annotations.Nullable;

/**
 * Point-to-point calls. An offset is in bytes from element 0 of its buffer. The request says which form a call has: it
 * is null for a blocking call, and otherwise a new one, which the call fills.
 */
public final class MessageService<E extends Exception> {
    private final Api<E> api;
    private final boolean copying;

    /**
     * @param copying whether a nonblocking send copies its data as it starts, and a nonblocking receive writes its
     *     buffer only in the wait or test that completes it
     */
    public MessageService(Api<E> api, boolean copying) {
        this.api = api;
        this.copying = copying;
    }

    public void send(
            String call,
            Communicator comm,
            @Nullable RequestHandle request,
            SendMode mode,
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            int dest,
            int tag)
            throws E {
        Rank rank = api.enter(comm, call);
        try {
            PointToPoint messages = rank.pointToPoint();
            Buffering buffering = request == null ? Buffering.CALLER_WAITS : copying ? Buffering.COPY : Buffering.NONE;
            if (request != null && Requests.form(request) == CallForm.PERSISTENT) {
                Requests.attach(
                        request,
                        comm,
                        messages.persistentSend(comm, mode, buffer, offset, count, type, dest, tag, buffering));
                return;
            }
            Operation send = messages.startSend(comm, mode, buffer, offset, count, type, dest, tag, 0, buffering);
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

    /** Only a blocking call fills {@code status}. */
    public void receive(
            String call,
            Communicator comm,
            @Nullable RequestHandle request,
            @Nullable StatusHandle status,
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            int source,
            int tag)
            throws E {
        Rank rank = api.enter(comm, call);
        try {
            PointToPoint messages = rank.pointToPoint();
            if (request != null && Requests.form(request) == CallForm.PERSISTENT) {
                Requests.attach(
                        request,
                        comm,
                        messages.persistentReceive(comm, buffer, offset, count, type, source, tag, copying));
                return;
            }
            Operation receive = messages.startReceive(
                    comm, buffer, offset, count, type, source, tag, copying && request != null, null);
            if (request != null) {
                Requests.attach(request, comm, receive);
            } else {
                StatusHandle.consume(messages.await(receive), status);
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

    public void sendReceive(
            String call,
            Communicator comm,
            @Nullable StatusHandle status,
            @Nullable Object out,
            long outOffset,
            long outCount,
            Type outType,
            int dest,
            int outTag,
            @Nullable Object in,
            long inOffset,
            long inCount,
            Type inType,
            int source,
            int inTag)
            throws E {
        Rank rank = api.enter(comm, call);
        try {
            Operation receive = rank.pointToPoint()
                    .sendReceive(
                            comm, out, outOffset, outCount, outType, dest, outTag, in, inOffset, inCount, inType,
                            source, inTag);
            StatusHandle.consume(receive, status);
        } catch (MpiError e) {
            throw api.raise(comm, call, e);
        } catch (Error e) {
            rank.escaped = e;
            throw e;
        } finally {
            rank.leave();
        }
    }

    /** Looks for a message, and leaves it to be received. Null if there is none and the call does not wait. */
    public @Nullable Probe probe(String call, Communicator comm, int source, int tag, boolean waiting) throws E {
        Rank rank = api.enter(comm, call);
        try {
            return waiting ? Probe.await(comm, source, tag, false) : Probe.test(comm, source, tag, false);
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
     * Starts any operation in the form that the request asks for. It is for calls that allocate anyway, such as those
     * with objects. A blocking call fills {@code status}.
     */
    public void start(
            String call,
            Communicator comm,
            @Nullable RequestHandle request,
            @Nullable StatusHandle status,
            PersistentOperation starter)
            throws E {
        api.run(comm, call, () -> {
            if (request == null) {
                Operation done = comm.rank().pointToPoint().await(starter.start());
                done.deliver();
                StatusHandle.consume(done, status);
            } else if (Requests.form(request) == CallForm.PERSISTENT) {
                Requests.attach(request, comm, starter);
            } else {
                Requests.attach(request, comm, starter.start());
            }
        });
    }

    /** Sends with {@code send} while it receives with {@code receive}, and waits for both. */
    public void exchange(
            String call, Communicator comm, StatusHandle status, PersistentOperation send, PersistentOperation receive)
            throws E {
        start(call, comm, null, status, () -> {
            Operation sending = send.start();
            Operation receiving = receive.start();
            return comm.rank().pointToPoint().awaitBoth(sending, receiving);
        });
    }
}
