package org.braidmpi.core.memory;

import java.nio.Buffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Knows what a slice was cut from, so that a datatype with a negative stride or displacement can reach memory before
 * the slice's index 0, as it does from a pointer in C. A heap buffer tells this itself; a direct one must be noted.
 *
 * <p>A note costs a weak reference, and some programs slice for every message. So after the first few, direct slices
 * are noted only in a JVM that has committed such a type.
 */
public final class Slices {
    private static final ViewTable<Parent> PARENTS = new ViewTable<>();
    private static final AtomicInteger NOTES_LEFT = new AtomicInteger(10_000);
    private static final AtomicBoolean WANTED = new AtomicBoolean();

    /** The slice's index 0 lies {@code offset} bytes into {@code buffer}. */
    record Parent(Buffer buffer, long offset) {}

    private Slices() {}

    /** Says that a type reaches backwards. */
    public static void noteAll() {
        WANTED.set(true);
    }

    public static void note(Buffer parent, Buffer slice, long byteOffset) {
        // An old note keeps its parent's memory, so it must go even when no new one is taken.
        PARENTS.dropCollected();
        if (slice.isDirect() && (WANTED.get() || (NOTES_LEFT.get() > 0 && NOTES_LEFT.getAndDecrement() > 0))) {
            synchronized (PARENTS) {
                Parent root = PARENTS.get(parent);
                if (root != null) {
                    PARENTS.put(slice, new Parent(root.buffer(), root.offset() + byteOffset));
                } else if (byteOffset > 0) {
                    PARENTS.put(slice, new Parent(parent, byteOffset));
                }
            }
        }
    }

    static @Nullable Parent parentOf(Buffer slice) {
        synchronized (PARENTS) {
            return PARENTS.get(slice);
        }
    }

    /** How many bytes before index 0 can be reached. */
    static long bytesBefore(Object storage) {
        if (!(storage instanceof Buffer slice)) {
            return 0;
        }
        if (slice.hasArray()) {
            return (long) slice.arrayOffset() << Storage.shift(Storage.kindOf(slice));
        }
        Parent parent = parentOf(slice);
        return parent == null ? 0 : parent.offset();
    }
}
