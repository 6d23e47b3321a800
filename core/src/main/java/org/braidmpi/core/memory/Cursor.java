package org.braidmpi.core.memory;

import java.nio.Buffer;
import org.braidmpi.core.datatype.Type;
import org.jspecify.annotations.Nullable;

/**
 * Some items of a datatype in a user's array or buffer, seen as a stream of packed bytes. A cursor is bound again and
 * again, so that nothing is allocated, and it keeps the storage alive until it is released. It checks nothing: see
 * {@link BufferCheck}.
 */
public final class Cursor {
    private static final byte[] NOTHING = {};

    private Object storage = NOTHING;
    private int kind = Storage.BYTES;
    private long origin;
    private long length;
    private long position;

    /**
     * Points the cursor at the start of {@code count} items.
     *
     * @param buffer a primitive array, an NIO buffer or a {@link Region}; anything if there are no bytes to move
     * @param offset where the first item lies, in bytes from element 0
     */
    public Cursor bind(@Nullable Object buffer, long offset, long count, Type type) {
        return bindBytes(buffer, offset, count * type.size());
    }

    /** Points the cursor at a run of plain bytes. */
    public Cursor bindBytes(@Nullable Object buffer, long offset, long bytes) {
        origin = offset;
        length = bytes;
        position = 0;
        kind = Storage.kindOf(buffer);
        if (buffer != null && Storage.isArray(kind)) {
            storage = buffer;
        } else {
            bindOther(buffer);
        }
        return this;
    }

    private void bindOther(@Nullable Object buffer) {
        if (buffer instanceof Buffer nio) {
            if (nio.hasArray()) {
                storage = nio.array();
                origin += (long) nio.arrayOffset() << Storage.shift(kind);
                kind = Storage.kindOf(storage);
            } else {
                // MPI ignores the limit, but absolute access checks it. A view of our own also stays whole when the
                // user moves the limit while a request is in flight.
                storage = nio.limit() == nio.capacity() ? nio : nio.duplicate().clear();
            }
        } else if (buffer instanceof Region region) {
            storage = region.bytes();
            kind = Storage.BYTE_BUFFER;
        } else {
            storage = NOTHING;
            kind = Storage.BYTES;
        }
    }

    /** Lets go of the user's storage. */
    public void release() {
        storage = NOTHING;
        kind = Storage.BYTES;
    }

    public long length() {
        return length;
    }

    public long position() {
        return position;
    }

    public long remaining() {
        return length - position;
    }

    public void seek(long packedOffset) {
        position = packedOffset;
    }

    /** Packs the next bytes into the region. */
    public void read(Region to, int offset, int bytes) {
        Storage.read(kind, storage, origin + position, to, offset, bytes);
        position += bytes;
    }

    /** Unpacks the next bytes from the region. */
    public void write(Region from, int offset, int bytes) {
        Storage.write(kind, storage, origin + position, from, offset, bytes);
        position += bytes;
    }

    /** Moves the next bytes to another cursor, through {@code scratch} unless both are runs in like arrays. */
    public void copyTo(Cursor to, long bytes, Region scratch) {
        int shift = Storage.shift(kind);
        long source = origin + position;
        long target = to.origin + to.position;
        if (kind == to.kind && Storage.isArray(kind) && ((source | target | bytes) & ((1 << shift) - 1)) == 0) {
            System.arraycopy(
                    storage, (int) (source >> shift), to.storage, (int) (target >> shift), (int) (bytes >> shift));
            position += bytes;
            to.position += bytes;
            return;
        }
        for (long left = bytes; left > 0; ) {
            int step = (int) Math.min(left, scratch.size());
            read(scratch, 0, step);
            to.write(scratch, 0, step);
            left -= step;
        }
    }

    /** Whether the bytes are one run of the storage, starting at {@link #origin()}. */
    public boolean isContiguous() {
        return true;
    }

    /** The array, or the buffer if it has no accessible array. */
    public Object storage() {
        return storage;
    }

    /** The {@link Storage} kind of {@link #storage()}. */
    public int kind() {
        return kind;
    }

    /** Where the first packed byte of a contiguous cursor lies, in bytes from element 0 of the storage. */
    public long origin() {
        return origin;
    }
}
