package mpjbuf;

/** A request for room, from {@link BufferFactory#create}. The bytes themselves belong to the {@link Buffer}. */
public interface RawBuffer {
    /** The size that was asked for. */
    int getCapacity();

    /** Does nothing: the collector frees the memory. */
    void free();
}
