package org.braidmpi.pml;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Idle objects, the latest first. What a rare burst leaves beyond the cap goes to the collector. */
final class Pool<T> {
    private static final int MOST_IDLE = 1 << 17;

    private Object[] idle = new Object[16];
    private int count;

    /** The slot keeps its reference, which is harmless and saves a store. */
    @SuppressWarnings("unchecked")
    @Nullable
    T take() {
        return count == 0 ? null : (T) idle[--count];
    }

    @SuppressWarnings("ReferenceEquality")
    void give(T item) {
        if (count == idle.length) {
            if (count == MOST_IDLE) {
                return;
            }
            idle = Arrays.copyOf(idle, count * 2);
        }
        // A blocking call gives back what it took, and so avoids the collector's write barrier.
        if (idle[count] != item) {
            idle[count] = item;
        }
        count++;
    }
}
