package org.braidmpi.datatype.memory;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A weak map by identity whose look-up allocates nothing. The JDK's would hash a buffer's contents. */
@SuppressWarnings({"ReferenceEquality", "unchecked"})
final class ViewTable<V> {
    private final ReferenceQueue<Buffer> collected = new ReferenceQueue<>();
    private @Nullable Entry[] buckets = new Entry[64];
    private int size;

    private static final class Entry extends WeakReference<Buffer> {
        final int hash;
        final Object value;

        @Nullable
        Entry next;

        Entry(Buffer view, Object value, ReferenceQueue<Buffer> queue) {
            super(view, queue);
            this.hash = System.identityHashCode(view);
            this.value = value;
        }
    }

    @Nullable
    V get(Buffer view) {
        dropCollected();
        for (Entry entry = size == 0 ? null : buckets[System.identityHashCode(view) & (buckets.length - 1)];
                entry != null;
                entry = entry.next) {
            if (entry.refersTo(view)) {
                return (V) entry.value;
            }
        }
        return null;
    }

    void put(Buffer view, V value) {
        dropCollected();
        if (++size > buckets.length) {
            @Nullable Entry[] old = buckets;
            buckets = new Entry[old.length * 2];
            for (Entry first : old) {
                for (Entry entry = first; entry != null; ) {
                    Entry next = entry.next;
                    link(entry);
                    entry = next;
                }
            }
        }
        link(new Entry(view, value, collected));
    }

    void forEach(Consumer<V> action) {
        for (Entry first : buckets) {
            for (Entry entry = first; entry != null; entry = entry.next) {
                action.accept((V) entry.value);
            }
        }
    }

    private void dropCollected() {
        for (Object gone = collected.poll(); gone != null; gone = collected.poll()) {
            remove((Entry) gone);
        }
    }

    private void link(Entry entry) {
        int bucket = entry.hash & (buckets.length - 1);
        entry.next = buckets[bucket];
        buckets[bucket] = entry;
    }

    private void remove(Entry gone) {
        int bucket = gone.hash & (buckets.length - 1);
        Entry entry = buckets[bucket];
        buckets[bucket] = null;
        while (entry != null) {
            Entry next = entry.next;
            if (entry != gone) {
                link(entry);
            }
            entry = next;
        }
        size--;
    }
}
