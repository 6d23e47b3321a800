package mpi;

import static mpi.Calls.API;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Arguments;
import org.braidmpi.runtime.comm.Communicator;
import org.braidmpi.runtime.comm.StatusHandle;
import org.jspecify.annotations.Nullable;

/** What a receive or a probe found. */
public final class Status extends StatusHandle {
    private int source = Communicator.ANY_SOURCE;
    private int tag = Communicator.ANY_TAG;
    private long bytes;
    private boolean cancelled;
    private int error;
    private int index;

    Status() {}

    @Override
    protected void fill(int from, int withTag, long length, boolean wasCancelled, @Nullable MpiError failure) {
        source = from;
        tag = withTag;
        bytes = length;
        cancelled = wasCancelled;
        error = failure == null ? 0 : failure.errorClass().code();
    }

    Status at(int place) {
        index = place;
        return this;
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
                API.local("setElementsX", () -> Arguments.given("count", count)).getCount());
    }

    /** Makes this the status of a message with so many primitive values. */
    public void setElements(Datatype type, int count) throws MPIException {
        setElements("setElements", type, count);
    }

    private void setElements(String call, Datatype type, long count) throws MPIException {
        bytes = API.local(call, () -> {
            if (count < 0) {
                throw new MpiError(ErrorClass.COUNT, "count is " + count + ", but must not be negative");
            }
            return Datatype.committed("type", type).bytesOfElements(count);
        });
    }

    private static Type type(String call, Datatype type) throws MPIException {
        Type ready = Datatype.ifCommitted(type);
        return ready != null ? ready : Datatype.committed(API.world(call), call, "type", type);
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
