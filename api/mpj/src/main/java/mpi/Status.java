package mpi;

import static mpi.Calls.API;

import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.objects.ObjectMessage;
import org.jspecify.annotations.Nullable;

/** What a receive or a probe found. */
@SuppressWarnings("SameNameButDifferent")
public class Status extends mpjdev.Status {
    private long bytes;
    private boolean cancelled;

    /** The count of the receive, which MPJ Express reports for a type that has no elements. */
    private int countAsked;

    /** That of no message, with every field 0. */
    public Status() {}

    @Override
    protected void fill(int from, int withTag, long length, boolean wasCancelled, @Nullable MpiError error) {
        source = from >= 0 ? from : Codes.shown(from);
        tag = withTag >= 0 ? withTag : Codes.ANY;
        bytes = length;
        countInBytes = narrow(length);
        cancelled = wasCancelled;
    }

    /** Adds what the arguments of a receive tell. */
    Status ofReceive(Datatype type, int asked) {
        countAsked = asked;
        measure(type);
        return this;
    }

    Status ofProbe() {
        count = Codes.UNDEFINED;
        numEls = Codes.UNDEFINED;
        return this;
    }

    static Status empty(int index) {
        Status status = new Status();
        status.source = Codes.ANY;
        status.tag = Codes.ANY;
        status.index = index;
        return status;
    }

    /** The number of items, or {@link MPI#UNDEFINED} if that is not a whole number. */
    public int Get_count(Datatype datatype) throws MPIException {
        measure("Get_count", datatype);
        return count;
    }

    /** The number of array elements, even of a partial item. */
    public int Get_elements(Datatype datatype) throws MPIException {
        measure("Get_elements", datatype);
        return numEls;
    }

    /** Whether the operation was cancelled, and so had no effect. */
    public boolean Test_cancelled() throws MPIException {
        return cancelled;
    }

    /** Does nothing: a status holds only memory that the collector frees. */
    public void free() {}

    private void measure(String call, Datatype type) {
        try {
            measure(Datatype.given("datatype", type));
        } catch (MpiError e) {
            throw API.raise(call, e);
        }
    }

    private void measure(Datatype type) {
        long elements = type.holdsObjects() ? ObjectMessage.objectsIn(bytes) : bytes >> type.shift;
        int found = (bytes & ((1 << type.shift) - 1)) == 0 ? narrow(elements) : Codes.UNDEFINED;
        int size = type.Size();
        numEls = size == 0 ? Codes.UNDEFINED : found;
        if (size == 0) {
            count = countAsked;
        } else {
            count = size == 1 || found <= 0 ? found : found % size == 0 ? found / size : Codes.UNDEFINED;
        }
    }

    private static int narrow(long number) {
        return number > Integer.MAX_VALUE ? Codes.UNDEFINED : (int) number;
    }
}
