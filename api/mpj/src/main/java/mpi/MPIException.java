package mpi;

import mpjdev.MPJDevException;

/** An MPI call failed. The message names the rank, the call and the argument at fault. */
public class MPIException extends MPJDevException {
    private static final long serialVersionUID = 1;

    public MPIException() {}

    public MPIException(String message) {
        super(message);
    }

    public MPIException(Throwable cause) {
        super(cause);
    }
}
