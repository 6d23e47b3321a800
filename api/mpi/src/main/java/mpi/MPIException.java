package mpi;

import org.jspecify.annotations.Nullable;

/** An MPI call failed, and its error handler is {@link MPI#ERRORS_RETURN}; or MPI is not running. */
public final class MPIException extends Exception {
    private static final long serialVersionUID = 1;

    private final int errorClass;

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

    /** The error's code, which equals its class. */
    public int getErrorCode() {
        return errorClass;
    }

    /** The error's class, such as {@link MPI#ERR_RANK}. */
    public int getErrorClass() {
        return errorClass;
    }
}
