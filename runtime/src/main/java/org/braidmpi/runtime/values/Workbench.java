package org.braidmpi.runtime.values;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.runtime.comm.RequestHandle;
import org.jspecify.annotations.Nullable;

/** What one call needs to describe its arguments. A thread uses the same one for all its blocking calls. */
public final class Workbench {
    private static final ThreadLocal<Workbench> OF_THREAD = new ThreadLocal<>();

    public final Memory sent = new Memory();
    public final Filling filling = new Filling();
    public final Memory received = filling.memory();

    private int[] shares = {};
    private boolean busy;

    /** A nonblocking call gets one of its own, and so does a call from the program's code within another. */
    public static Workbench take(@Nullable RequestHandle request) {
        if (request != null) {
            return new Workbench();
        }
        Workbench bench = OF_THREAD.get();
        if (bench == null || bench.busy) {
            bench = new Workbench();
            OF_THREAD.set(bench);
        }
        bench.busy = true;
        return bench;
    }

    /** At the end of the call. */
    public void give() {
        if (busy) {
            busy = false;
            sent.release();
            filling.release();
        }
    }

    /** The counts, times {@code unit}, as a reduceScatter takes them. */
    public int[] shares(long[] counts, long unit) {
        shares = shares.length == counts.length ? shares : new int[counts.length];
        for (int rank = 0; rank < counts.length; rank++) {
            if (counts[rank] * unit > Integer.MAX_VALUE) {
                throw new MpiError(
                        ErrorClass.COUNT,
                        "counts[" + rank + "] is " + counts[rank] + ", but a share may have at most 2^31 - 1 elements");
            }
            shares[rank] = (int) (counts[rank] * unit);
        }
        return shares;
    }
}
