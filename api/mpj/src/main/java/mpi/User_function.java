package mpi;

/** A user's reduction, which must be associative. */
public abstract class User_function {
    public User_function() {}

    /**
     * Sets each of {@code count} items of {@code inoutvec} to {@code in op inout}, where {@code invec} stems from the
     * lower ranks. Both are arrays of the datatype's base type.
     */
    public abstract void Call(
            Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype)
            throws MPIException;
}
