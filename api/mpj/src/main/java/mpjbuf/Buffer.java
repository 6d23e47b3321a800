package mpjbuf;

/**
 * What {@code Comm.Pack} fills and {@code Comm.Unpack} reads. It travels whole, as {@code MPI.PACKED}, and grows as
 * needed, so the capacity that it was made with is no limit.
 */
public class Buffer {
    private final RawBuffer room;
    private final PackedBytes content = new PackedBytes();

    /** An empty buffer. */
    public Buffer(int capacity) {
        room = BufferFactory.create(capacity);
    }

    /** An empty buffer. No header needs room, so the offset changes nothing. */
    public Buffer(RawBuffer buffer, int offset, int capacity) {
        room = buffer;
    }

    /** What this was made with. */
    public RawBuffer getStaticBuffer() {
        return room;
    }

    /** The bytes that have been packed or received. */
    public int getSize() {
        return content.size();
    }

    /** Ends packing: the next {@code Unpack} reads from the start. */
    public void commit() throws BufferException {
        content.rewind();
    }

    /** Makes this empty. */
    public void clear() throws BufferException {
        content.clear();
    }

    /** Makes this empty, and gives up its memory. */
    public void free() {
        content.release();
    }

    /** Not for programs: package {@code mpi} needs it. */
    public final PackedBytes content() {
        return content;
    }
}
