package org.braidmpi.datatype.pack;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Objects;
import org.braidmpi.base.error.JobFailed;
import org.braidmpi.datatype.memory.Confinement;
import org.braidmpi.datatype.memory.Pieces;
import org.braidmpi.datatype.memory.Region;
import org.braidmpi.datatype.memory.Storage;
import org.braidmpi.datatype.memory.Views;
import org.braidmpi.datatype.type.Runs;
import org.braidmpi.datatype.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Some items of a datatype in a user's array or buffer, seen as a stream of packed bytes. A cursor is bound again and
 * again, so that nothing is allocated, and it keeps the storage alive until it is released. It checks nothing: see
 * {@link BufferCheck}.
 *
 * <p>MPI ignores a buffer's limit, but absolute access checks it, and the user may lower it while a request is in
 * flight. A copy that meets the limit is therefore made again through a view of the whole buffer.
 */
public final class Cursor {
    /** The most that one uninterruptible copy moves, so that a collection never waits long for this thread. */
    private static final int CHUNK_BYTES = 256 << 10;

    private static final byte[] NOTHING = {};

    private Object storage = NOTHING;
    private int kind = Storage.BYTES;
    private long origin;
    private long length;
    private long position;

    /** Whether the bytes are several runs, which {@link #runs} walks, or {@link Pieces}. */
    private boolean scattered;

    /** A copy of up to so many bytes is one call of {@link Storage}; -1 if none is. */
    private int longestPlainCopy;

    /** See {@link #asTheyLie}. */
    private boolean raw;

    private @Nullable Runs runs;
    /** The packed bytes that {@link #narrow} cut from the front of a scattered cursor. */
    private long skipped;
    /** The position at which {@link #runs} stands, or -1 if that is not known. */
    private long walked;
    /** The region last bound. It is this cursor's storage only while {@link #asRegion()} says so. */
    private @Nullable Region region;

    /**
     * Points the cursor at the start of {@code count} items.
     *
     * @param buffer a primitive array, an NIO buffer, a {@link Region} or {@link Pieces}; anything if there are no
     *     bytes to move
     * @param offset where the first item lies, in bytes from element 0
     */
    public Cursor bind(@Nullable Object buffer, long offset, long count, Type type) {
        bindBytes(buffer, offset, count * type.size());
        if (!type.isContiguous()) {
            bindLayout(buffer, offset, count, type);
        }
        return this;
    }

    /**
     * The short way for the usual argument, which does the work of {@link BufferCheck} too: one run that lies within an
     * array of numbers. For anything else, right or wrong, it returns false and leaves the cursor alone.
     */
    public boolean bindArray(@Nullable Object buffer, long offset, long count, Type type) {
        if (buffer == null || !BufferCheck.isRunInArray(buffer, offset, count, type)) {
            return false;
        }
        storage = buffer;
        kind = Storage.kindOf(buffer);
        origin = offset;
        length = count * type.size();
        position = 0;
        scattered = false;
        raw = false;
        longestPlainCopy = CHUNK_BYTES;
        return true;
    }

    /** Points the cursor at a run of plain bytes. */
    public Cursor bindBytes(@Nullable Object buffer, long offset, long bytes) {
        origin = offset;
        length = bytes;
        position = 0;
        scattered = false;
        raw = false;
        longestPlainCopy = CHUNK_BYTES;
        kind = Storage.kindOf(buffer);
        if (buffer != null && Storage.isArray(kind)) {
            storage = buffer;
        } else {
            bindOther(buffer);
        }
        return this;
    }

    /** Until it is bound again, {@link #read} and {@link #write} keep a typed buffer's byte order, whatever that is. */
    public Cursor asTheyLie() {
        if (Storage.isSwapped(kind, storage)) {
            raw = true;
            longestPlainCopy = -1;
        }
        return this;
    }

    /**
     * Whether the bytes are one run of a direct buffer, and lie there as they travel, so that a device can move them.
     */
    public boolean isDeviceReadable() {
        return !scattered && storage instanceof Buffer nio && nio.isDirect() && !Storage.isSwapped(kind, nio);
    }

