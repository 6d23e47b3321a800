package mpi;

import static mpi.Calls.API;

import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.type.Type;
import org.braidmpi.runtime.comm.Arguments;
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

    /** For a side that this rank uses. */
    void requireArray(String call, String name) {
        try {
            if (type != null) {
                type.requireArray(name, buf, isRegular ? count : 1);
            }
        } catch (MpiError e) {
            throw API.raise(call, e);
        }
    }

    private long offsetOf(int block, int blocks, Datatype known) {
        long items = isRegular ? (long) block * count : Arguments.entries("displs", displs, blocks)[block];
        return offset + items * known.Extent();
    }

    private int countOf(String name, int block, int blocks) {
        return isRegular ? count : Arguments.entries(name + "counts", counts, blocks)[block];
    }
}
