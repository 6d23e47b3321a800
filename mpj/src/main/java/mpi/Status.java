package mpi;

import org.braidmpi.bml.Operation;
import org.braidmpi.core.error.MpiError;
import org.braidmpi.runtime.Finished;
import org.braidmpi.runtime.Probe;
import org.braidmpi.runtime.objects.Parcel;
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

    /** {@code type} and {@code count} are those of the receive; for a send the type is null. */
    Status(Operation done, @Nullable Datatype type, int count) {
        this(done.source(), done.tag(), done.bytes());
        cancelled = done.isCancelled();
        if (type != null) {
            countAsked = count;
            measure(type);
        }
    }

    Status(Probe probe) {
        this(probe.source(), probe.tag(), probe.bytes());
        count = Codes.UNDEFINED;
        numEls = Codes.UNDEFINED;
    }

    private Status(int source, int tag, long bytes) {
        this.source = source >= 0 ? source : Codes.shown(source);
        this.tag = tag >= 0 ? tag : Codes.ANY;
        this.bytes = bytes;
        countInBytes = narrow(bytes);
    }

    static Status empty(int index) {
        Status status = new Status(Finished.EMPTY, null, 0);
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
            throw Calls.raise(Calls.openRank(), call, e);
        }
    }

    private void measure(Datatype type) {
        long elements = type.holdsObjects() ? Parcel.objectsIn(bytes) : bytes >> type.shift;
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
