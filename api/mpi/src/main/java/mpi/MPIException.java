package mpi;

import org.jspecify.annotations.Nullable;

/** An MPI call failed, and its error handler is {@link MPI#ERRORS_RETURN}; or MPI is not running. */
public final class MPIException extends Exception {
    private static final long serialVersionUID = 1;

    private final int errorClass;
    private int index = org.braidmpi.runtime.comm.Group.UNDEFINED;
    private transient @Nullable Status[] statuses = {};
    private int flag;

    /** An exception whose class and code are 0. */
    public MPIException(String message) {
        this(0, message, null);
    }

    /** An exception whose class and code are 0. */
    public MPIException(Throwable cause) {
        super(cause);
        errorClass = 0;
    }

    MPIException(int errorClass, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.errorClass = errorClass;
    }

    MPIException at(int failed, @Nullable Status[] ofAll) {
        index = failed;
        statuses = ofAll;
        return this;
    }

    MPIException agreedOn(int outcome) {
        flag = outcome;
        return this;
    }

    /**
     * From a wait or test for several requests: the place of the first that failed. Otherwise {@link MPI#UNDEFINED}.
     */
    public int getIndex() {
        return index;
    }

    /**
     * With {@link MPI#ERR_IN_STATUS}: an entry for each request of the call, which is null if the call has nothing to
     * say of it. One whose {@linkplain Status#getError error} is {@link MPI#ERR_PENDING} or {@link
     * MPI#ERR_PROC_FAILED_PENDING} is still active. Otherwise the array is empty.
     */
    public @Nullable Status[] getStatuses() {
        return statuses.clone();
    }

    /** From {@link Comm#agree}: the flag on which the living ranks have agreed in spite of the error. Otherwise 0. */
    public int getFlag() {
        return flag;
    }

    /** The error's code, which equals its class. */
    public int getErrorCode() {
        return errorClass;
    }

    /** The error's class, such as {@link MPI#ERR_RANK}. */
    public int getErrorClass() {
        return errorClass;
    }
}
