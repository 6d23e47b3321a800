package org.braidmpi.runtime.comm;

import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Operation;
import org.jspecify.annotations.Nullable;

/** What the service layer tells about a finished operation or a probe. An API's status class extends it. */
public abstract class StatusHandle {
    /** @param error null if the operation succeeded */
    protected abstract void fill(int source, int tag, long bytes, boolean cancelled, @Nullable MpiError error);

    /** Fills the status, unless it is null. */
    public static void tell(Operation done, @Nullable StatusHandle status) {
        if (status != null) {
            status.fill(done.source(), done.tag(), done.bytes(), done.isCancelled(), done.error());
        }
    }

    /** For a request that is still active when a wait for several raises an error. */
    public static <S extends StatusHandle> S ofUnfinished(MpiError why, S status) {
        status.fill(Operation.ANY, Operation.ANY, 0, false, why);
        return status;
    }

    public static <S extends StatusHandle> S of(Operation done, S status) {
        tell(done, status);
        return status;
    }

    /** As {@link #consume}, and returns the status. */
    public static <S extends StatusHandle> S take(Operation done, S status) {
        consume(done, status);
        return status;
    }

    public static <S extends StatusHandle> S of(Probe found, S status) {
        status.fill(found.source(), found.tag(), found.bytes(), false, null);
        return status;
    }

    /** As {@link #tell}, for the operation of a blocking call, which then goes to its pool. */
    public static void consume(Operation done, @Nullable StatusHandle status) {
        tell(done, status);
        done.recycle();
    }
}
