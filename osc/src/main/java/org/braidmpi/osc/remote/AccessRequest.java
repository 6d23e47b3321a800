package org.braidmpi.osc.remote;

import java.util.ArrayDeque;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.bml.progress.Operation;

/** The request of one put, get or accumulate: done when the origin's buffers are the user's again. */
public final class AccessRequest extends Operation {
    private final ArrayDeque<AccessRequest> pool;
    private int parts;

    AccessRequest(ArrayDeque<AccessRequest> pool) {
        this.pool = pool;
    }

    /** The call that starts the transfers is itself a part, so that an early one cannot complete the whole. */
    AccessRequest open() {
        begin();
        parts = 1;
        return this;
    }

    /** All its transfers have been started. */
    public AccessRequest started() {
        partDone();
        return this;
    }

    void addPart() {
        parts++;
    }

    void partDone() {
        if (--parts == 0) {
            complete();
        }
    }

    void partFailed(MpiError cause) {
        fail(cause);
    }

    @Override
    public void recycle() {
        pool.push(this);
    }
}