    private void bindOther(@Nullable Object buffer) {
        if (buffer instanceof Buffer nio) {
            if (nio.hasArray()) {
                storage = nio.array();
                origin += (long) nio.arrayOffset() << Storage.shift(kind);
                kind = Storage.kindOf(storage);
            } else {
                storage = nio;
                if (origin < 0) {
                    moveToParent(nio);
                }
                widenFor(origin + length);
            }
        } else if (buffer instanceof Region memory) {
            region = memory;
            storage = memory.bytes();
            kind = Storage.BYTE_BUFFER;
        } else if (buffer instanceof Pieces pieces) {
            storage = pieces;
            kind = Storage.BYTES;
            skipped = origin;
            scattered = true;
            longestPlainCopy = -1;
        } else {
            storage = NOTHING;
            kind = Storage.BYTES;
        }
    }

    private void bindLayout(@Nullable Object buffer, long offset, long count, Type type) {
        if (length == 0) {
            return;
        }
        // The buffer that was given: a wider view of it, which bindOther may have taken, is not known as a slice.
        if (buffer instanceof Buffer slice && !slice.hasArray() && offset >= 0 && offset + type.lowestByte(count) < 0) {
            moveToParent(slice);
        }
        widenFor(origin + type.highestByte(count));
        if (type.isOneRun(count)) {
            origin += type.trueLb();
            return;
        }
        if (runs == null) {
            runs = new Runs();
        }
        runs.start(type, origin);
        skipped = 0;
        walked = 0;
        scattered = true;
        longestPlainCopy = -1;
    }

    private void moveToParent(Buffer slice) {
        Views.View view = Views.of(slice);
        Buffer whole = view == null ? null : view.allocation().get();
        if (view != null && whole != null) {
            storage = whole;
            kind = Storage.kindOf(whole);
            origin += view.offset();
        }
    }

    /** Takes a view of the whole buffer if its limit hides bytes below {@code end}. */
    private void widenFor(long end) {
        if (storage instanceof Buffer nio
                && nio.limit() < nio.capacity()
                && (long) nio.limit() << Storage.shift(kind) < end) {
            storage = nio.duplicate().clear();
        }
    }

    /** Keeps only {@code bytes} packed bytes, starting at {@code from}, which becomes position 0. */
    public Cursor narrow(long from, long bytes) {
        if (scattered) {
            skipped += from;
            walked = -1;
        } else {
            origin += from;
        }
        length = bytes;
        position = 0;
        return this;
    }

    /** Lets go of the user's storage. */
    public void release() {
        storage = NOTHING;
        kind = Storage.BYTES;
        if (region != null) {
            region = null;
        }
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
        if (bytes > longestPlainCopy) {
            copyInChunks(true, to, offset, bytes);
            return;
        }
        try {
            Storage.read(kind, storage, origin + position, to, offset, bytes);
            position += bytes;
        } catch (RuntimeException e) {
            copyAgain(true, to, offset, bytes, e);
        }
    }

    /** Unpacks the next bytes from the region. */
    public void write(Region from, int offset, int bytes) {
        if (bytes > longestPlainCopy) {
            copyInChunks(false, from, offset, bytes);
            return;
        }
        try {
            Storage.write(kind, storage, origin + position, from, offset, bytes);
            position += bytes;
        } catch (RuntimeException e) {
            copyAgain(false, from, offset, bytes, e);
        }
    }

    private void copyInChunks(boolean packing, Region packed, int offset, int bytes) {
        for (int done = 0; done < bytes; ) {
            int step = Math.min(bytes - done, CHUNK_BYTES);
            try {
                copy(packing, packed, offset + done, step);
            } catch (RuntimeException e) {
                copyAgain(packing, packed, offset + done, step, e);
            }
            done += step;
        }
    }

