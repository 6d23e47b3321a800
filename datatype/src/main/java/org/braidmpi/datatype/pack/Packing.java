package org.braidmpi.datatype.pack;

import java.nio.ByteBuffer;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/** MPI's pack and unpack. The packed form is what a message carries: the items' bytes with no header and no padding. */
public final class Packing {
    private static final int SCRATCH_BYTES = 16 << 10;
    /** Packing touches no rank, so that it needs no lock. */
    private static final ThreadLocal<Packing> OF_THREAD = ThreadLocal.withInitial(Packing::new);

    private final Cursor items = new Cursor();
    private final Cursor packed = new Cursor();
    private final Region scratch = Region.allocate(SCRATCH_BYTES);

    private Packing() {}

    /** The bytes that {@code count} items take when packed. */
    public static int packSize(long count, Type type) {
        if (count < 0) {
            throw new MpiError(ErrorClass.COUNT, "count is " + count + ", but must not be negative");
        }
        if (type.size() > 0 && count > Integer.MAX_VALUE / type.size()) {
            throw new MpiError(
                    ErrorClass.COUNT, "count is " + count + ", but so many " + type + " take more than 2 GiB");
        }
        return (int) (count * type.size());
    }

    /**
     * Packs items into a byte array or {@code ByteBuffer} at {@code position}, and returns the position after them.
     *
     * @param offset where the first item lies, in bytes from element 0
     */
    public static int pack(
            @Nullable Object inbuf, long offset, long count, Type type, @Nullable Object outbuf, int position) {
        BufferCheck.readable("inbuf", inbuf, offset, count, type);
        int bytes = checkRoom("outbuf", outbuf, position, count, type);
        BufferCheck.writable("outbuf", outbuf, position, bytes, Type.PACKED);
        Packing own = OF_THREAD.get();
        boolean overlap = Overlap.isPossible(inbuf, offset, count, type, outbuf, position, bytes, Type.PACKED);
        own.move(own.items.bind(inbuf, offset, count, type), own.packed.bindBytes(outbuf, position, bytes), overlap);
        return position + bytes;
    }

    /** The reverse of {@link #pack}. */
    public static int unpack(
            @Nullable Object inbuf, int position, @Nullable Object outbuf, long offset, long count, Type type) {
        BufferCheck.writable("outbuf", outbuf, offset, count, type);
        int bytes = checkRoom("inbuf", inbuf, position, count, type);
        BufferCheck.readable("inbuf", inbuf, position, bytes, Type.PACKED);
        Packing own = OF_THREAD.get();
        boolean overlap = Overlap.isPossible(inbuf, position, bytes, Type.PACKED, outbuf, offset, count, type);
        own.move(own.packed.bindBytes(inbuf, position, bytes), own.items.bind(outbuf, offset, count, type), overlap);
        return position + bytes;
    }

    private static int checkRoom(String name, @Nullable Object buffer, int position, long count, Type type) {
        if (position < 0) {
            throw new MpiError(ErrorClass.ARG, "position is " + position + ", but must not be negative");
        }
        int bytes = packSize(count, type);
        if (buffer instanceof byte[] || buffer instanceof ByteBuffer) {
            int capacity = Storage.capacity(Storage.kindOf(buffer), buffer);
            if (bytes > capacity - position) {
                throw new MpiError(
                        ErrorClass.TRUNCATE,
                        name + " has " + capacity + " bytes, but a count of " + count + " " + type + " needs " + bytes
                                + " from position " + position);
            }
        }
        return bytes;
    }

    private void move(Cursor from, Cursor to, boolean overlap) {
        if (overlap) {
            byte[] copy = new byte[(int) from.length()];
            from.copyTo(new Cursor().bindBytes(copy, 0, copy.length), copy.length, scratch);
            from.bindBytes(copy, 0, copy.length);
        }
        from.copyTo(to, from.length(), scratch);
        from.release();
        to.release();
    }
}
