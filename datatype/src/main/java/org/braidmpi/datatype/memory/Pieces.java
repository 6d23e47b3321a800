package org.braidmpi.datatype.memory;

/**
 * Bytes that lie in several arrays or buffers, such as the rows of a matrix. Like an array, it can be the buffer of a
 * message or a collective, with a type that has no gaps.
 */
public abstract class Pieces {
    public abstract long length();

    /** Copies the bytes from {@code start} on to the region if {@code packing}, and otherwise from it. */
    public abstract void copy(boolean packing, long start, Region region, int offset, int bytes);

    /** Whether some of the bytes may also lie in this other storage, of any sort. */
    public boolean mayShare(Object storage) {
        return false;
    }

    /** See {@link Confinement}. */
    public boolean isConfined() {
        return false;
    }
}
