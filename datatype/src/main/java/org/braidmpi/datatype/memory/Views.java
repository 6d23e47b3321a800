package org.braidmpi.datatype.memory;

import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Knows in which allocation a direct buffer lies, and where, for those that Braid made or sliced. Java does not tell.
 * With that, a datatype can reach back from a slice as it does from a pointer in C, two buffers can be shown not to
 * overlap, and a neighbour can read a buffer where it lies. Any thread may use it.
 */
public final class Views {
    private static final ViewTable<View> KNOWN = new ViewTable<>();
    private static final AtomicBoolean TYPES_REACH_BACK = new AtomicBoolean();

    private Views() {}

    /**
     * The first buffer that Braid saw of some memory. The reference is weak, so that no note keeps memory alive. The
     * JDK has every view hold the buffer that was allocated, so one of Braid's own lasts as long as any of its slices.
     */
    public static final class Allocation extends WeakReference<Buffer> {
        private final boolean own;
        private final @Nullable Object owner;

        private Allocation(Buffer first, boolean own, @Nullable Object owner) {
            super(first);
            this.own = own;
            this.owner = owner;
        }

        /** Whether Braid allocated it, so that it shares no memory with any other allocation of Braid's. */
        public boolean isOwn() {
            return own;
        }

        /** What {@link #noteAllocated} was given. */
        public @Nullable Object owner() {
            return owner;
        }
    }

    /** Index 0 of a buffer lies so many bytes into an allocation. */
    public static final class View {
        private final Allocation allocation;
        private final long offset;

        /** Nothing else need hold a buffer of the program's own making, so a slice does if a type may reach into it. */
        @SuppressWarnings("UnusedVariable")
        private @Nullable Buffer held;

        private View(Allocation allocation, long offset) {
            this.allocation = allocation;
            this.offset = offset;
        }

        public Allocation allocation() {
            return allocation;
        }

        public long offset() {
            return offset;
        }

        private void holdParent() {
            held = allocation.own || offset == 0 ? null : allocation.get();
        }
    }

    /** {@code view} covers the start of {@code allocated}, which allocateDirect or a file's mapping returned. */
    public static ByteBuffer noteAllocated(ByteBuffer allocated, ByteBuffer view, @Nullable Object owner) {
        synchronized (KNOWN) {
            KNOWN.put(view, new View(new Allocation(allocated, true, owner), 0));
        }
        return view;
    }

    /** Notes that {@code slice} starts {@code byteOffset} bytes into {@code parent}, and returns it. */
    public static <T extends Buffer> T noteSlice(Buffer parent, T slice, long byteOffset) {
        if (slice.hasArray()) {
            return slice;
        }
        synchronized (KNOWN) {
            View whole = KNOWN.get(parent);
            if (whole == null) {
                whole = new View(new Allocation(parent, false, null), 0);
                KNOWN.put(parent, whole);
            }
            View part = new View(whole.allocation, whole.offset + byteOffset);
            if (TYPES_REACH_BACK.get()) {
                part.holdParent();
            }
            KNOWN.put(slice, part);
        }
        return slice;
    }

    /** Says that a type reaches below the index 0 of its buffer. */
    public static void noteBackwardType() {
        if (!TYPES_REACH_BACK.getAndSet(true)) {
            synchronized (KNOWN) {
                KNOWN.forEach(View::holdParent);
            }
        }
    }

    public static @Nullable View of(Buffer buffer) {
        synchronized (KNOWN) {
            return KNOWN.get(buffer);
        }
    }

    /** How many bytes before index 0 can be reached. */
    public static long bytesBefore(Object storage) {
        if (!(storage instanceof Buffer slice)) {
            return 0;
        }
        if (slice.hasArray()) {
            return (long) slice.arrayOffset() << Storage.shift(Storage.kindOf(slice));
        }
        View view = of(slice);
        return view == null || view.allocation.refersTo(null) ? 0 : view.offset;
    }
}
