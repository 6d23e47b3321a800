package org.braidmpi.bml.progress;

import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;

/** A wait for a receive from any source ends because a rank has died. The receive itself goes on. */
public final class StillPending extends MpiError {
    private static final long serialVersionUID = 1;

    private final transient Operation receive;

    StillPending(Operation receive, MpiError death) {
        super(ErrorClass.PROC_FAILED_PENDING, death.getMessage());
        this.receive = receive;
    }

    public Operation receive() {
        return receive;
    }
}
