package org.braidmpi.osc.remote;

import org.braidmpi.datatype.pack.Cursor;
import org.braidmpi.datatype.reduce.Reduction;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * A way to the memory of one rank. The caller has checked the buffers, and that each holds {@code bytes} packed bytes,
 * which is more than zero. The target's bytes are items of {@code layout} from {@code address} on. A call may wait for
 * room, and is over when the optional {@link AccessRequest} is, or after a flush.
 */
public interface MemoryAccess {
    void put(Object origin, Type type, long address, Type layout, long bytes, @Nullable AccessRequest completion);

    void get(Object origin, Type type, long address, Type layout, long bytes, @Nullable AccessRequest completion);

    /**
     * Combines each item atomically, in the order of the calls.
     *
     * @param origin null for NO_OP
     * @param result where the old values go, or null
     */
    void accumulate(
            Reduction reduction,
            @Nullable Object origin,
            Type type,
            @Nullable Object result,
            Type resultType,
            long address,
            Type layout,
            long bytes,
            @Nullable AccessRequest completion);

    /** Replaces one value of {@code width} bytes if it has the expected bits; see {@link RawValue}. */
    void compareAndSwap(long expected, long value, Object result, long address, int width);

    /** How many items of a type hold this many packed bytes, the last perhaps in part. */
    static long items(long bytes, Type type) {
        return (bytes - 1) / type.size() + 1;
    }

    /** The lowest address that an access touches. */
    static long lowest(long address, Type layout, long bytes) {
        return layout.isContiguous() ? address : address + layout.lowestByte(items(bytes, layout));
    }

    /** One past the highest address that an access touches. */
    static long highest(long address, Type layout, long bytes) {
        return address + (layout.isContiguous() ? bytes : layout.highestByte(items(bytes, layout)));
    }

    /** Points a cursor at the first {@code bytes} packed bytes of the items that start at {@code offset}. */
    static Cursor bind(Cursor cursor, Object buffer, long offset, Type type, long bytes) {
        return type.isContiguous()
                ? cursor.bindBytes(buffer, offset, bytes)
                : cursor.bind(buffer, offset, items(bytes, type), type).narrow(0, bytes);
    }
}
