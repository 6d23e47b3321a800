package mpi;

import org.braidmpi.bml.Operation;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.error.ErrorClass;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Arguments;
import org.braidmpi.runtime.Probe;

/** What a receive or a probe found. */
public final class Status {
    private final int source;
    private final int tag;
    private long bytes;
    private boolean cancelled;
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
        long size = type("getCount", type).size();
        return size == 0 ? 0 : bytes % size != 0 ? MPI.UNDEFINED : narrow(bytes / size);
    }

    /** The number of primitive values received, even of a partial item, or {@link MPI#UNDEFINED}. */
    public int getElements(Datatype type) throws MPIException {
        return narrow(type("getElements", type).elementsIn(bytes));
    }

    /** As {@link #getElements}, for numbers that may not fit an int. */
    public Count getElementsX(Datatype type) throws MPIException {
        long elements = type("getElementsX", type).elementsIn(bytes);
        return new Count(elements < 0 ? MPI.UNDEFINED : elements);
    }

    /** As {@link #setElements}, for numbers that may not fit an int. */
    public void setElementsX(Datatype type, Count count) throws MPIException {
        setElements(
                "setElementsX",
                type,
                Calls.local("setElementsX", () -> Arguments.given("count", count))
                        .getCount());
    }

    /** Makes this the status of a message with so many primitive values. */
    public void setElements(Datatype type, int count) throws MPIException {
        setElements("setElements", type, count);
    }

    private void setElements(String call, Datatype type, long count) throws MPIException {
        bytes = Calls.local(call, () -> {
            if (count < 0) {
                throw new MpiError(ErrorClass.COUNT, "count is " + count + ", but must not be negative");
            }
            return Datatype.committed("type", type).bytesOfElements(count);
        });
    }

    private static Type type(String call, Datatype type) throws MPIException {
        try {
            return Datatype.committed("type", type);
        } catch (MpiError e) {
            throw Calls.raise(Calls.world(call), call, e);
        }
    }

    private static int narrow(long number) {
        return number < 0 || number > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) number;
    }

    /** Sets what {@link #isCancelled} answers. */
    public void setCancelled(boolean flag) throws MPIException {
        cancelled = flag;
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
