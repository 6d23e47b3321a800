package mpi;

import org.braidmpi.bml.Operation;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Probe;

/** What a receive or a probe found. */
public final class Status {
    private final int source;
    private final int tag;
    private final long bytes;
    private final boolean cancelled;
    private final int error;
    private final int index;

    Status(Operation done, int index) {
        MpiError failure = done.error();
        source = done.source();
        tag = done.tag();
        bytes = done.bytes();
        cancelled = done.isCancelled();
        error = failure == null ? 0 : failure.errorClass().code();
        this.index = index;
    }

    Status(Probe probe) {
        source = probe.source();
        tag = probe.tag();
        bytes = probe.bytes();
        cancelled = false;
        error = 0;
        index = 0;
    }

    /** Reads the status of a finished blocking call, and recycles the operation. */
    static Status consume(Operation done) {
        Status status = new Status(done, 0);
        done.recycle();
        return status;
    }

    /** The number of items received, or {@link MPI#UNDEFINED} if that is not a whole number that fits an int. */
    public int getCount(Datatype type) throws MPIException {
        try {
            long size = Datatype.committed("type", type).size();
            return size == 0
                    ? 0
                    : bytes % size != 0 || bytes / size > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) (bytes / size);
        } catch (MpiError e) {
            throw Calls.raise(Calls.world("getCount"), "getCount", e);
        }
    }

    /** Whether the operation was cancelled, and so had no effect. */
    public boolean isCancelled() throws MPIException {
        return cancelled;
    }

    /** The sender's rank. */
    public int getSource() {
        return source;
    }

    /** The message's tag. */
    public int getTag() {
        return tag;
    }

    /** The operation's error class, or {@link MPI#SUCCESS}. */
    public int getError() {
        return error;
    }

    /** After a wait or test for any or some requests, the request's place in the array; otherwise 0. */
    public int getIndex() {
        return index;
    }
}
