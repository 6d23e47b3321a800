package org.braidmpi.bml.remote;

import java.util.ArrayDeque;
import org.braidmpi.bml.Operation;
import org.braidmpi.core.error.MpiError;

/** The request of one put, get or accumulate: done when the origin's buffers are the user's again. */
public final class Completion extends Operation {
    private final ArrayDeque<Completion> pool;
    private int parts;

    Completion(ArrayDeque<Completion> pool) {
        this.pool = pool;
    }

    /** The call that starts the transfers is itself a part, so that an early one cannot complete the whole. */
    Completion open() {
        begin();
        parts = 1;
        return this;
    }

    /** All its transfers have been started. */
    public Completion started() {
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
