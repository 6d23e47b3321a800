package mpi;

import java.lang.reflect.Array;
import org.braidmpi.core.datatype.Type;
import org.braidmpi.core.memory.BufferCheck;
import org.braidmpi.runtime.Arguments;
import org.jspecify.annotations.Nullable;

/** The send or the receive arguments of a collective, unchecked: a rank that does not use them may pass anything. */
record Side(
        @Nullable Object buf,
        int offset,
        boolean isRegular,
        int count,
        int @Nullable [] counts,
        int @Nullable [] displs,
        @Nullable Datatype type) {

    static Side regular(@Nullable Object buf, int offset, int count, @Nullable Datatype type) {
        return new Side(buf, offset, true, count, null, null, type);
    }

    static Side irregular(
            @Nullable Object buf,
            int offset,
            int @Nullable [] counts,
            int @Nullable [] displs,
            @Nullable Datatype type) {
        return new Side(buf, offset, false, 0, counts, displs, type);
    }

    boolean holdsObjects() {
        return type != null && type.holdsObjects();
    }

    /** The offset, in bytes. */
    long start() {
        return Datatype.bytesOf(type, offset);
    }

    @Nullable
    Type layout() {
        return Datatype.layoutOf(type);
    }

    /** The objects of each block. {@code name} is "send" or "recv". */
    Slots[] slots(String name, int blocks) {
        Datatype known = Datatype.given(name + "type", type);
        Slots[] slots = new Slots[blocks];
        for (int i = 0; i < blocks; i++) {
            slots[i] = new Slots(name + "buf", buf, offsetOf(i, blocks, known), countOf(name, i, blocks), known);
        }
        return slots;
    }

    /**
     * The same items to send, in an array of their own. MPJ Express copies what it sends before it receives, so its
     * programs pass one array as both buffers of a call, which MPI forbids.
     */
    Side copy(int blocks) {
        Datatype known = Datatype.given("sendtype", type);
        if (buf == null || !buf.getClass().isArray() || known.Size() == 0) {
            return this;
        }
        long first = Long.MAX_VALUE;
        long end = 0;
        for (int i = 0; i < blocks; i++) {
            long start = offsetOf(i, blocks, known) << known.shift;
            int items = countOf("send", i, blocks);
            BufferCheck.readable("sendbuf", buf, start, items, known.layout);
            if (items > 0) {
                first = Math.min(first, (start + known.layout.lowestByte(items)) >> known.shift);
                end = Math.max(end, (start + known.layout.highestByte(items)) >> known.shift);
            }
        }
        if (first >= end) {
            return this;
        }
        Object copy = Array.newInstance(buf.getClass().getComponentType(), (int) (end - first));
        System.arraycopy(buf, (int) first, copy, 0, (int) (end - first));
        return new Side(copy, offset - (int) first, isRegular, count, counts, displs, type);
    }

    private long offsetOf(int block, int blocks, Datatype known) {
        long items = isRegular ? (long) block * count : Arguments.entries("displs", displs, blocks)[block];
        return offset + items * known.Extent();
    }

    private int countOf(String name, int block, int blocks) {
        return isRegular ? count : Arguments.entries(name + "counts", counts, blocks)[block];
    }
}
