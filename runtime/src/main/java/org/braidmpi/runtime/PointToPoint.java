package org.braidmpi.runtime;

import org.braidmpi.bml.Operation;
import org.braidmpi.bml.Progress;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.core.memory.BufferCheck;
import org.braidmpi.core.memory.Confinement;
import org.braidmpi.core.memory.Overlap;
import org.braidmpi.pml.Key;
import org.braidmpi.pml.Pml;
import org.braidmpi.pml.RecvRequest;
import org.braidmpi.pml.SendRequest;
import org.braidmpi.runtime.diagnosis.Checker;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives, with their argument checks. Call it inside the rank's gate. An offset is in bytes from element 0
 * of its buffer. Whoever gets an {@link Operation} back recycles it once it is done and its status has been read.
 */
public final class PointToPoint {
    private final Pml pml;
    private final Progress progress;
    private final BufferedSends buffered;
    private final @Nullable Checker checker;

    PointToPoint(Pml pml, @Nullable Checker checker) {
        this.checker = checker;
        this.pml = pml;
        progress = pml.bml().progress();
        buffered = new BufferedSends(pml);
    }

    public BufferedSends buffered() {
        return buffered;
    }

    public void send(
            Communicator comm,
            SendMode mode,
            @Nullable Object buffer,
            long offset,
            int count,
            Type type,
            int dest,
            int tag) {
        Operation send = beginSend(comm, mode, buffer, offset, count, type, dest, tag, Buffering.CALLER_WAITS);
        if (!send.isMet()) {
            await(send).recycle();
        }
    }

    public Operation startSend(
            Communicator comm,
            SendMode mode,
            @Nullable Object buffer,
            long offset,
            int count,
            Type type,
            int dest,
            int tag) {
        return beginSend(comm, mode, buffer, offset, count, type, dest, tag, Buffering.NONE);
    }

    /** As {@link #startSend}, but the buffer may be changed as soon as this returns. */
    public Operation startSendOfCopy(
            Communicator comm,
            SendMode mode,
            @Nullable Object buffer,
            long offset,
            int count,
            Type type,
            int dest,
            int tag) {
        return beginSend(comm, mode, buffer, offset, count, type, dest, tag, Buffering.COPY);
    }

    /** For how long a send has the program's buffer. */
    private enum Buffering {
        CALLER_WAITS,
        NONE,
        COPY
    }

    private Operation beginSend(
            Communicator comm,
            SendMode mode,
            @Nullable Object buffer,
            long offset,
            int count,
            Type type,
            int dest,
            int tag,
            Buffering buffering) {
        checkSend("buf", comm, buffer, offset, count, type, dest, tag);
        if (dest == Communicator.PROC_NULL) {
            return Finished.EMPTY;
        }
        int peer = comm.remote().peer(dest);
        long key = Key.of(comm.ownRank(), tag);
        if (mode == SendMode.BUFFERED) {
            buffered.send(buffer, offset, count, type, peer, comm.context(), key);
            return Finished.EMPTY;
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
        if (request.isMet()) {
            request.recycle();
            return Finished.EMPTY;
        }
        return request;
    }

    /** Returns the finished receive. */
    public Operation receive(
            Communicator comm, @Nullable Object buffer, long offset, int count, Type type, int source, int tag) {
        return await(startReceive(comm, buffer, offset, count, type, source, tag));
    }

    public Operation startReceive(
            Communicator comm, @Nullable Object buffer, long offset, int count, Type type, int source, int tag) {
        // Any thread may move the message, but only the one that waits for it can be the buffer's own.
        return startReceive(comm, buffer, offset, count, type, source, tag, Confinement.isConfined(buffer));
    }

    /** If {@code deferred}, the buffer is written when the operation is recycled, and not before. */
    public Operation startReceive(
            Communicator comm,
            @Nullable Object buffer,
            long offset,
            int count,
            Type type,
            int source,
            int tag,
            boolean deferred) {
        checkReceive("buf", comm, buffer, offset, count, type, source, tag);
        if (source == Communicator.PROC_NULL) {
            return Finished.FROM_PROC_NULL;
        }
        RecvRequest request = pml.newReceive();
        request.data().bind(buffer, offset, count, type);
        if (checker != null) {
            checker.onReceive(request, buffer, offset, count, type, source, tag);
        }
        if (deferred) {
            request.setDeferred();
        }
        request.start(
                source < 0 ? RecvRequest.ANY_PEER : comm.remote().peer(source), comm.context(), Key.of(source, tag));
        return request;
    }

    /** Returns the finished receive. */
    public Operation sendReceive(
            Communicator comm,
            @Nullable Object sendBuffer,
            long sendOffset,
            int sendCount,
            Type sendType,
            int dest,
            int sendTag,
            @Nullable Object receiveBuffer,
            long receiveOffset,
            int receiveCount,
            Type receiveType,
            int source,
            int receiveTag) {
        checkSend("sendbuf", comm, sendBuffer, sendOffset, sendCount, sendType, dest, sendTag);
        checkReceive("recvbuf", comm, receiveBuffer, receiveOffset, receiveCount, receiveType, source, receiveTag);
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
        Operation send = beginSend(
                comm,
                SendMode.STANDARD,
                sendBuffer,
                sendOffset,
                sendCount,
                sendType,
                dest,
                sendTag,
                overlap ? Buffering.COPY : Buffering.NONE);
        Operation receive =
                startReceive(comm, receiveBuffer, receiveOffset, receiveCount, receiveType, source, receiveTag);
        await(send).recycle();
        return await(receive);
    }

    /** Returns the finished receive. */
    public Operation sendReceiveReplace(
            Communicator comm,
            @Nullable Object buffer,
            long offset,
            int count,
            Type type,
            int dest,
            int sendTag,
            int source,
            int receiveTag) {
        checkSend("buf", comm, buffer, offset, count, type, dest, sendTag);
        checkReceive("buf", comm, buffer, offset, count, type, source, receiveTag);
        return sendReceive(
                comm, buffer, offset, count, type, dest, sendTag, buffer, offset, count, type, source, receiveTag);
    }

    /** Checks the arguments now, and sends each time it is started. */
    public Starter persistentSend(
            Communicator comm,
            SendMode mode,
            @Nullable Object buffer,
            long offset,
            int count,
            Type type,
            int dest,
            int tag) {
        checkSend("buf", comm, buffer, offset, count, type, dest, tag);
        return () -> startSend(comm, mode, buffer, offset, count, type, dest, tag);
    }

    /** Checks the arguments now, and receives each time it is started. */
    public Starter persistentReceive(
            Communicator comm, @Nullable Object buffer, long offset, int count, Type type, int source, int tag) {
        checkReceive("buf", comm, buffer, offset, count, type, source, tag);
        return () -> startReceive(comm, buffer, offset, count, type, source, tag);
    }

    /** Waits for any operation and returns it. If it failed, it is recycled and its error is thrown. */
    public Operation await(Operation operation) {
        if (!operation.isMet()) {
            progress.await(operation);
        }
        MpiError error = operation.error();
        if (error != null) {
            operation.recycle();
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
            int count,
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
            int count,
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
