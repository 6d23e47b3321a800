package org.braidmpi.runtime.comm;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.btl.Endpoint;
import org.braidmpi.bml.progress.Operation;
import org.braidmpi.bml.progress.Progress;
import org.braidmpi.datatype.memory.Confinement;
import org.braidmpi.datatype.pack.BufferCheck;
import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.pack.GrowingBuffer;
import org.braidmpi.datatype.pack.Overlap;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.pml.Landing;
import org.braidmpi.pml.MatchKey;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives, with their argument checks. Call it inside the rank's lock. An offset is in bytes from element 0
 * of its buffer. Whoever gets an {@link Operation} back recycles it once it is done and its status has been read.
 */
public final class PointToPoint {
    private final Pml pml;
    private final Progress progress;
    private final BufferedSends buffered;
    private final Cursor outgoing = new Cursor();

    @Nullable
    MessageChecker checker;

    PointToPoint(Pml pml, Progress progress) {
        this.pml = pml;
        this.progress = progress;
        buffered = new BufferedSends(pml, progress);
    }

    public void setChecker(MessageChecker newChecker) {
        checker = newChecker;
    }

    public BufferedSends buffered() {
        return buffered;
    }

    /** For how long a send has the program's buffer. */
    public enum Buffering {
        /** Until it is done, for which the caller waits at once. */
        CALLER_WAITS,
        /** Until it is done. */
        NONE,
        /** Not at all: the buffer may be changed as soon as the send has started. */
        COPY
    }

    /** A blocking send in standard mode. */
    public void send(
            Communicator comm, @Nullable Object buffer, long offset, long count, Type type, int dest, int tag) {
        await(startSend(comm, SendMode.STANDARD, buffer, offset, count, type, dest, tag, 0, Buffering.CALLER_WAITS))
                .recycle();
    }

    /** See {@link MatchKey#labelled} for the label. */
    public Operation startSend(
            Communicator comm,
            SendMode mode,
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            int dest,
            int tag,
            int label,
            Buffering buffering) {
        // A longer copy must have its room before anything is sent.
        boolean mayStart = buffering != Buffering.COPY || count * type.size() <= Endpoint.WHOLE_BYTES;
        if (mode == SendMode.STANDARD
                && mayStart
                && (tag | dest) >= 0
                && dest < comm.remote().size()
                && checker == null
                && outgoing.bindArray(buffer, offset, count, type)) {
            int peer = comm.remote().peer(dest);
            long key = MatchKey.labelled(MatchKey.of(comm.ownRank(), tag), label);
            int taken = pml.trySend(peer, comm.context(), key, outgoing);
            outgoing.release();
            if (taken == Pml.SENT) {
                return CompletedOperation.EMPTY;
            } else if (taken != Endpoint.REFUSED) {
                SendRequest rest = pml.newSend();
                rest.data().bind(buffer, offset, count, type);
                if (buffering == Buffering.COPY) {
                    rest.setCopying();
                }
                rest.resume(peer, comm.context(), key, taken);
                return unlessDone(rest);
            }
        }
        return startAnySend(comm, mode, buffer, offset, count, type, dest, tag, label, buffering);
    }