    private void copyAgain(boolean packing, Region packed, int offset, int bytes, RuntimeException cause) {
        if (!(storage instanceof Buffer nio)) {
            throw cause;
        } else if (!(cause instanceof IndexOutOfBoundsException)) {
            throw new JobFailed("a buffer could not be used in the middle of a transfer (" + cause
                    + "). Keep its arena open until the transfer is done, and " + Confinement.ADVICE);
        }
        storage = nio.duplicate().clear();
        walked = -1;
        copy(packing, packed, offset, bytes);
    }

    private void copy(boolean packing, Region stream, int offset, int bytes) {
        Region packed = raw ? stream.in(Storage.order(kind, storage)) : stream;
        if (storage instanceof Pieces pieces) {
            pieces.copy(packing, skipped + position, packed, offset, bytes);
        } else if (scattered) {
            Runs walk = Objects.requireNonNull(runs);
            if (walked != position) {
                walk.seek(skipped + position);
            }
            RunCopier.copy(packing, kind, storage, walk, packed, offset, bytes);
            walked = position + bytes;
        } else if (packing) {
            Storage.read(kind, storage, origin + position, packed, offset, bytes);
        } else {
            Storage.write(kind, storage, origin + position, packed, offset, bytes);
        }
        position += bytes;
    }

    /**
     * Moves the next bytes to another cursor. They pass through {@code scratch} unless one side is a run in a region,
     * or both are runs in like storage. If the two overlap, the target must not lie above the source.
     */
    public void copyTo(Cursor to, long bytes, Region scratch) {
        Region source = asRegion();
        Region target = to.asRegion();
        for (long left = bytes; left > 0; ) {
            int step = (int) Math.min(left, CHUNK_BYTES);
            if (target != null) {
                read(target, (int) (to.origin + to.position), step);
                to.position += step;
            } else if (source != null) {
                to.write(source, (int) (origin + position), step);
                position += step;
            } else if (!copyAlike(to, step)) {
                step = Math.min(step, scratch.size());
                read(scratch, 0, step);
                to.write(scratch, 0, step);
            }
            left -= step;
        }
    }

    private @Nullable Region asRegion() {
        Object bytes = region == null ? null : region.bytes();
        return !scattered && bytes == storage ? region : null;
    }

    private boolean copyAlike(Cursor to, int bytes) {
        int shift = Storage.shift(kind);
        long source = origin + position;
        long target = to.origin + to.position;
        if (scattered || to.scattered || kind != to.kind || ((source | target | bytes) & ((1 << shift) - 1)) != 0) {
            return false;
        }
        int from = (int) (source >> shift);
        int at = (int) (target >> shift);
        int count = bytes >> shift;
        if (Storage.isArray(kind)) {
            System.arraycopy(storage, from, to.storage, at, count);
        } else if (!copyBuffers(from, to.storage, at, count)) {
            return false;
        }
        position += bytes;
        to.position += bytes;
        return true;
    }

    private boolean copyBuffers(int from, Object to, int at, int count) {
        try {
            switch (kind) {
                case Storage.BYTE_BUFFER -> ((ByteBuffer) to).put(at, (ByteBuffer) storage, from, count);
                case Storage.DOUBLE_BUFFER -> ((DoubleBuffer) to).put(at, (DoubleBuffer) storage, from, count);
                case Storage.LONG_BUFFER -> ((LongBuffer) to).put(at, (LongBuffer) storage, from, count);
                case Storage.INT_BUFFER -> ((IntBuffer) to).put(at, (IntBuffer) storage, from, count);
                case Storage.FLOAT_BUFFER -> ((FloatBuffer) to).put(at, (FloatBuffer) storage, from, count);
                default -> {
                    return false;
                }
            }
            return true;
        } catch (IndexOutOfBoundsException limitMoved) {
            return false;
        }
    }

    /** Whether the bytes are one run of the storage, starting at {@link #origin()}. */
    public boolean isContiguous() {
        return !scattered;
    }

    /** The array, or the buffer if it has no accessible array. The buffer's limit is its capacity at this moment. */
    public Object storage() {
        widenFor(Long.MAX_VALUE);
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
