package org.braidmpi.base.error;

/** The job cannot go on, whatever the error handler: a peer died, or nothing reaches it. */
public final class JobFailed extends MpiError {
    private static final long serialVersionUID = 1;

    private final boolean symptom;

    public JobFailed(String message) {
        this(message, false);
    }

    /** A {@code symptom}, such as a broken connection, probably follows from a failure that the launcher can name. */
    public JobFailed(String message, boolean symptom) {
        super(ErrorClass.PROC_ABORTED, message);
        this.symptom = symptom;
    }

    public boolean isSymptom() {
        return symptom;
    }
}