    private Operation startAnySend(
            Communicator comm,
            SendMode mode,
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            int dest,
            int tag,
            int label,
            Buffering buffering) {
        checkSend("buf", comm, buffer, offset, count, type, dest, tag);
        MpiError revoked = comm.failure();
        if (revoked != null) {
            return CompletedOperation.failed(revoked);
        } else if (dest == Communicator.PROC_NULL) {
            return CompletedOperation.EMPTY;
        }
        int peer = comm.remote().peer(dest);
        long key = MatchKey.labelled(MatchKey.of(comm.ownRank(), tag), label);
        if (mode == SendMode.BUFFERED && progress.failures().ofPeer(peer) == null) {
            buffered.send(buffer, offset, count, type, peer, comm.context(), key);
            return CompletedOperation.EMPTY;
        }
        SendRequest request = pml.newSend();
        request.data().bind(buffer, offset, count, type);
        if (checker != null) {
            checker.onSend(request, buffering == Buffering.COPY ? null : buffer, offset, count, type, dest, tag);
        }
        if (buffering == Buffering.COPY || Confinement.isConfined(buffer)) {
            request.setCopying();
        } else if (buffering == Buffering.CALLER_WAITS) {
            request.setCallerWaits();
        }
        request.start(peer, comm.context(), key, mode == SendMode.SYNCHRONOUS || checker != null);
        if (checker != null && !request.isDone() && Confinement.isConfined(buffer)) {
            // The checker reads the buffer again at the end.
            progress.background().pauseDuring(request);
        }
        return unlessDone(request);
    }

    private static Operation unlessDone(SendRequest request) {
        if (request.isDone() && request.error() == null) {
            request.recycle();
            return CompletedOperation.EMPTY;
        }
        return request;
    }

    /** Returns the finished receive. */
    public Operation receive(
            Communicator comm, @Nullable Object buffer, long offset, long count, Type type, int source, int tag) {
        return await(startReceive(comm, buffer, offset, count, type, source, tag, false, null));
    }

    /**
     * If {@code deferred}, the buffer is written when the operation is recycled, and not before. A {@link
     * GrowingBuffer} is given with a count of 0, and takes a message of any length.
     */
    public Operation startReceive(
            Communicator comm,
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            int source,
            int tag,
            boolean deferred,
            @Nullable Landing landing) {
        if ((tag | source) >= 0 && source < comm.remote().size() && checker == null && !deferred) {
            RecvRequest request = pml.newReceive();
            if (request.data().bindArray(buffer, offset, count, type)) {
                request.setLanding(landing);
                request.start(comm.remote().peer(source), comm.context(), MatchKey.of(source, tag));
                return request;
            }
            pml.giveBack(request);
        }
        return startAnyReceive(comm, buffer, offset, count, type, source, tag, deferred, landing);
    }

    private Operation startAnyReceive(
            Communicator comm,
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            int source,
            int tag,
            boolean deferred,
            @Nullable Landing landing) {
        checkReceive("buf", comm, buffer, offset, count, type, source, tag);
        MpiError revoked = comm.failure();
        if (revoked != null) {
            return CompletedOperation.failed(revoked);
        } else if (source == Communicator.PROC_NULL) {
            return CompletedOperation.FROM_PROC_NULL;
        }
        RecvRequest request = newReceive(buffer, offset, count, type, source, tag, deferred);
        request.setLanding(landing);
        request.start(
                source < 0 ? RecvRequest.ANY_PEER : comm.remote().peer(source),
                comm.context(),
                MatchKey.of(source, tag));
        return request;
    }

    RecvRequest newReceive(
            @Nullable Object buffer, long offset, long count, Type type, int source, int tag, boolean deferred) {
        RecvRequest request = pml.newReceive();
        if (count == 0 && buffer instanceof GrowingBuffer growing) {
            request.bindGrowing(growing);
        } else {
            request.data().bind(buffer, offset, count, type);
            if (checker != null) {
                checker.onReceive(request, buffer, offset, count, type, source, tag);
            }
        }
        // Any thread may move the message, but only the one that waits for it can touch a confined buffer.
        if (Confinement.isConfined(buffer)) {
            request.setConfined();
        } else if (deferred) {
            request.setDeferred();
        }
        return request;
    }

