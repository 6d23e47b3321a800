package org.braidmpi.core.error;

/** The job cannot go on, whatever the error handler: a peer died, or nothing reaches it. */
public final class JobFailed extends MpiError {
    private static final long serialVersionUID = 1;

    public JobFailed(String message) {
        super(ErrorClass.PROC_ABORTED, message);
    }
}
