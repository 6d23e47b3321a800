package mpi;

/**
 * An error handler. Whichever is set, an error is thrown as an {@link MPIException}, which ends the job if uncaught.
 */
public class Errhandler {
    Errhandler() {}
}