    /** Returns the finished receive. */
    public Operation sendReceive(
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            long sendCount,
            Type sendType,
            int dest,
            int sendTag,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            long receiveCount,
            Type receiveType,
            int source,
            int receiveTag) {
        boolean replacing = sendBuffer == receiveBuffer;
        checkSend(replacing ? "buf" : "sendbuf", comm, sendBuffer, sendOffset, sendCount, sendType, dest, sendTag);
        checkReceive(
                replacing ? "buf" : "recvbuf",
                comm,
                receiveBuffer,
                receiveOffset,
                receiveCount,
                receiveType,
                source,
                receiveTag);
        // The send goes first, since the peer is waiting for it; nothing is read from the transports in between.
        boolean overlap = dest != Communicator.PROC_NULL
                && source != Communicator.PROC_NULL
                && Overlap.isPossible(
                        sendBuffer,
                        sendOffset,
                        sendCount,
                        sendType,
                        receiveBuffer,
                        receiveOffset,
                        receiveCount,
                        receiveType);
        Operation send = startSend(
                comm,
                SendMode.STANDARD,
                sendBuffer,
                sendOffset,
                sendCount,
                sendType,
                dest,
                sendTag,
                0,
                overlap ? Buffering.COPY : Buffering.NONE);
        Operation receive = startReceive(
                comm, receiveBuffer, receiveOffset, receiveCount, receiveType, source, receiveTag, false, null);
        return awaitBoth(send, receive);
    }

    /** Returns the finished receive. It waits for that even if the send fails, since its sender may be alive. */
    public Operation awaitBoth(Operation send, Operation receive) {
        try {
            await(send).recycle();
        } catch (MpiError e) {
            if (e.errorClass().isSurvivable()) {
                await(receive).recycle();
            }
            throw e;
        }
        return await(receive);
    }

    /** Checks the arguments now, and sends each time it is started. */
    public PersistentOperation persistentSend(
            Communicator comm,
            SendMode mode,
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            int dest,
            int tag,
            Buffering buffering) {
        checkSend("buf", comm, buffer, offset, count, type, dest, tag);
        return () -> startSend(comm, mode, buffer, offset, count, type, dest, tag, 0, buffering);
    }

    /** Checks the arguments now, and receives each time it is started. */
    public PersistentOperation persistentReceive(
            Communicator comm,
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            int source,
            int tag,
            boolean deferred) {
        checkReceive("buf", comm, buffer, offset, count, type, source, tag);
        return () -> startReceive(comm, buffer, offset, count, type, source, tag, deferred, null);
    }

    /** Waits for any operation and returns it. If it failed, it is recycled and its error is thrown. */
    public Operation await(Operation operation) {
        if (!operation.isDone()) {
            progress.await(operation);
        }
        MpiError error = operation.error();
        if (error != null) {
            operation.recycle();
            progress.catchUpAfter(error);
            throw error;
        }
        return operation;
    }

    /** MPI lets the buffer of a transfer with PROC_NULL be anything, as the edge of a halo exchange often needs. */
    private static void checkSend(
            String name,
            Communicator comm,
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            int dest,
            int tag) {
        checkSendTag(tag);
        if (dest != Communicator.PROC_NULL) {
            comm.peer("dest", dest);
        }
        BufferCheck.readable(name, buffer, offset, dest == Communicator.PROC_NULL ? Math.min(count, 0) : count, type);
    }

    private static void checkReceive(
            String name,
            Communicator comm,
            @Nullable Object buffer,
            long offset,
            long count,
            Type type,
            int source,
            int tag) {
        checkReceiveTag(tag);
        if (source != Communicator.PROC_NULL && source != Communicator.ANY_SOURCE) {
            comm.peer("source", source);
        }
        BufferCheck.writable(name, buffer, offset, source == Communicator.PROC_NULL ? Math.min(count, 0) : count, type);
    }

    public static void checkSendTag(int tag) {
        if (tag < 0) {
            throw badTag(tag, "0 or more");
        }
    }

    static void checkReceiveTag(int tag) {
        if (tag < Communicator.ANY_TAG) {
            throw badTag(tag, "0 or more, or ANY_TAG");
        }
    }

    private static MpiError badTag(int tag, String expected) {
        return new MpiError(ErrorClass.TAG, "tag is " + tag + ", but must be " + expected);
    }
}
