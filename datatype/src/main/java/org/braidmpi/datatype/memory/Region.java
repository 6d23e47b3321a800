package org.braidmpi.datatype.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Memory outside the heap that Braid or a transport owns, in native byte order. Its typed views are made once, which
 * is what lets arrays be copied in bulk with no allocation. Nobody may move the position or limit of a view.
 */
public final class Region {
    public static final Region EMPTY = allocate(0);

    /** Whether the processor moves an aligned long in one step, even in a plain access. */
    private static final boolean WHOLE_LONGS = "64".equals(System.getProperty("sun.arch.data.model"));

    private final ByteBuffer bytes;
    private final CharBuffer chars;
    private final ShortBuffer shorts;
    private final IntBuffer ints;
    private final LongBuffer longs;
    private final FloatBuffer floats;
    private final DoubleBuffer doubles;
    private @Nullable Region swapped;

    static {
        // Java 17 names this class in every access to a buffer, but does not load it. Its compiler inlines no call that
        // names an unloaded class, so whatever it compiled first would pay three calls for each access, for good.
        try {
            Class.forName("jdk.internal.misc.ScopedMemoryAccess$Scope", false, null);
        } catch (ClassNotFoundException laterJava) {
            // There is nothing to load.
        }
    }

    /** The first use of a VarHandle takes milliseconds, and many jobs need none. */
    private static final class Atomic {
        static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
    }

    /** Covers the whole capacity of a direct buffer, whose own position, limit and order are left alone. */
    public Region(ByteBuffer direct) {
        this(direct, ByteOrder.nativeOrder());
    }

    private Region(ByteBuffer direct, ByteOrder order) {
        bytes = direct.duplicate().clear().order(order);
        chars = bytes.asCharBuffer();
        shorts = bytes.asShortBuffer();
        ints = bytes.asIntBuffer();
        longs = bytes.asLongBuffer();
        floats = bytes.asFloatBuffer();
        doubles = bytes.asDoubleBuffer();
    }

    /** Zeroed memory that starts on a cache line. */
    public static Region allocate(int size) {
        return new Region(ByteBuffer.allocateDirect(size + 128).alignedSlice(64).slice(0, size));
    }

    public int size() {
        return bytes.capacity();
    }

    public ByteBuffer bytes() {
        return bytes;
    }

    public CharBuffer chars() {
        return chars;
    }

    public ShortBuffer shorts() {
        return shorts;
    }

    public IntBuffer ints() {
        return ints;
    }

    public LongBuffer longs() {
        return longs;
    }

    public FloatBuffer floats() {
        return floats;
    }

    public DoubleBuffer doubles() {
        return doubles;
    }

    /** The view of the same class as a buffer of this {@link Storage} kind. */
    public Buffer viewLike(int kind) {
        return switch (kind) {
            case Storage.DOUBLE_BUFFER -> doubles;
            case Storage.LONG_BUFFER -> longs;
            case Storage.INT_BUFFER -> ints;
            case Storage.FLOAT_BUFFER -> floats;
            default -> bytes;
        };
    }

    public int getInt(int offset) {
        return (offset & 3) == 0 ? ints.get(offset >> 2) : bytes.getInt(offset);
    }

    public void putInt(int offset, int value) {
        if ((offset & 3) == 0) {
            ints.put(offset >> 2, value);
        } else {
            bytes.putInt(offset, value);
        }
    }

    /** A typed view's access is a third of the code of a ByteBuffer's, for the interpreter and for the compilers. */
    public long getLong(int offset) {
        return (offset & 7) == 0 ? longs.get(offset >> 3) : bytes.getLong(offset);
    }

    public void putLong(int offset, long value) {
        if ((offset & 7) == 0) {
            longs.put(offset >> 3, value);
        } else {
            bytes.putLong(offset, value);
        }
    }

    /** This and the accesses below need an offset that is a multiple of 8. */
    public long getLongAcquire(int offset) {
        long value = WHOLE_LONGS ? longs.get(offset >> 3) : getLongVolatile(offset);
        VarHandle.acquireFence();
        return value;
    }

    public void putLongRelease(int offset, long value) {
        if (WHOLE_LONGS) {
            VarHandle.releaseFence();
            longs.put(offset >> 3, value);
        } else {
            putLongVolatile(offset, value);
        }
    }

    public long getLongVolatile(int offset) {
        return (long) Atomic.LONGS.getVolatile(bytes, offset);
    }

    public void putLongVolatile(int offset, long value) {
        Atomic.LONGS.setVolatile(bytes, offset, value);
    }

    public boolean compareAndSetLong(int offset, long expected, long value) {
        return Atomic.LONGS.compareAndSet(bytes, offset, expected, value);
    }

    public long getAndAddLong(int offset, long delta) {
        return (long) Atomic.LONGS.getAndAdd(bytes, offset, delta);
    }

    public void copyTo(int offset, Region to, int toOffset, int length) {
        to.bytes.put(toOffset, bytes, offset, length);
    }

    ByteOrder order() {
        return bytes.order();
    }

    /**
     * The same memory with views in the given order: a bulk copy between views of one order leaves bytes as they are.
     */
    public Region in(ByteOrder order) {
        if (order == bytes.order()) {
            return this;
        }
        if (swapped == null) {
            swapped = new Region(bytes, order);
        }
        return swapped;
    }
}
