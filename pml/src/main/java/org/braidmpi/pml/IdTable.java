package org.braidmpi.pml;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.jspecify.annotations.Nullable;

/** Gives small numbers to requests, by which a peer can name them. */
final class IdTable<T> {
    private final List<@Nullable T> items = new ArrayList<>();
    private int[] free = new int[16];
    private int freeCount;

    int add(T item) {
        if (freeCount > 0) {
            int id = free[--freeCount];
            items.set(id, item);
            return id;
        }
        if (items.size() == PmlHeaders.MOST_IDS) {
            throw new MpiError(
                    ErrorClass.NO_MEM, "more than " + PmlHeaders.MOST_IDS + " messages are waiting for their peers");
        }
        items.add(item);
        return items.size() - 1;
    }

    @Nullable
    T get(long id) {
        return id >= 0 && id < items.size() ? items.get((int) id) : null;
    }

    void remove(int id) {
        items.set(id, null);
        if (freeCount == free.length) {
            free = Arrays.copyOf(free, freeCount * 2);
        }
        free[freeCount++] = id;
    }

    int count() {
        return Math.max(0, items.size() - freeCount);
    }

    List<T> snapshot() {
        List<T> all = new ArrayList<>();
        for (T item : items) {
            if (item != null) {
                all.add(item);
            }
        }
        return all;
    }
}
