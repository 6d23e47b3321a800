package org.braidmpi.btl.openib.fake;

import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.TreeMap;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.pack.Cursor;

/**
 * Gives buffers pretend addresses. It holds them weakly, so memory that a device may touch must be kept by its user.
 */
final class Memory {
    private final Fabric fabric;
    private final TreeMap<Long, WeakReference<Buffer>> buffers = new TreeMap<>();
    private final Region scratch = Region.allocate(16 << 10);
    private long next = 1L << 40;

    Memory(Fabric fabric) {
        this.fabric = fabric;
    }

    long addressOf(Buffer buffer) {
        if (!buffer.isDirect()) {
            return 0;
        }
        long address = next;
        next += 1L << Fabric.BUFFER_SHIFT;
        buffers.put(address, new WeakReference<>(buffer));
        return address;
    }

    /** The bytes of a struct. */
    ByteBuffer struct(long address, int size) {
        Map.Entry<Long, WeakReference<Buffer>> entry = buffers.floorEntry(address);
        return ((ByteBuffer) entry.getValue().get())
                .slice((int) (address - entry.getKey()), size)
                .order(ByteOrder.nativeOrder());
    }

    /** Null, and a violation, unless all the bytes lie in one live buffer. */
    Cursor at(long address, long length) {
        Map.Entry<Long, WeakReference<Buffer>> entry = buffers.floorEntry(address);
        Buffer buffer = entry == null ? null : entry.getValue().get();
        if (!fabric.require(buffer != null, "the device touched memory that was freed")) {
            return null;
        }
        long offset = address - entry.getKey();
        long capacity = (long) buffer.capacity() << Storage.shift(Storage.kindOf(buffer));
        if (!fabric.require(offset + length <= capacity, "an address lies outside its buffer")) {
            return null;
        }
        return new Cursor().bindBytes(buffer, offset, length);
    }

    void copy(Cursor from, Cursor to, int length) {
        if (from != null && to != null) {
            from.copyTo(to, length, scratch);
        }
    }
}
