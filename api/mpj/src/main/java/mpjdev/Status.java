package mpjdev;

import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.StatusHandle;
import org.jspecify.annotations.Nullable;

/** The fields of {@code mpi.Status}. */
public class Status extends StatusHandle {
    /** The sender's rank. */
    public int source;

    /** The message's tag. */
    public int tag;

    /** After a call for an array of requests, the request's place in it. */
    public int index;

    /** The items received. After a probe, {@code Get_count} sets it. */
    public int count;

    /** The message's length. It means nothing for objects. */
    public int countInBytes;

    /** The array elements received. After a probe, {@code Get_count} sets it. */
    public int numEls;

    public Status() {}

    /** Only an {@code mpi.Status} is ever filled. */
    @Override
    protected void fill(int from, int withTag, long length, boolean wasCancelled, @Nullable MpiError error) {}
}
