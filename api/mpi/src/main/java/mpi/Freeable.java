package mpi;

/** A handle that can be freed, by hand or by a try-with-resources statement. */
public interface Freeable extends AutoCloseable {
    /** Releases what the handle stands for, and makes it null. */
    void free() throws MPIException;

    /**
     * Frees the handle. Those of this package do nothing if they are null or predefined, or if MPI has ended. Only
     * a window waits for the other ranks.
     */
    @Override
    default void close() throws MPIException {
        free();
    }
}
